"""Sentences that a prediction has no labels for, as `decode --skip-long` writes them. They score as wrong."""

from collections.abc import Sequence

import numpy as np

from searncli.data import MISSING, Column, Corpus
from searncli.data.chunk_labels import OUTSIDE
from searncli.data.dependencies import UNKNOWN, read_heads
from searncli.data.gaps import filled_in, masked
from searncli.runtime.arrays import Bools, Ints, owners, run_sums
from searncli.runtime.errors import log


def skipped_words(predicted: Corpus, roles: Sequence[str]) -> Bools:
    """Return [token]: whether every word of its sentence has `_`, or nothing, in all these columns."""
    labelled = np.any([_has_label(predicted.column(role)) for role in roles], axis=0)
    skipped: Bools = run_sums(labelled, predicted.offsets) == 0
    return skipped[owners(predicted.offsets)]


def _has_label(column: Column) -> Bools:
    labelled: Bools = (column.ids != MISSING) & (column.encode({"_": 0}) == MISSING)
    return labelled


def skipped_tag_words(gold: Corpus, predicted: Corpus, roles: Sequence[str], partial: bool = False) -> Bools:
    """Return `skipped_words` for tags. None is skipped if `_` is an answer in each column, as in `feats`."""
    if partial or any(_has_label(gold.column(role)).all() for role in roles):
        return skipped_words(predicted, roles)
    return np.zeros(predicted.tokens, bool)


def skipped_chunk_words(gold: Corpus, predicted: Corpus, role: str) -> Bools:
    """Return `skipped_words` for chunk labels.

    None is skipped if `_` is one of the gold's bare labels. In a file that never writes O, a word with no
    label is outside every chunk.
    """
    if "_" in gold.column(role).counts():
        return np.zeros(predicted.tokens, bool)
    column, skipped = predicted.column(role), skipped_words(predicted, [role])
    return skipped if OUTSIDE in column.values else skipped & (column.ids != MISSING)


def relabelled(predicted: Corpus, role: str, skipped: Bools, label: str | None) -> Corpus:
    """Return the prediction with this label, or with none, for each skipped word."""
    if not skipped.any():
        return predicted
    column = masked(predicted.column(role), ~skipped)
    if label is not None:
        column = filled_in(column, Column([label], np.zeros(predicted.tokens, np.int64)))
    return predicted.with_layers({role: column})


def predicted_heads(predicted: Corpus) -> Ints:
    """Return `read_heads`, with UNKNOWN in the skipped sentences. Any other word must have a head."""
    skipped = skipped_words(predicted, ["head"])
    return np.where(skipped, UNKNOWN, read_heads(relabelled(predicted, "head", skipped, "0")))


def warn_of_skipped(predicted: Corpus, skipped: Bools) -> None:
    """Warn once of the skipped sentences. `skipped` is [token]."""
    if skipped.any():
        log.warning(
            "%s: %d of %d sentences have no prediction, as after --skip-long, and are scored as wrong",
            predicted.where(int(skipped.argmax())),
            np.count_nonzero(run_sums(skipped, predicted.offsets)),
            len(predicted),
        )
