"""The linear classifier, which scores a move by summing the weights of the state's features."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from searncli.features.extractor import Extractor
from searncli.features.index import FeatureIndex, KeyPlan
from searncli.features.lexicon import Tokens
from searncli.features.names import BIAS, FeatureNames
from searncli.features.rows import Rows
from searncli.learners.calibration import fitted_scale
from searncli.learners.examples import Examples
from searncli.learners.linear._scores import LinearScorer, add_dense, sum_features
from searncli.learners.scorer import scores_of_moves
from searncli.learners.vector_weights import VectorWeights, check_vector_weights
from searncli.runtime.arrays import Floats, Hashes, Ids, Ints, Reals, is_within

_NARROW = 3  # With so few columns a feature keeps its zeros, since a run of fixed length is faster to add.
_USUAL_SCALE = 4.0  # Calibration finds that a margin of 1 is worth about these log-odds.


@dataclass(frozen=True)
class LinearClassifier:
    """A classifier with a column of weights for each class, or a single column that scores candidates."""

    index: FeatureIndex  # a feature's id is its first entry
    # [entry, 2]; a column and the bits of its float32 weight. A hinge loss leaves four weights in five at 0,
    # so only the others are kept. The column of a feature's last entry is complemented.
    weights: Ids
    dense: Reals  # [1 + dense feature, column]; each column's intercept, then the dense features' weights
    scale: float = 1.0  # turns scores into log-odds
    vectors: VectorWeights | None = None  # on an encoder's vectors

    @classmethod
    def of(cls, keys: Hashes, weights: Reals, dense: Floats, negligible: float = 1e-6) -> LinearClassifier:
        """Return the classifier with these weights, given as [feature, column] beside the features' keys."""
        kept = weights > negligible
        kept |= weights < -negligible
        if weights.shape[1] <= _NARROW:
            kept[kept.any(axis=1)] = True
        feature, column = np.nonzero(kept)
        return cls._of_entries(keys, feature, column, weights[feature, column], dense)

    @classmethod
    def mean(cls, classifiers: Sequence[LinearClassifier]) -> LinearClassifier:
        """Average classifiers that were fitted on shards. A feature's mean is over those that have it."""
        keys, columns, weights = zip(*(each.entries() for each in classifiers), strict=True)
        distinct, feature = np.unique(np.concatenate(keys), return_inverse=True)
        having = np.sum([np.isin(distinct, own) for own in keys], axis=0)
        dense = np.array([each.dense for each in classifiers])
        width = dense.shape[2]
        cells, cell = np.unique(feature * width + np.concatenate(columns), return_inverse=True)
        feature, column = np.divmod(cells, width)
        means = np.bincount(cell, np.concatenate(weights), len(cells)) / having[feature]
        # An intercept only rules out a class that its shard never saw.
        mean = cls._of_entries(
            distinct, feature, column, means, np.vstack([dense[:, 0].max(0), dense[:, 1:].mean(0)])
        )
        on_vectors = [each.vectors.weights for each in classifiers if each.vectors]
        return replace(mean, vectors=VectorWeights(np.mean(on_vectors, axis=0))) if on_vectors else mean

    @classmethod
    def _of_entries(
        cls, keys: Hashes, feature: Ints, column: Ints, weights: Floats | Reals, dense: Floats
    ) -> LinearClassifier:
        entries = np.stack([column, weights.astype(np.float32).view(np.int32)], 1, dtype=np.int32)
        first = np.flatnonzero(np.diff(feature, prepend=-1))
        entries[first - 1, 0] = ~entries[first - 1, 0]
        return cls(FeatureIndex.of(keys[feature[first]], first), entries, dense.astype(np.float32))

    def entries(self) -> tuple[Hashes, Ints, Reals]:
        """Return the feature's key, the column and the value of each weight that is not 0."""
        keys, first = self.index.table[self.index.table[:, 1] > 0].T
        order, column = np.argsort(first), self.weights[:, 0].astype(np.int64)
        counts = np.diff(first[order].astype(np.int64), append=len(column) + 1)
        return (
            np.repeat(keys[order], counts),
            np.maximum(column, ~column),
            self.weights[:, 1].view(np.float32),
        )

    @property
    def dense_weights(self) -> Reals:
        return self.dense[1:]

    def arrays(self) -> dict[str, NDArray[Any]]:
        on_vectors = self.vectors.arrays() if self.vectors else {}
        return {"index": self.index.table, "weights": self.weights, "dense": self.dense, **on_vectors}

    def scorer(self, extractor: Extractor, tokens: Tokens) -> LinearScorer:
        return LinearScorer(self, extractor, tokens)

    def contributions(
        self, names: FeatureNames, rows: Rows, row: int, column: int
    ) -> Iterator[tuple[str, float]]:
        ids = self.index.ids(names.plan, rows.atoms[row : row + 1])[0]
        slots = np.flatnonzero(ids >= 0)
        # A feature's entries end at the first complemented column, and are no more than there are columns.
        entries = self.weights.take(ids[slots, None] + np.arange(self.dense.shape[1]), 0, mode="clip")
        stored, weights = entries[..., 0], entries[..., 1].view(np.float32)
        own = np.cumsum(stored < 0, axis=1) == (stored < 0)
        found, entry = np.nonzero(own & (np.maximum(stored, ~stored) == column))
        for slot, weight in zip(slots[found].tolist(), weights[found, entry].tolist(), strict=True):
            yield names.of_slot(slot, rows.atoms[row]), weight
        intercept, *dense = self.dense[:, column].tolist()
        yield BIAS, intercept
        for name, weight, value in zip(
            names.dense_names, dense, rows.dense_values[row].tolist(), strict=True
        ):
            yield name, weight * value
        if self.vectors and rows.encoded:
            amounts = self.vectors.by_place(rows.encoded.take(slice(row, row + 1)))[0, :, column]
            yield from zip(names.encoded_names, amounts.tolist(), strict=True)

    def check(self, columns: int, dense_width: int, places: int = 0, vector_width: int = 0) -> None:
        """Raise ValueError unless the arrays fit each other and a decision of this size."""
        if self.weights.dtype != np.int32 or self.weights.shape[1:] != (2,) or self.dense.dtype != np.float32:
            raise ValueError("a classifier's weights have the wrong type")
        column = self.weights[:, 0]
        within = not len(column) or (-columns <= column.min() and column.max() < columns and column[-1] < 0)
        if not within or self.dense.shape != (1 + dense_width, columns) or not 0 < self.scale < np.inf:
            raise ValueError("a classifier does not fit its labels")
        if not (is_within(self.weights[:, 1].view(np.float32)) and is_within(self.dense)):
            raise ValueError("a classifier has a weight that is out of range")
        self.index.check(len(self.weights))
        check_vector_weights(self.vectors, vector_width, places, columns)

    def scores(self, plan: KeyPlan, rows: Rows, offsets: Ints, moves: Ints | Ids) -> Floats:
        """Return each move's score. `rows` has a row for each state, or else for each candidate."""
        return scores_of_moves(self.row_totals(plan, rows), offsets, moves.astype(np.int64, copy=False))

    def row_totals(self, plan: KeyPlan, rows: Rows) -> Reals:
        """Return each row's scores as [row, column], with the intercepts and the dense features."""
        totals = sum_features(self, plan, rows.atoms)
        add_dense(totals, rows.dense_values, self.dense[1:])
        totals += self.dense[0]
        if self.vectors:
            assert rows.encoded is not None
            totals += self.vectors.totals(rows.encoded)
        return totals

    def shifted(self, amounts: Sequence[float]) -> LinearClassifier:
        dense = self.dense.copy()
        dense[0] += np.array(amounts, np.float32)
        return replace(self, dense=dense)

    def calibrated(self, plan: KeyPlan, held_out: Examples | None) -> LinearClassifier:
        if not held_out:
            return self.scaled(_USUAL_SCALE)
        return self.scaled(fitted_scale(self.row_totals(plan, held_out.rows), held_out, _USUAL_SCALE))

    def scaled(self, scale: float) -> LinearClassifier:
        return replace(self, scale=scale)
