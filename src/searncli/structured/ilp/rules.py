"""The constraints on a labelling of a chain, with labels as numbers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from searncli.runtime.arrays import Ints
from searncli.structured.ilp.settings import Constraints


@dataclass(frozen=True)
class Rules:
    """The labels that may occur at most once, those that must occur, and pairs in which A requires B."""

    at_most_once: Sequence[int] = ()
    at_least_once: Sequence[int] = ()
    requires: Sequence[tuple[int, int]] = ()

    @classmethod
    def of(cls, constraints: Constraints, numbers: Mapping[str, int]) -> Rules:
        """Return the constraints on the labels in `numbers`. The others belong to a model's other stages."""
        return cls(
            sorted({numbers[name] for name in constraints.at_most_once if name in numbers}),
            sorted({numbers[name] for name in constraints.at_least_once if name in numbers}),
            [(numbers[a], numbers[b]) for a, b in constraints.requires if a in numbers and b in numbers],
        )

    def repeated(self, labels: Ints) -> list[int]:
        """Return the labels that occur more than once in this labelling, and may not."""
        return [label for label in self.at_most_once if np.count_nonzero(labels == label) > 1]

    def lacking(self, labels: Ints) -> list[int]:
        """Return the labels that this labelling must have, and lacks."""
        needed = [*self.at_least_once, *(second for first, second in self.requires if first in labels)]
        return [label for label in needed if label not in labels]

    def hold(self, labels: Ints) -> bool:
        """Tell whether this labelling meets every constraint."""
        return not (self.repeated(labels) or self.lacking(labels))
