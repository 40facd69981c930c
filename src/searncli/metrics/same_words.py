"""A check that the gold and the prediction hold the same sentences.

Without it, two files that are out of step would get a score that looks plausible and is wrong.
"""

import numpy as np

from searncli.data import Corpus
from searncli.runtime.errors import SearnError


def check_aligned(gold: Corpus, predicted: Corpus) -> None:
    """Raise SearnError unless both corpora have the same words in the same sentences."""
    difference = _first_difference(gold, predicted)
    if difference:
        raise SearnError(
            f"{difference}. The gold has {len(gold)} sentences and {gold.tokens} tokens, the prediction "
            f"{len(predicted)} and {predicted.tokens}; decode the gold file itself, and score that output"
        )


def _first_difference(gold: Corpus, predicted: Corpus) -> str | None:
    """Describe the first place where the words or the sentence boundaries differ, or return None."""
    gold_forms = gold.column("form")
    predicted_forms = predicted.column("form")
    predicted_ids = predicted_forms.ids
    if predicted_forms.values is not gold_forms.values:
        predicted_ids = predicted_forms.encode({word: n for n, word in enumerate(gold_forms.values)})
    shared = min(gold.tokens, predicted.tokens)
    word_differs = gold_forms.ids[:shared] != predicted_ids[:shared]
    if not word_differs.any() and np.array_equal(gold.offsets, predicted.offsets):
        return None

    starts_in_gold = np.isin(np.arange(shared), gold.offsets)
    starts_in_predicted = np.isin(np.arange(shared), predicted.offsets)
    differences = np.flatnonzero(word_differs | (starts_in_gold != starts_in_predicted))
    if len(differences):
        token = differences[0]
        here = predicted.where(token)
        there = gold.where(token)
        word = predicted_forms.values[predicted_forms.ids[token]]
        if word_differs[token]:
            return (
                f"{here}: the word is {word!r}, but {there} has {gold_forms.values[gold_forms.ids[token]]!r}"
            )
        if starts_in_predicted[token]:
            return f"{here}: a sentence starts at {word!r}, but not at {there}"
        return f"{here}: the sentence goes on with {word!r}, but a new one starts at {there}"
    if gold.tokens > shared:
        return f"{gold.where(shared)}: the prediction ends before this line"
    if predicted.tokens > shared:
        return f"{predicted.where(shared)}: the gold ends before this line"
    return "the gold and the prediction have the same words, but not the same empty sentences"
