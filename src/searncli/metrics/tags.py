"""Scores for a label on each token: accuracy, Hamming loss and 0-1 loss."""

import numpy as np

from searncli.data.corpus import MISSING, Column, Corpus
from searncli.data.gaps import fully_labelled, only_tokens
from searncli.metrics.alignment import check_aligned
from searncli.metrics.report import Report, Scores, by_label, percent
from searncli.runtime.arrays import Ints, run_sums
from searncli.version import __version__


def score_tags(gold: Corpus, predicted: Corpus, *roles: str, partial: bool = False) -> Report:
    """With several roles, a token is right if all of its labels are, and each role's accuracy is added.

    With `partial`, only the tokens that have all their gold labels count.
    """
    check_aligned(gold, predicted)
    if partial:
        known = fully_labelled(gold, roles)
        gold, predicted = (only_tokens(side.only(roles), known) for side in (gold, predicted))
    signature = f"metric:accuracy|column:{','.join(roles)}|version:{__version__}"
    if len(roles) > 1:
        pairs = {role: number_jointly(gold.column(role), predicted.column(role))[1:] for role in roles}
        wrong = {role: np.not_equal(*pair) for role, pair in pairs.items()}
        overall = token_scores(run_sums(np.any(list(wrong.values()), axis=0), gold.offsets), gold.tokens)
        each = {role: percent(int((~tokens).sum()), gold.tokens) for role, tokens in wrong.items()}
        return Report(overall | each, {}, signature)
    (role,) = roles
    names, ours, theirs = number_jointly(gold.column(role), predicted.column(role))
    scores = token_scores(run_sums(ours != theirs, gold.offsets), gold.tokens)
    if role in ("feats", "lemma"):
        scores[role] = scores["accuracy"]
    # A row for each lemma would be a dictionary.
    return Report(
        scores, {} if role == "lemma" else by_label(names, ours[ours == theirs], ours, theirs), signature
    )


def wrong_tokens(gold: Corpus, predicted: Corpus, role: str) -> Ints:
    """[sentence]; its Hamming loss. The corpora are taken to be aligned."""
    _, ours, theirs = number_jointly(gold.column(role), predicted.column(role))
    return run_sums(ours != theirs, gold.offsets)


def token_scores(wrong: Ints, tokens: int) -> Scores:
    """The overall scores, from each sentence's count of wrong tokens."""
    hamming = int(wrong.sum())
    return {
        "accuracy": percent(tokens - hamming, tokens),
        "hamming": hamming,
        "zero_one": int(np.count_nonzero(wrong)),
        "tokens": tokens,
        "sentences": len(wrong),
    }


def number_jointly(gold: Column, predicted: Column) -> tuple[list[str], Ints, Ints]:
    """The labels of both columns, and each column as numbers into them. A missing value is the label `_`."""
    names = list(dict.fromkeys(["_", *gold.values, *predicted.values]))
    index = {name: number for number, name in enumerate(names)}
    ours, theirs = (
        np.where(side.ids == MISSING, index["_"], side.encode(index)) for side in (gold, predicted)
    )
    return names, ours, theirs
