"""Precision, recall and F1 over labelled brackets, as evalb counts them with COLLINS.prm."""

import numpy as np

from searncli.data.corpus import MISSING, Column, Corpus
from searncli.data.trees import Brackets, is_tree_column, read_brackets, tag_role
from searncli.metrics.alignment import check_aligned
from searncli.metrics.report import Report, by_label, f_scores, percent
from searncli.runtime.arrays import Bools, Ints, offsets_of
from searncli.runtime.errors import log
from searncli.version import __version__

_DELETED = frozenset({"TOP", "-NONE-", ",", ":", "``", "''", "."})  # as a word's tag or a phrase's label
_EQUIVALENT = {"PRT": "ADVP"}
_NO_TAGS = "|punctuation:kept"


def score_brackets(gold: Corpus, predicted: Corpus) -> Report:
    """Words are deleted by their gold tags, where evalb skips a sentence whose sides disagree on them."""
    check_aligned(gold, predicted)
    ours, theirs, before, note = scored_brackets(gold, predicted)
    if note == _NO_TAGS:
        log.warning(
            f"{gold.files.values[0]}: neither side has tags, so punctuation is not deleted as evalb "
            "deletes it; add a column of tags for scores that compare with published ones"
        )
    matched, in_gold, in_predicted = bracket_counts(ours, theirs, before[gold.offsets])
    exact = int(np.sum(2 * matched == in_gold + in_predicted))
    return Report(
        f_scores(int(matched.sum()), len(ours), len(theirs))
        | {"exact_match": percent(exact, len(gold)), "tokens": gold.tokens, "sentences": len(gold)},
        by_label(ours.labels, theirs.label[_matched(ours, theirs)], ours.label, theirs.label),
        f"metric:bracket-f1|parameters:collins{note}|version:{__version__}",
    )


def scored_brackets(gold: Corpus, predicted: Corpus) -> tuple[Brackets, Brackets, Ints, str]:
    """Each side's brackets, `before` as `_scored` takes it, and what the signature says of punctuation."""
    tags, note = _tags(gold), ""
    if tags is None:
        tags, note = _tags(predicted), "|punctuation:by-predicted-tags"
    if tags is None:
        tags, note = Column.missing(gold.tokens), _NO_TAGS
    deleted = tags.encode(dict.fromkeys(_DELETED, 0)) != MISSING
    before = offsets_of((~deleted).astype(np.int64))
    ours, theirs = _with_shared_labels(*(_scored(read_brackets(side), before) for side in (gold, predicted)))
    return ours, theirs, before, note


def bracket_counts(gold: Brackets, predicted: Brackets, offsets: Ints) -> tuple[Ints, Ints, Ints]:
    """The matched, gold and predicted brackets of each sentence, with nothing deleted or equated."""
    gold, predicted = _with_shared_labels(gold, predicted)
    starts = (predicted.start[_matched(gold, predicted)], gold.start, predicted.start)
    matched, in_gold, in_predicted = (np.diff(np.searchsorted(start, offsets)) for start in starts)
    return matched, in_gold, in_predicted


def _tags(corpus: Corpus) -> Column | None:
    """Not placeholders, nor the gold tree, which `decode` leaves in the place of absent tags."""
    tags = corpus.column(tag_role(list(corpus.columns)) or "xpos")
    return None if tags.counts().keys() <= {"XX", "_"} or is_tree_column(tags) else tags


def _scored(brackets: Brackets, before: Ints) -> Brackets:
    """The brackets that evalb keeps, over the words that it keeps: `before[token]` of those come earlier."""
    labels = Column(brackets.labels, brackets.label).map(
        lambda label: None if label in _DELETED else _EQUIVALENT.get(label, label)
    )
    start, end = before[brackets.start], before[brackets.end]
    kept = np.flatnonzero((start < end) & (labels.ids != MISSING))
    return Brackets(labels.values, start, end, labels.ids).take(kept)


def _with_shared_labels(gold: Brackets, predicted: Brackets) -> tuple[Brackets, Brackets]:
    both = Column.concatenate([Column(side.labels, side.label) for side in (gold, predicted)])
    return (
        Brackets(both.values, gold.start, gold.end, both.ids[: len(gold)]),
        Brackets(both.values, predicted.start, predicted.end, both.ids[len(gold) :]),
    )


def _matched(gold: Brackets, predicted: Brackets) -> Bools:
    """[predicted bracket]; whether it has a partner. One that is repeated needs a partner for each copy."""
    width = max(int(side.end.max(initial=0)) for side in (gold, predicted)) + 1
    ours, theirs = (
        (side.start * width + side.end) * len(side.labels) + side.label for side in (gold, predicted)
    )
    ours, order = np.sort(ours), np.argsort(theirs, kind="stable")
    theirs = theirs[order]
    copy = np.arange(len(theirs)) - np.searchsorted(theirs, theirs)
    matched = np.empty(len(theirs), np.bool_)
    matched[order] = copy < np.searchsorted(ours, theirs, side="right") - np.searchsorted(ours, theirs)
    return matched
