import numpy as np
import pytest
from toys import every_truth

import searncli
from searncli.search.exhaustive import Findings, check
from searncli.tasks.tagging.oracle import TagOracle


class GivesUp(TagOracle):
    """After a wrong first label, it takes any move."""

    def choices(self, state, actions):
        first = self.gold[self.truth.offsets[state.sentence[actions.rows]]]
        spoilt = (state.position[actions.rows] > 0) & (state.label[state.cells[actions.rows]] != first)
        return super().choices(state, actions) | spoilt[actions.owner]


class Doubles(TagOracle):
    def costs(self, state, actions):
        return 2 * super().costs(state, actions)


class Shifts(TagOracle):
    def costs(self, state, actions):
        return super().costs(state, actions) + actions.rows[actions.owner]


class NeverMoves(TagOracle):
    def choices(self, state, actions):
        return np.zeros(len(actions.moves), bool)


def findings_of(kind, length):
    task, truth = every_truth("pos", length, {"loss": "hamming"})
    findings = Findings()
    check(task, kind(truth, "upos", task.labels, "hamming"), truth, findings)
    return findings


@pytest.mark.parametrize("length", [1, 3, 7])
def test_every_prefix_of_every_truth_is_visited(length):
    assert findings_of(TagOracle, length).states == 2**length * (2**length - 1)


def test_a_losing_move_is_counted_in_just_the_states_that_have_one():
    findings = findings_of(GivesUp, 3)
    # Of each of the 8 truths, 1 prefix of one label and 2 of two labels start wrongly.
    assert (findings.suboptimal, findings.wrong_costs) == (8 * (1 + 2), 0)


def test_wrong_costs_are_caught_though_the_policy_is_optimal():
    findings = findings_of(Doubles, 2)
    assert (findings.suboptimal, findings.wrong_costs) == (0, 4 * 3)
    example = findings.counterexamples["wrong_costs"]
    assert (example.path, sorted(example.regrets), sorted(example.claimed)) == ([], [0, 1], [0, 2])


def test_costs_may_be_off_by_a_constant_for_each_state():
    assert not findings_of(Shifts, 3).counterexamples


def test_a_policy_with_no_move_is_suboptimal():
    assert findings_of(NeverMoves, 2).suboptimal == 4 * 3


def test_the_counterexample_is_the_smallest_and_reads_well(monkeypatch):
    monkeypatch.setattr("searncli.tasks.tagging.task.TagOracle", GivesUp)
    report = searncli.check_oracle("pos", max_length=4, settings={"loss": "hamming"})
    assert not report.passed
    assert str(report.counterexample).splitlines() == [
        "form    w1  w2",
        "upos    A   A",
        "after   B",
        "move  regret  claimed",
        "A      0.000    0.000  the policy's move",
        "B      1.000    1.000  the policy's move, which loses",
    ]
