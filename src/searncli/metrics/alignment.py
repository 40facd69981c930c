"""Gold and predicted sentences must be the same sentences, or any score would be plausible and wrong."""

import numpy as np

from searncli.data.corpus import Corpus
from searncli.runtime.errors import SearnError


def check_aligned(gold: Corpus, predicted: Corpus) -> None:
    """Raise unless both have the same words in the same sentences."""
    difference = _first_difference(gold, predicted)
    if difference:
        raise SearnError(
            f"{difference}. The gold has {len(gold)} sentences and {gold.tokens} tokens, the prediction "
            f"{len(predicted)} and {predicted.tokens}; decode the gold file itself, and score that output"
        )


def _first_difference(gold: Corpus, predicted: Corpus) -> str | None:
    ours, theirs = gold.column("form"), predicted.column("form")
    shared = min(gold.tokens, predicted.tokens)
    ids = (
        theirs.ids
        if theirs.values is ours.values
        else theirs.encode({w: n for n, w in enumerate(ours.values)})
    )
    words = ours.ids[:shared] != ids[:shared]
    if not words.any() and np.array_equal(gold.offsets, predicted.offsets):
        return None

    gold_starts, predicted_starts = (np.isin(np.arange(shared), side.offsets) for side in (gold, predicted))
    for token in np.flatnonzero(words | (gold_starts != predicted_starts))[:1]:
        here, there = predicted.where(token), gold.where(token)
        word = theirs.values[theirs.ids[token]]
        if words[token]:
            return f"{here}: the word is {word!r}, but {there} has {ours.values[ours.ids[token]]!r}"
        if predicted_starts[token]:
            return f"{here}: a sentence starts at {word!r}, but not at {there}"
        return f"{here}: the sentence goes on with {word!r}, but a new one starts at {there}"
    if gold.tokens > shared:
        return f"{gold.where(shared)}: the prediction ends before this line"
    if predicted.tokens > shared:
        return f"{predicted.where(shared)}: the gold ends before this line"
    return "the two sides differ in their empty sentences"
