"""A classifier's score, taken apart."""

from collections.abc import Iterator

import numpy as np

from searncli.features.names import BIAS, FeatureNames
from searncli.features.rows import Rows
from searncli.learners.linear.classifier import LinearClassifier


def contributions(
    classifier: LinearClassifier, names: FeatureNames, rows: Rows, row: int, column: int
) -> Iterator[tuple[str, float]]:
    """What each feature and measure adds to one score. A name may come several times."""
    ids = classifier.index.ids(names.plan, rows.atoms[row : row + 1])[0]
    slots = np.flatnonzero(ids >= 0)
    # A feature's entries end at the first complemented column, and are no more than there are columns.
    entries = classifier.weights.take(ids[slots, None] + np.arange(classifier.dense.shape[1]), 0, mode="clip")
    stored, weights = entries[..., 0], entries[..., 1].view(np.float32)
    own = np.cumsum(stored < 0, axis=1) == (stored < 0)
    found, entry = np.nonzero(own & (np.maximum(stored, ~stored) == column))
    for slot, weight in zip(slots[found].tolist(), weights[found, entry].tolist(), strict=True):
        yield names.of_slot(slot, rows.atoms[row]), weight
    intercept, *dense = classifier.dense[:, column].tolist()
    yield BIAS, intercept
    for name, weight, value in zip(names.dense_names, dense, rows.dense_values[row].tolist(), strict=True):
        yield name, weight * value
