"""Every feature of a user's state counts, however many more it has than any state in training."""

import pytest

import searncli


class Voting:
    """A word's label is decided by one of its letters. The others sort before that, and say nothing."""

    moves = ("no", "yes")

    def __init__(self, words):
        self.words = words

    def start(self):
        return ()

    def legal(self, state):
        return self.moves if len(state) < len(self.words) else ()

    def step(self, state, move):
        return (*state, move)

    def features(self, state):
        return list(self.words[len(state)])

    def output(self, state):
        return state

    def optimal(self, state, truth):
        return truth[len(state)]


@pytest.fixture(scope="module")
def voter():
    data = 4 * [
        [{"form": f"{letter}y", "label": "yes"}, {"form": f"{letter}z", "label": "no"}]
        for letter in "abcdefghij"
    ]
    dev = [*data[:2], [{"form": "abcdefghijy", "label": "yes"}]]
    return searncli.train(Voting, data, dev=dev, save=False, settings={"searn.iterations": 1}, jobs=1)


@pytest.mark.parametrize("beam", [1, 2])
def test_the_last_of_many_features_decides(voter, beam):
    (found,) = voter.predict([["abcdefghijy", "abcdefghijz", "ay"]], beam=beam)
    assert list(found.values()) == [["yes", "no", "yes"]]


def test_the_explanation_names_the_last_of_many_features(voter):
    (explanation,) = voter.explain([["abcdefghijy"]])
    assert explanation.steps[0].move.features["y"] > 0
