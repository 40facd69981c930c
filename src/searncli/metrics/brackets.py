"""Precision, recall and F1 over labelled brackets, as evalb counts them with COLLINS.prm."""

import re
from typing import NamedTuple

import numpy as np

from searncli.data import MISSING, Column, Corpus, Spans
from searncli.data.trees import TREE, is_tree_column, read_brackets, tag_role
from searncli.metrics.report import Report, by_label, f_scores, percent
from searncli.metrics.same_words import check_aligned
from searncli.metrics.skipped import relabelled, skipped_words, warn_of_skipped
from searncli.metrics.spans import is_matched, span_counts, with_shared_types
from searncli.runtime.arrays import Ints, offsets_of, owners
from searncli.runtime.errors import log
from searncli.version import __version__

# A word with one of these tags is deleted, and so is a bracket with one of these labels.
_DELETED = frozenset({"TOP", "-NONE-", ",", ":", "``", "''", "."})
_PUNCTUATION_TAG = re.compile(r"\$(?:[.,\[]|-?LRB).*|PU|P[UO]NCT?(?:-.*)?|INTERP", re.IGNORECASE)
_EQUIVALENT = {"PRT": "ADVP"}
_PUNCTUATION_KEPT = "|punctuation:kept"


class ScoredBrackets(NamedTuple):
    """The brackets that evalb compares. They share their labels, and their positions skip deleted words."""

    gold: Spans
    predicted: Spans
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
    matched, in_gold, in_predicted = span_counts(true, found, kept_before[gold.offsets])
    # In brackets a skipped sentence is a flat tree. A parser may make one too, but only a skipped sentence is
    # sure to be longer than all that were parsed.
    too_long = (predicted.lengths > predicted.lengths[in_predicted > 0].max(initial=1)) & (in_gold > 0)
    warn_of_skipped(predicted, too_long[owners(predicted.offsets)] | skipped_words(predicted, [TREE]))
    exact = int(np.sum(2 * matched == in_gold + in_predicted))
    return Report(
        f_scores(int(matched.sum()), len(true), len(found))
        | {"exact_match": percent(exact, len(gold)), "tokens": gold.tokens, "sentences": len(gold)},
        by_label(true.types, found.type[is_matched(true, found)], true.type, found.type),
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
    return ScoredBrackets(*with_shared_types(true, found), kept_before, note)


def _tags(corpus: Corpus) -> Column | None:
    """Return the part-of-speech tags, or None if the corpus has no real ones.

    The column may hold only placeholders. It may also hold the gold tree, which `decode` copies there from an
    input that has no tags.
    """
    tags = corpus.column(tag_role(list(corpus.layers)) or "xpos")
    return None if tags.counts().keys() <= {"XX", "_"} or is_tree_column(tags) else tags


def _own_punctuation_tags(tags: Column) -> list[str]:
    """Return a treebank's own tags for punctuation, such as `$.` or `PU`, if it does not use Penn's."""
    used = tags.counts()
    if not {",", "."}.isdisjoint(used):
        return []
    return sorted(tag for tag in used if _PUNCTUATION_TAG.fullmatch(tag))


def _after_deletions(brackets: Spans, kept_before: Ints) -> Spans:
    """Return the brackets that evalb keeps, with positions that count only the words that it keeps."""
    labels = Column(brackets.types, brackets.type).map(
        lambda label: None if label in _DELETED else _EQUIVALENT.get(label, label)
    )
    start = kept_before[brackets.start]
    end = kept_before[brackets.end]
    kept = np.flatnonzero((start < end) & (labels.ids != MISSING))
    return Spans(labels.values, start, end, labels.ids).take(kept)
