"""Give LIBLINEAR an encoder's vectors as dense features, in as many dimensions as fit in memory.

LIBLINEAR needs 16 bytes for each number of each example, so a parser's vectors would take 50 GB. Each place
therefore gets an orthonormal basis: first the directions that best tell the classes apart there, by linear
discriminant analysis, and then the vectors' principal components. The weights that are learned in that basis
are multiplied out, so decoding knows nothing of it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from searncli.data.word_vectors import DEVIATION
from searncli.features.encoded import EncodedText
from searncli.features.rows import Rows
from searncli.learners.examples import Examples
from searncli.learners.linear.classifier import LinearClassifier
from searncli.learners.vector_weights import VectorWeights
from searncli.runtime.arrays import Floats, Ints, Reals

# A typical vector is scaled to this length, where a sparse feature has the value 1. Dev sets chose it.
_LENGTH = 6.0
_MOST_NUMBERS = 40_000_000  # All the examples of a fit may hold this many coordinates.
_FEWEST_DIMENSIONS = 8
_SAMPLE = 20_000  # The covariance is estimated from this many tokens.
_RIDGE = 0.3  # This is added to each dimension's variance of 1, so that few examples suffice for a direction.
_ROWS_AT_ONCE = 8192


def vector_unit(width: int) -> float:
    """Return the value that a linear model gives to one step of a vector's bytes."""
    return float(_LENGTH / (DEVIATION * np.sqrt(width)))


@dataclass(frozen=True)
class Subspaces:
    """The basis of each place at which one decision reads vectors."""

    text: EncodedText
    bases: Sequence[Reals] | None  # [place][dimension of the encoder, direction]; None if all dimensions fit

    @classmethod
    def of(cls, parts: Sequence[Examples], text: EncodedText) -> Subspaces:
        """Choose the bases for these examples."""
        rows, width = sum(len(part.rows.atoms) for part in parts), text.vectors.width
        size = max(_MOST_NUMBERS // max(rows * text.places, 1), _FEWEST_DIMENSIONS)
        if size >= width:
            return cls(text, None)
        spaced = np.arange(0, len(text.vectors), len(text.vectors) // _SAMPLE + 1)
        sample = text.vectors.at(spaced) * np.float32(1 / DEVIATION)
        variances, components = np.linalg.eigh((sample.T @ sample).astype(np.float64) / len(sample))
        tokens = np.concatenate([text.words(part.rows.atoms, part.row_sentences()).tokens for part in parts])
        classes = np.concatenate(list(map(_classes_of_rows, parts)))
        bases = []
        for own in tokens.T:
            differences = _class_differences(text, own, classes)[:, : size * 3 // 4]
            discriminants = components @ ((components.T @ differences) / (variances + _RIDGE)[:, None])
            directions = np.hstack([discriminants, components[:, ::-1]])[:, :size]
            bases.append(np.linalg.qr(directions)[0].astype(np.float32))
        return cls(text, bases)

    def extended(self, examples: Examples) -> Examples:
        """Return the examples with the vectors' coordinates after their other dense features."""
        rows, vectors = examples.rows, self.text.vectors
        tokens = self.text.words(rows.atoms, examples.row_sentences()).tokens
        values = np.empty((len(tokens), self.text.places, self._size), np.float32)
        for first in range(0, len(tokens), _ROWS_AT_ONCE):
            some = slice(first, first + _ROWS_AT_ONCE)
            for place in range(self.text.places):
                found = vectors.at(tokens[some, place]) * np.float32(vector_unit(vectors.width))
                values[some, place] = found if self.bases is None else found @ self.bases[place]
        flat = values.reshape(len(tokens), self.text.places * self._size)
        return replace(examples, rows=Rows(rows.atoms, np.hstack([rows.dense_values, flat])))

    def folded(self, classifier: LinearClassifier) -> LinearClassifier:
        """Turn a classifier of extended examples into one that reads the vectors themselves."""
        own = len(classifier.dense) - self.text.places * self._size
        by_place = np.split(classifier.dense[own:], self.text.places)
        if self.bases is not None:
            by_place = list(map(np.matmul, self.bases, by_place))
        weights = np.stack(by_place, axis=1) * np.float32(vector_unit(self.text.vectors.width))
        return replace(classifier, dense=classifier.dense[:own].copy(), vectors=VectorWeights(weights))

    @property
    def _size(self) -> int:
        return self.text.vectors.width if self.bases is None else int(self.bases[0].shape[1])


def _classes_of_rows(examples: Examples) -> Ints:
    """Return each row's cheapest class. A candidate's class is whether it is the cheapest."""
    if examples.classes is None:
        return np.asarray(examples.regrets == 0, np.int64)
    return np.asarray(examples.taught_moves(), np.int64)


def _class_differences(text: EncodedText, tokens: Ints, classes: Ints) -> Floats:
    """Return [dimension, class]: how far its mean vector lies from that of all, commonest class first.

    The rarest class is left out, since its difference follows from the others.
    """
    found, counts = np.unique(classes, return_counts=True)
    sums = np.zeros((len(found), text.vectors.width))
    for row, each in enumerate(found.tolist()):
        own = tokens[classes == each]
        for first in range(0, len(own), _ROWS_AT_ONCE):
            sums[row] += text.vectors.at(own[first : first + _ROWS_AT_ONCE]).sum(axis=0, dtype=np.int32)
    differences: Floats = sums / counts[:, None] - sums.sum(axis=0) / len(tokens)
    return differences[np.argsort(-counts, kind="stable")[:-1]].T
