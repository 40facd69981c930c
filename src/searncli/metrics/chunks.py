"""Precision, recall and F1 over chunks, as conlleval and seqeval's default mode count them."""

from dataclasses import replace

import numpy as np

from searncli.data.chunks import (
    IN_PARTS,
    Spans,
    layers_of,
    outermost,
    read_all_spans,
    usual_labels,
    write_spans,
)
from searncli.data.corpus import Column, Corpus
from searncli.data.gaps import fully_labelled, with_same_gaps
from searncli.metrics.report import Report, by_label, f_scores
from searncli.metrics.same_words import check_aligned
from searncli.metrics.skipped import relabelled, skipped_chunk_words, warn_of_skipped
from searncli.metrics.tags import number_jointly, token_scores
from searncli.runtime.arrays import Bools, Ints, run_sums
from searncli.runtime.errors import log
from searncli.version import __version__


def score_chunks(
    gold: Corpus, predicted: Corpus, role: str, bare: bool = False, partial: bool = False
) -> Report:
    """Return the chunk scores of the column `role`, overall and by type.

    With `bare`, labels have no prefix such as `B-`, and each run of one label is a chunk. With `partial`, the
    tokens that have no gold label are cut out of both sides, and the remaining parts of chunks are compared.
    """
    check_aligned(gold, predicted)
    tokens, skipped = gold.tokens, skipped_chunk_words(gold, predicted, role)
    warn_of_skipped(predicted, skipped)
    predicted = relabelled(predicted, role, skipped, None)
    if partial:
        known = fully_labelled(gold, [role])
        tokens, skipped = int(known.sum()), skipped & known
        predicted = with_same_gaps(predicted, gold, role)
    spelt = (outermost(side.column(role)) if bare else usual_labels(side, role) for side in (gold, predicted))
    _warn_if_case_differs(*spelt, bare=bare)
    true, found = scored_chunks(gold, predicted, role, bare)
    matched = _is_matched(true, found)
    # Tokens are compared by their outermost chunks, in one scheme, so that the files' own make no difference.
    scheme = "bare" if bare else "iob2"
    _, gold_labels, predicted_labels = number_jointly(
        *(
            write_spans(side.take(np.flatnonzero(layers_of(side) == 0)), gold.offsets, scheme)
            for side in (true, found)
        )
    )
    types = Column.of([name.partition(IN_PARTS)[0] for name in true.types])
    return Report(
        f_scores(int(matched.sum()), len(true), len(found))
        | token_scores(run_sums((gold_labels != predicted_labels) | skipped, gold.offsets), tokens),
        by_label(types.values, types.ids[found.type[matched]], types.ids[true.type], types.ids[found.type]),
        f"metric:chunk-f1|chunks:{'bare' if bare else 'conlleval'}|version:{__version__}",
    )


def scored_chunks(gold: Corpus, predicted: Corpus, role: str, bare: bool) -> tuple[Spans, Spans]:
    """Return the gold and the predicted chunks that are compared, with one list of types."""
    predicted = relabelled(predicted, role, skipped_chunk_words(gold, predicted, role), None)
    return _with_shared_types(read_all_spans(gold, role, bare), read_all_spans(predicted, role, bare))


def chunk_counts(gold: Spans, predicted: Spans, offsets: Ints) -> tuple[Ints, Ints, Ints]:
    """Return how many matched, gold and predicted chunks each sentence has. Types are compared by name."""
    gold, predicted = _with_shared_types(gold, predicted)
    starts = (predicted.start[_is_matched(gold, predicted)], gold.start, predicted.start)
    matched, in_gold, in_predicted = (np.diff(np.searchsorted(start, offsets)) for start in starts)
    return matched, in_gold, in_predicted


def _is_matched(gold: Spans, predicted: Spans) -> Bools:
    """Return whether the gold has each predicted chunk. The two must share their list of types."""
    widths = 1 + max(int((side.end - side.start).max(initial=0)) for side in (gold, predicted))
    # Each chunk's start, length and type, packed into one integer.
    ours, theirs = (
        (side.start * widths + side.end - side.start) * len(side.types) + side.type
        for side in (predicted, gold)
    )
    matched = np.zeros(len(predicted), np.bool_)
    matched[np.intersect1d(ours, theirs, return_indices=True)[1]] = (
        True  # once, however often it is predicted
    )
    return matched


def _with_shared_types(gold: Spans, predicted: Spans) -> tuple[Spans, Spans]:
    """Return both sets of chunks with one list of types, so that their type numbers can be compared.

    If the prediction has `per` and the gold has only `PER`, they are taken as the same type.
    """
    by_lower_case = {name.lower(): name for name in gold.types}
    respelt = [
        name if name in gold.types else by_lower_case.get(name.lower(), name) for name in predicted.types
    ]
    types = list(dict.fromkeys([*gold.types, *respelt]))
    numbers = np.array([types.index(name) for name in respelt], np.int64)
    return replace(gold, types=types), replace(predicted, types=types, type=numbers[predicted.type])


def _warn_if_case_differs(gold: Column, predicted: Column, *, bare: bool) -> None:
    """Warn once if a prefix or a type is spelt in one case on one side, and only in another on the other."""

    def parts(label: str) -> list[tuple[str, str]]:
        return [("type", label)] if bare else [("prefix", label[:1]), ("type", label[2:])]

    exact = {part for label in gold.counts() for part in parts(label)}
    caseless = {(kind, text.lower()): label for label in gold.counts() for kind, text in parts(label)}
    for label in predicted.counts():
        for kind, text in parts(label):
            if (kind, text) not in exact and (gold_label := caseless.get((kind, text.lower()))):
                log.warning(
                    f"the labels differ in case, as in the gold's {gold_label!r} and the prediction's "
                    f"{label!r}; they are scored without regard to it"
                )
                return
