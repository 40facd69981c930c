"""Attachment scores for dependency trees. By default they are those of the CoNLL 2018 shared task.

`uas` is the percentage of words with the right head, and `las` of those with the right head and relation.
`undirected` is like `uas`, but also accepts an arc that the gold has in the other direction.
"""

import unicodedata
from typing import NamedTuple

import numpy as np

from searncli.data import MISSING, Column, Corpus
from searncli.data.dependencies import read_heads
from searncli.data.gaps import require_labels, with_gaps
from searncli.metrics.report import Report, Scores, by_label, percent
from searncli.metrics.same_words import check_aligned
from searncli.metrics.skipped import predicted_heads, skipped_words, warn_of_skipped
from searncli.metrics.tags import number_jointly
from searncli.runtime.arrays import Bools, Ints, owners, run_sums
from searncli.runtime.errors import log
from searncli.version import __version__


class ComparedArcs(NamedTuple):
    """The result of comparing each word's predicted arc with its gold arc."""

    relations: list[str]
    gold: Ints  # [token]; an index into `relations`
    predicted: Ints  # [token]; an index into `relations`
    counted: Bools  # [token]; whether the token is scored
    correct: dict[str, Bools]  # [token] for each of "uas", "las" and "undirected"

    def scores(self, tokens: Bools) -> Scores:
        """Return each attachment score over the tokens that this mask selects."""
        total = int(tokens.sum())
        return {metric: percent(int(right[tokens].sum()), total) for metric, right in self.correct.items()}


def score_attachment(
    gold: Corpus, predicted: Corpus, punctuation: bool = True, subtypes: bool = False, partial: bool = False
) -> Report:
    """Return the attachment scores, overall and for the words of each gold relation.

    `compare_arcs` describes the options.
    """
    check_aligned(gold, predicted)
    arcs = compare_arcs(gold, predicted, punctuation, subtypes, partial)
    warn_of_skipped(predicted, skipped_words(predicted, ["head"]))
    _warn_if_one_side_is_unlabelled(gold, predicted)
    counted = arcs.counted
    matched = counted & arcs.correct["las"]
    f_scores = by_label(arcs.relations, arcs.gold[matched], arcs.gold[counted], arcs.predicted[counted])
    labels = {
        relation: arcs.scores(counted & (arcs.gold == arcs.relations.index(relation))) | scores
        for relation, scores in f_scores.items()
    }
    errors = run_sums(counted & ~matched, gold.offsets)  # [sentence]
    counts = {"zero_one": int(np.count_nonzero(errors)), "tokens": int(counted.sum()), "sentences": len(gold)}
    settings = f"punctuation:{_yes_or_no(punctuation)}|subtypes:{_yes_or_no(subtypes)}"
    return Report(
        arcs.scores(counted) | counts, labels, f"metric:attachment|{settings}|version:{__version__}"
    )


def compare_arcs(
    gold: Corpus, predicted: Corpus, punctuation: bool, subtypes: bool, partial: bool
) -> ComparedArcs:
    """Compare the arcs of two corpora that have the same words.

    Punctuation counts only with `punctuation`. Without `subtypes`, `nmod:poss` is read as `nmod`. With
    `partial`, only the words that have a gold head count, and a missing gold relation matches any prediction.
    """
    if not partial:
        require_labels(with_gaps(gold, ["head"]), "head")
    directed, undirected = right_heads(read_heads(gold, partial), predicted_heads(predicted), gold.offsets)
    names, gold_ids, predicted_ids = number_jointly(
        _relations(gold, subtypes), _relations(predicted, subtypes)
    )
    counted = np.ones(gold.tokens, bool) if punctuation else ~_is_punctuation(gold)
    if partial:
        counted &= gold.column("head").ids != MISSING
        predicted_ids = np.where(gold.column("deprel").ids == MISSING, gold_ids, predicted_ids)
    correct = {"uas": directed, "las": directed & (gold_ids == predicted_ids), "undirected": undirected}
    return ComparedArcs(names, gold_ids, predicted_ids, counted, correct)


def right_heads(gold: Ints, predicted: Ints, offsets: Ints) -> tuple[Bools, Bools]:
    """Return whether each token's predicted arc is in the gold, and whether it is there in either direction.

    `gold` and `predicted` hold each token's head, as a position in its sentence or as ROOT or UNKNOWN.
    """
    sentence_start = offsets[owners(offsets)]  # [token]
    position = np.arange(len(gold)) - sentence_start
    gold_head_of_predicted_head = gold[sentence_start + np.maximum(predicted, 0)]
    is_reversed = (predicted >= 0) & (gold_head_of_predicted_head == position)
    is_same = gold == predicted
    return is_same, is_same | is_reversed


def _relations(corpus: Corpus, subtypes: bool) -> Column:
    column = corpus.column("deprel")
    return column if subtypes else column.map(lambda label: label.partition(":")[0])


def _is_punctuation(gold: Corpus) -> Bools:
    """Return whether each token is made wholly of Unicode punctuation, which is the CoNLL-X task's rule."""
    form = gold.column("form")
    by_word = [all(unicodedata.category(char).startswith("P") for char in word) for word in form.values]
    return np.array(by_word, bool)[form.ids]


def _warn_if_one_side_is_unlabelled(gold: Corpus, predicted: Corpus) -> None:
    unlabelled = [side for side in (gold, predicted) if side.column("deprel").counts().keys() <= {"_"}]
    if len(unlabelled) == 1:
        which = "gold" if unlabelled[0] is gold else "prediction"
        file = unlabelled[0].files.values[0]
        log.warning(f"{file}: only the {which} has no relations, so las means nothing; use uas")


def _yes_or_no(flag: bool) -> str:
    return "yes" if flag else "no"
