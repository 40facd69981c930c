"""The features that training saw, numbered.

A feature is a template with values for its atoms. Its key is those numbers read as the digits of one
mixed-radix integer, so keys don't collide and can be read back. Only a template with more than 2**64
combinations wraps around, and then its keys behave as hashes.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from searncli.features import _index
from searncli.runtime.arrays import Hashes, Ids, Ints, offsets_of


@dataclass(frozen=True)
class KeyPlan:
    """A slot is a template, or one copy of a template over a group. Its key is a sum of terms."""

    templates: Hashes  # [slot]; its template's number
    offsets: Ints  # [slot + 1]
    atoms: Ints  # [term]; a column of the atoms
    strides: Hashes  # [term]; what that atom's value is multiplied by

    @classmethod
    def of(cls, copies: Sequence[Sequence[Sequence[int]]], sizes: Sequence[int]) -> KeyPlan:
        """`copies[template][copy]` lists columns of the atoms; `sizes[column]` counts one's values."""
        slots = [(number, columns) for number, template in enumerate(copies) for columns in template]
        strides = []
        for _, columns in slots:
            stride = len(copies) | 1  # odd radices lose no bits when they wrap
            for column in columns:
                strides.append(stride % 2**64)
                stride *= sizes[column] | 1
        return cls(
            np.array([number for number, _ in slots], np.uint64),
            offsets_of(np.array([len(columns) for _, columns in slots], np.int64)),
            np.array([column for _, columns in slots for column in columns], np.int64),
            np.array(strides, np.uint64),
        )

    def templates_of(self, keys: Hashes) -> Hashes:
        """Each key's template: its last digit."""
        return keys % np.uint64((int(self.templates.max()) + 1) | 1)


@dataclass(frozen=True)
class FeatureIndex:
    table: Hashes  # [bucket, 2]; open addressing: a key, and its feature's id plus 1 (0 in an empty bucket)

    @classmethod
    def of(cls, keys: Hashes, ids: Ints | None = None) -> FeatureIndex:
        """Give these distinct keys these ids, or number them in order."""
        table = np.zeros((1 << (2 * len(keys)).bit_length(), 2), np.uint64)
        _index.insert(table, keys, np.arange(len(keys)) if ids is None else ids)
        return cls(table)

    def check(self, features: int) -> None:
        """Raise ValueError unless a search of the table ends, and ends on an id below `features`."""
        if self.table.dtype != np.uint64 or self.table.shape[1:] != (2,) or len(self.table).bit_count() != 1:
            raise ValueError("a feature index has the wrong shape")
        if self.table[:, 1].min() != 0 or self.table[:, 1].max() > features:
            raise ValueError("a feature index does not fit its weights")

    def ids(self, plan: KeyPlan, atoms: Ids) -> Ids:
        """[row, slot]; each slot's feature, or -1 if it is not in the index."""
        return _index.look_up(self.table, atoms, plan.templates, plan.offsets, plan.atoms, plan.strides)


def frequent_keys(plan: KeyPlan, atoms: Ids, sentence: Ints, min_count: int) -> Hashes:
    """The features that at least `min_count` sentences have. A sentence's rows must be adjacent.

    Counting sentences, not rows, keeps the threshold's meaning when a sentence is rolled in many times.
    """
    found, min_count = (
        [],
        min(min_count, 1 + int(np.count_nonzero(np.diff(sentence)))),
    )  # or nothing could be kept
    for template in np.unique(plan.templates):
        slots = np.flatnonzero(plan.templates == template)
        offsets = plan.offsets[slots[0] : slots[-1] + 2]
        found.append(_index.count(atoms, sentence, min_count, template, offsets, plan.atoms, plan.strides))
    return np.concatenate(found)
