"""The estimator learns CRFsuite's features, in whichever way they are written."""

import random

import pytest

from searncli.sklearn import SearnEstimator

DRAW = random.Random(0)
# The tag of each word is arbitrary, so that only the word itself can tell it.
TAGS = {f"{DRAW.randrange(10**6)}:{number % 3}0": DRAW.choice("ABC") for number in range(400)}
SENTENCES = [DRAW.sample(list(TAGS), 10) for _ in range(200)]


class ItemSequence:
    """Stands in for python-crfsuite's class, which joins each name to its value with a colon."""

    def __init__(self, tokens):
        self._tokens = tokens

    def items(self):
        return [{f"{name}:{value}": 1.0 for name, value in token.items()} for token in self._tokens]


FORMS = {
    "flags": lambda words: [{"bias": 1.0, f"w={word}": 1} for word in words],
    "flags with no name": lambda words: [{f"w_{word.replace(':', '')}": True} for word in words],
    "several values of one name": lambda words: [["part=x", f"part={word}"] for word in words],
    "an ItemSequence": lambda words: ItemSequence([{"0:word": word, "0:kind": "time"} for word in words]),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_hundreds_of_flags_are_all_learned(form):
    x, y = list(map(form, SENTENCES)), [[TAGS[word] for word in words] for words in SENTENCES]
    estimator = SearnEstimator("pos", {"searn.iterations": 1}).fit(x, y, x[:5], y[:5])
    assert estimator.score([form(words[::-1]) for words in SENTENCES], [tags[::-1] for tags in y]) > 0.95
