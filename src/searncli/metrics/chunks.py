"""Precision, recall and F1 over chunks, as conlleval and seqeval's default mode count them."""

from dataclasses import replace

import numpy as np

from searncli.data.chunks import Spans, read_spans, write_spans
from searncli.data.corpus import Column, Corpus
from searncli.data.gaps import fully_labelled, with_same_gaps
from searncli.metrics.alignment import check_aligned
from searncli.metrics.report import Report, by_label, f_scores
from searncli.metrics.tags import number_jointly, token_scores
from searncli.runtime.arrays import Bools, Ints, run_sums
from searncli.runtime.errors import log
from searncli.version import __version__


def score_chunks(
    gold: Corpus, predicted: Corpus, role: str, bare: bool = False, partial: bool = False
) -> Report:
    """With `partial`, the gold's gaps are cut out of both sides, and the pieces of chunks are compared."""
    check_aligned(gold, predicted)
    tokens = gold.tokens
    if partial:
        tokens, predicted = int(fully_labelled(gold, [role]).sum()), with_same_gaps(predicted, gold, role)
    _warn_of_case(gold.column(role), predicted.column(role), bare)
    ours, theirs = scored_chunks(gold, predicted, role, bare)
    matched = _matched(ours, theirs)
    # Tokens are compared in one scheme, so that the files' own schemes make no difference.
    scheme = "bare" if bare else "iob2"
    _, our_labels, their_labels = number_jointly(
        *(write_spans(s, gold.offsets, scheme) for s in (ours, theirs))
    )
    return Report(
        f_scores(int(matched.sum()), len(ours), len(theirs))
        | token_scores(run_sums(our_labels != their_labels, gold.offsets), tokens),
        by_label(ours.types, theirs.type[matched], ours.type, theirs.type),
        f"metric:chunk-f1|chunks:{'bare' if bare else 'conlleval'}|version:{__version__}",
    )


def scored_chunks(gold: Corpus, predicted: Corpus, role: str, bare: bool) -> tuple[Spans, Spans]:
    return _with_shared_types(read_spans(gold, role, bare), read_spans(predicted, role, bare))


def chunk_counts(gold: Spans, predicted: Spans, offsets: Ints) -> tuple[Ints, Ints, Ints]:
    """The matched, gold and predicted chunks of each sentence. Types are compared by name."""
    gold, predicted = _with_shared_types(gold, predicted)
    starts = (predicted.start[_matched(gold, predicted)], gold.start, predicted.start)
    matched, in_gold, in_predicted = (np.diff(np.searchsorted(start, offsets)) for start in starts)
    return matched, in_gold, in_predicted


def _matched(gold: Spans, predicted: Spans) -> Bools:
    """[predicted span]; whether the gold has it too."""
    if not len(gold):
        return np.zeros(len(predicted), np.bool_)
    rival = np.searchsorted(gold.start, predicted.start).clip(max=len(gold) - 1)
    same: Bools = (gold.start[rival] == predicted.start) & (gold.end[rival] == predicted.end)
    same &= gold.type[rival] == predicted.type
    return same


def _with_shared_types(gold: Spans, predicted: Spans) -> tuple[Spans, Spans]:
    """Both, with one list of types. A predicted type that the gold has only in another case is the gold's."""
    folded = {name.lower(): name for name in gold.types}
    respelt = [name if name in gold.types else folded.get(name.lower(), name) for name in predicted.types]
    types = list(dict.fromkeys([*gold.types, *respelt]))
    numbers = np.array([types.index(name) for name in respelt], np.int64)
    return replace(gold, types=types), replace(predicted, types=types, type=numbers[predicted.type])


def _warn_of_case(gold: Column, predicted: Column, bare: bool) -> None:
    """Warn once if a prefix or a type is spelt in one case on one side, and only in another on the other."""

    def parts(label: str) -> list[tuple[str, str]]:
        return [("type", label)] if bare else [("prefix", label[:1]), ("type", label[2:])]

    exact = {part for label in gold.counts() for part in parts(label)}
    folded = {(kind, text.lower()): label for label in gold.counts() for kind, text in parts(label)}
    for label in predicted.counts():
        for kind, text in parts(label):
            if (kind, text) not in exact and (twin := folded.get((kind, text.lower()))):
                log.warning(
                    f"the labels differ in case, as in the gold's {twin!r} and the prediction's {label!r}; "
                    "they are scored without regard to it"
                )
                return
