"""Precision, recall and F1 over labelled brackets, as evalb counts them with COLLINS.prm."""

import re
from typing import NamedTuple

import numpy as np

from searncli.data.corpus import MISSING, Column, Corpus
from searncli.data.trees import TREE, Brackets, is_tree_column, read_brackets, tag_role
from searncli.metrics.report import Report, by_label, f_scores, percent
from searncli.metrics.same_words import check_aligned
from searncli.metrics.skipped import relabelled, skipped_words, warn_of_skipped
from searncli.runtime.arrays import Bools, Ints, offsets_of, owners
from searncli.runtime.errors import log
from searncli.version import __version__

# A word with one of these tags is deleted, and so is a bracket with one of these labels.
_DELETED = frozenset({"TOP", "-NONE-", ",", ":", "``", "''", "."})
_PUNCTUATION_TAG = re.compile(r"\$(?:[.,\[]|-?LRB).*|PU|P[UO]NCT?(?:-.*)?|INTERP", re.IGNORECASE)
_EQUIVALENT = {"PRT": "ADVP"}
_PUNCTUATION_KEPT = "|punctuation:kept"


class ScoredBrackets(NamedTuple):
    """The brackets that evalb compares. They share their labels, and their positions skip deleted words."""

    gold: Brackets
    predicted: Brackets
    kept_before: Ints  # [token + 1]; how many of the words before this one are kept
    signature_note: str  # says how punctuation was found; empty if by the gold's tags


def score_brackets(gold: Corpus, predicted: Corpus) -> Report:
    """Return the bracket scores, overall and by label.

    Punctuation is deleted from both sides by its gold tags. evalb differs here: it goes by each side's own
    tags, and skips a sentence if they disagree.
    """
    check_aligned(gold, predicted)
    true, found, kept_before, note = scored_brackets(gold, predicted)
    if note == _PUNCTUATION_KEPT:
        log.warning(
            f"{gold.files.values[0]}: neither side has tags, so punctuation is not deleted as evalb "
            "deletes it; add a column of tags for scores that compare with published ones"
        )
    matched, in_gold, in_predicted = bracket_counts(true, found, kept_before[gold.offsets])
    # In brackets a skipped sentence is a flat tree. A parser may make one too, but only a skipped sentence is
    # sure to be longer than all that were parsed.
    too_long = (predicted.lengths > predicted.lengths[in_predicted > 0].max(initial=1)) & (in_gold > 0)
    warn_of_skipped(predicted, too_long[owners(predicted.offsets)] | skipped_words(predicted, [TREE]))
    exact = int(np.sum(2 * matched == in_gold + in_predicted))
    return Report(
        f_scores(int(matched.sum()), len(true), len(found))
        | {"exact_match": percent(exact, len(gold)), "tokens": gold.tokens, "sentences": len(gold)},
        by_label(true.labels, found.label[_is_matched(true, found)], true.label, found.label),
        f"metric:bracket-f1|parameters:collins{note}|version:{__version__}",
    )


def scored_brackets(gold: Corpus, predicted: Corpus) -> ScoredBrackets:
    """Read both sides' brackets and apply evalb's deletions, by the predicted tags if the gold has none."""
    tags = _tags(gold)
    note = ""
    if tags is None:
        tags = _tags(predicted)
        note = "|punctuation:by-predicted-tags"
    if tags is None:
        tags = Column.missing(gold.tokens)
        note = _PUNCTUATION_KEPT
    own = _own_punctuation_tags(tags)
    if own:
        note += f"|punctuation-tags:{' '.join(own)}"
    is_deleted = tags.encode(dict.fromkeys([*_DELETED, *own], 0)) != MISSING
    kept_before = offsets_of((~is_deleted).astype(np.int64))
    true = _after_deletions(read_brackets(gold), kept_before)
    flattened = relabelled(predicted, TREE, skipped_words(predicted, [TREE]), "*")
    found = _after_deletions(read_brackets(flattened), kept_before)
    return ScoredBrackets(*_with_shared_labels(true, found), kept_before, note)


def bracket_counts(gold: Brackets, predicted: Brackets, offsets: Ints) -> tuple[Ints, Ints, Ints]:
    """Return how many matched, gold and predicted brackets each sentence has.

    The brackets are taken as they are given: none is deleted, and labels are compared by name.
    """
    gold, predicted = _with_shared_labels(gold, predicted)
    starts = (predicted.start[_is_matched(gold, predicted)], gold.start, predicted.start)
    matched, in_gold, in_predicted = (np.diff(np.searchsorted(start, offsets)) for start in starts)
    return matched, in_gold, in_predicted


def _tags(corpus: Corpus) -> Column | None:
    """Return the part-of-speech tags, or None if the corpus has no real ones.

    The column may hold only placeholders. It may also hold the gold tree, which `decode` copies there from an
    input that has no tags.
    """
    tags = corpus.column(tag_role(list(corpus.columns)) or "xpos")
    return None if tags.counts().keys() <= {"XX", "_"} or is_tree_column(tags) else tags


def _own_punctuation_tags(tags: Column) -> list[str]:
    """Return a treebank's own tags for punctuation, such as `$.` or `PU`, if it does not use Penn's."""
    used = tags.counts()
    if not {",", "."}.isdisjoint(used):
        return []
    return sorted(tag for tag in used if _PUNCTUATION_TAG.fullmatch(tag))


def _after_deletions(brackets: Brackets, kept_before: Ints) -> Brackets:
    """Return the brackets that evalb keeps, with positions that count only the words that it keeps."""
    labels = Column(brackets.labels, brackets.label).map(
        lambda label: None if label in _DELETED else _EQUIVALENT.get(label, label)
    )
    start = kept_before[brackets.start]
    end = kept_before[brackets.end]
    kept = np.flatnonzero((start < end) & (labels.ids != MISSING))
    return Brackets(labels.values, start, end, labels.ids).take(kept)


def _with_shared_labels(gold: Brackets, predicted: Brackets) -> tuple[Brackets, Brackets]:
    """Return both sets of brackets with one list of labels, so that their label numbers can be compared."""
    both = Column.concatenate([Column(side.labels, side.label) for side in (gold, predicted)])
    return (
        Brackets(both.values, gold.start, gold.end, both.ids[: len(gold)]),
        Brackets(both.values, predicted.start, predicted.end, both.ids[len(gold) :]),
    )


def _is_matched(gold: Brackets, predicted: Brackets) -> Bools:
    """Return whether the gold has each predicted bracket. A gold bracket can match only one copy."""
    positions = max(int(side.end.max(initial=0)) for side in (gold, predicted)) + 1

    def keys(side: Brackets) -> Ints:
        """Pack each bracket's start, end and label into one integer."""
        return (side.start * positions + side.end) * len(side.labels) + side.label

    gold_keys = np.sort(keys(gold))
    predicted_keys = keys(predicted)
    order = np.argsort(predicted_keys, kind="stable")
    sought = predicted_keys[order]
    earlier_copies = np.arange(len(sought)) - np.searchsorted(sought, sought)
    gold_copies = np.searchsorted(gold_keys, sought, side="right") - np.searchsorted(gold_keys, sought)
    matched = np.empty(len(sought), np.bool_)
    matched[order] = earlier_copies < gold_copies
    return matched
