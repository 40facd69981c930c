"""What every task must do, in every space and under every loss that it declares."""

from itertools import product

import numpy as np
import pytest
from toys import after, every_truth, unmerged_layers

import searncli
from searncli.config.declarations import declared
from searncli.features.templates import TemplateParser
from searncli.runtime.random import seeds_of
from searncli.search.policy import OptimalPolicy, run
from searncli.search.protocols import annotations_of
from searncli.search.state import DONE
from searncli.tasks import KINDS, TASKS, kind_type, task_type

REFUSED = [("arc-hybrid", "undirected"), ("span", "hamming"), ("span", "zero-one")]


def _variants():
    for name in (*TASKS, *KINDS):
        keys = declared((kind_type if name in KINDS else task_type)(name).info.settings_type)
        choices = {key: keys[key].choices for key in ("space", "loss") if key in keys}
        for values in product(*choices.values()):
            if values in REFUSED:
                continue
            yield pytest.param(name, dict(zip(choices, values, strict=True)), id="-".join([name, *values]))


pytestmark = pytest.mark.parametrize(("name", "settings"), list(_variants()))


def test_the_policy_and_costs_agree_with_brute_force(name, settings):
    if name in KINDS:
        pytest.skip("no user can name this task to check_oracle, so tests/test_raw.py checks it")
    report = searncli.check_oracle(name, max_length=4, settings=settings)
    assert report.states > 0
    assert (report.suboptimal, report.wrong_costs, report.faults) == (0, 0, ()), str(report.counterexample)


@pytest.mark.parametrize("random_ties", [False, True])
def test_the_optimal_policy_reproduces_the_truth_at_no_loss(name, settings, random_ties):
    if name == "mt":
        pytest.skip("a reference may be out of reach, and the best loss is not 0")
    task, truth = every_truth(name, 3, settings)
    oracle, state = task.oracle(truth), task.start(truth.without(task.roles))
    run(state, OptimalPolicy(oracle, random_ties), seeds_of(0, np.arange(len(truth))))
    assert not task.missed(truth, truth.with_layers(task.output(state))).any()
    assert oracle.loss(state) == pytest.approx(0)


@pytest.mark.parametrize("random_ties", [False, True])
def test_the_optimal_policy_ends_at_the_least_loss_of_all_paths(name, settings, random_ties):
    task, truth = every_truth(name, 2, settings)
    oracle, start = task.oracle(truth), task.start(truth.without(task.roles))
    least = np.full(len(truth), np.inf)
    for state, _ in unmerged_layers(start):
        if len(done := np.flatnonzero(state.next_decision(np.arange(len(state))) == DONE)):
            np.minimum.at(least, state.sentence[done], oracle.loss(state.take(done)))
    run(start, OptimalPolicy(oracle, random_ties), seeds_of(0, np.arange(len(truth))))
    assert oracle.loss(start) == pytest.approx(least)


def test_every_open_state_has_a_move_and_every_move_makes_progress(name, settings):
    task, truth = every_truth(name, 3, settings)
    for state, every in unmerged_layers(task.start(truth.without(task.roles))):
        for actions in every:
            assert np.diff(actions.offsets).min() >= 1
            assert state.progress(actions).min() >= 1


def test_stepping_a_copy_leaves_the_original_alone(name, settings):
    task, truth = every_truth(name, 3, settings)
    for state, every in unmerged_layers(task.start(truth.without(task.roles))):
        arrays = state.arrays("row") | state.arrays("cell")
        before = {field: array.copy() for field, array in arrays.items()}
        for actions in every:
            after(state, actions)
        np.testing.assert_equal(arrays, before)


def test_the_default_templates_name_only_what_the_task_shows(name, settings):
    task, truth = every_truth(name, 3, settings)
    inputs = [*task.info.tags, *task.info.optional, *task.needs]
    parser = TemplateParser(task.schema, ["form", *inputs, *annotations_of(task, truth, training=True)], {})
    for decision in range(len(task.decisions)):
        templates = list(task.templates(decision, task.info.tags, task.info.optional))
        assert templates
        assert [each for each in templates if each not in parser.applicable(templates)] == []
