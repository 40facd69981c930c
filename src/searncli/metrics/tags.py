"""Scores for a label on each token: accuracy, Hamming loss and 0-1 loss."""

from collections.abc import Sequence

import numpy as np

from searncli.data import MISSING, Column, Corpus
from searncli.data.gaps import fully_labelled, only_tokens
from searncli.metrics.report import Report, Scores, by_label, percent
from searncli.metrics.same_words import check_aligned
from searncli.metrics.skipped import skipped_tag_words, warn_of_skipped
from searncli.runtime.arrays import Bools, Ints, run_sums
from searncli.version import __version__


def score_tags(gold: Corpus, predicted: Corpus, *roles: str, partial: bool = False) -> Report:
    """Return the accuracy of the labels in the columns `roles`.

    With one role, the report has each label's scores. With several, a token is right only if all its labels
    are, and the report adds each role's own accuracy. With `partial`, only the tokens that have all their
    gold labels count.
    """
    check_aligned(gold, predicted)
    skipped = skipped_tag_words(gold, predicted, roles, partial)
    warn_of_skipped(predicted, skipped)
    return score_aligned_tags(gold, predicted, roles, skipped, partial)


def score_aligned_tags(
    gold: Corpus, predicted: Corpus, roles: Sequence[str], skipped: Bools, partial: bool
) -> Report:
    """Return `score_tags` of corpora that have the same words. The `skipped` tokens are wrong."""
    if partial:
        known = fully_labelled(gold, roles)
        skipped = skipped[known]
        gold, predicted = (only_tokens(side.only(roles), known) for side in (gold, predicted))
    signature = f"metric:accuracy|column:{','.join(roles)}|version:{__version__}"
    if len(roles) > 1:
        return Report(_joint_scores(gold, predicted, roles, skipped), {}, signature)
    (role,) = roles
    names, gold_ids, predicted_ids = number_jointly(gold.column(role), predicted.column(role))
    correct = (gold_ids == predicted_ids) & ~skipped
    scores = token_scores(run_sums(~correct, gold.offsets), gold.tokens)
    if role in ("feats", "lemma"):
        scores[role] = scores["accuracy"]
    # A table with a row for each lemma would be as long as a dictionary.
    labels = {} if role == "lemma" else by_label(names, gold_ids[correct], gold_ids, predicted_ids)
    return Report(scores, labels, signature)


def _joint_scores(gold: Corpus, predicted: Corpus, roles: Sequence[str], skipped: Bools) -> Scores:
    """Return the scores of several columns taken together, followed by the accuracy of each."""
    wrong = {role: _is_wrong(gold, predicted, role) | skipped for role in roles}
    any_wrong = np.any(list(wrong.values()), axis=0)
    accuracies = {role: percent(int((~tokens).sum()), gold.tokens) for role, tokens in wrong.items()}
    return token_scores(run_sums(any_wrong, gold.offsets), gold.tokens) | accuracies


def wrong_tokens(gold: Corpus, predicted: Corpus, role: str) -> Ints:
    """Return each sentence's Hamming loss. The corpora must have the same words, which is not checked."""
    return run_sums(_is_wrong(gold, predicted, role), gold.offsets)


def _is_wrong(gold: Corpus, predicted: Corpus, role: str) -> Bools:
    _, gold_ids, predicted_ids = number_jointly(gold.column(role), predicted.column(role))
    wrong: Bools = gold_ids != predicted_ids
    return wrong


def token_scores(wrong: Ints, tokens: int) -> Scores:
    """Return accuracy, Hamming loss and 0-1 loss, from each sentence's count of wrong tokens."""
    hamming = int(wrong.sum())
    return {
        "accuracy": percent(tokens - hamming, tokens),
        "hamming": hamming,
        "zero_one": int(np.count_nonzero(wrong)),
        "tokens": tokens,
        "sentences": len(wrong),
    }


def number_jointly(gold: Column, predicted: Column) -> tuple[list[str], Ints, Ints]:
    """Return one list of the labels of both columns, and each column as indices into that list.

    A missing value becomes the label `_`.
    """
    names = list(dict.fromkeys(["_", *gold.values, *predicted.values]))
    index = {name: number for number, name in enumerate(names)}
    gold_ids, predicted_ids = (
        np.where(side.ids == MISSING, index["_"], side.encode(index)) for side in (gold, predicted)
    )
    return names, gold_ids, predicted_ids
