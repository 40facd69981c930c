"""The oracle check must refuse an oracle that is wrong in its costs and in its own loss alike."""

import numpy as np
import pytest

import searncli
from searncli.tasks.chunking.oracle import ChunkOracle
from searncli.tasks.constituency.oracle import BracketOracle
from searncli.tasks.dependency.oracle import ParseOracle
from searncli.tasks.tagging.oracle import TagOracle
from searncli.tasks.tagging.task import Tagging
from searncli.tasks.translation.oracle import TranslationOracle

ORACLES = {
    "pos": TagOracle,
    "chunk": ChunkOracle,
    "dep": ParseOracle,
    "const": BracketOracle,
    "mt": TranslationOracle,
}


def recall_loss(matched, gold, predicted, smoothing):
    return 1 - (matched + smoothing) / (gold + smoothing)


@pytest.mark.parametrize("task", ORACLES)
def test_an_oracle_that_returns_zero_everywhere_fails(monkeypatch, task):
    monkeypatch.setattr(ORACLES[task], "loss", lambda self, state: np.zeros(len(state)))
    monkeypatch.setattr(ORACLES[task], "costs", lambda self, state, actions: np.zeros(len(actions.moves)))
    report = searncli.check_oracle(task, max_length=2)
    assert not report.passed
    assert report.wrong_costs > 0


def test_an_oracle_that_ignores_the_gold_fails(monkeypatch):
    def all_first_label(self, truth):
        labels = truth.column("upos").map(lambda _: "A")
        return TagOracle(truth.with_layers({"upos": labels}), "upos", self.labels, "hamming")

    monkeypatch.setattr(Tagging, "oracle", all_first_label)
    report = searncli.check_oracle("pos", max_length=1)
    # Of the two truths A and B, it is wrong in the one state of the second.
    assert (report.passed, report.states, report.suboptimal) == (False, 2, 1)


@pytest.mark.parametrize(("task", "module"), [("chunk", "chunking"), ("const", "constituency")])
def test_an_oracle_that_uses_recall_for_f1_fails(monkeypatch, task, module):
    monkeypatch.setattr(f"searncli.tasks.{module}.oracle.f1_loss", recall_loss)
    report = searncli.check_oracle(task, max_length=2)
    assert not report.passed
    assert report.suboptimal > 0  # under recall, a false span is free


def test_an_oracle_whose_costs_are_right_and_whose_loss_is_wrong_fails(monkeypatch):
    monkeypatch.setattr(TagOracle, "loss", lambda self, state: np.zeros(len(state)))
    report = searncli.check_oracle("pos", max_length=1)
    assert (report.passed, report.suboptimal, report.wrong_costs) == (False, 0, 0)
    assert "is not the scorer's" in report.as_json()["faults"][0]


def test_a_generated_truth_that_no_moves_can_make_fails(monkeypatch):
    def without_the_last_label(cls, settings, roles, truth):
        return {**cls.prepare(settings, roles, truth), "labels": ["A"]}

    monkeypatch.setattr(Tagging, "check_tables", classmethod(without_the_last_label))
    report = searncli.check_oracle("pos", max_length=1)
    assert not report.passed
    assert report.faults == ("no sequence of moves makes the truth, where form is 'w1' and upos is 'B'",)


@pytest.mark.parametrize(
    ("task", "settings"),
    [("chunk", {"data.scheme": "bare"}), ("mt", {"data.raw": True})]
    + [(task, {"data.partial": True}) for task in ("pos", "ner", "dep")],
)
def test_sound_oracles_pass_under_the_settings_that_change_their_output_or_loss(task, settings):
    report = searncli.check_oracle(task, max_length=3, settings=settings)
    assert report.passed, (report.faults, str(report.counterexample))


class Labels:
    """A user's task that gives each word one of two labels, under the default loss."""

    moves = ("x", "y")

    def __init__(self, words):
        self.length = len(words)

    def start(self):
        return ()

    def legal(self, state):
        return self.moves if len(state) < self.length else ()

    def step(self, state, move):
        return (*state, move)

    def features(self, state):
        return []

    def output(self, state):
        return state

    def costs(self, state, truth):
        return {move: move != truth[len(state)] for move in self.moves}


class CostsNothing(Labels):
    def costs(self, state, truth):
        return dict.fromkeys(self.moves, 0)


class LosesNothing(CostsNothing):
    def loss(self, output, truth):
        return 0


class IgnoresTheGold(Labels):
    def costs(self, state, truth):
        return {"x": 0, "y": 1}

    def loss(self, output, truth):
        return output.count("y")


class CostsByRecall(Labels):
    """Its loss counts both kinds of mistake, and its costs count only a missed `y`."""

    def costs(self, state, truth):
        return {"x": truth[len(state)] == "y", "y": 0}


def check_class(kind):
    data = [[{"form": "a", "label": "x"}, {"form": "b", "label": "y"}]]
    return searncli.check_oracle(kind, data, max_length=2)


def test_a_sound_class_passes():
    assert check_class(Labels).passed


@pytest.mark.parametrize("kind", [CostsNothing, CostsByRecall])
def test_a_class_whose_costs_disagree_with_its_loss_fails(kind):
    assert check_class(kind).suboptimal > 0


@pytest.mark.parametrize(
    ("kind", "fault"),
    [(LosesNothing, "every output has the same loss"), (IgnoresTheGold, "a lower loss than the truth")],
)
def test_a_class_whose_loss_is_as_wrong_as_its_costs_fails(kind, fault):
    report = check_class(kind)
    assert (report.passed, report.suboptimal, report.wrong_costs) == (False, 0, 0)
    assert fault in report.faults[0]
