from dataclasses import replace

import numpy as np
import pytest

from searncli.config.declarations import declared
from searncli.features.index import KeyPlan
from searncli.features.rows import Rows
from searncli.learners.examples import Examples
from searncli.learners.learner import FitRequest
from searncli.learners.linear.classifier import LinearClassifier
from searncli.learners.linear.liblinear import Instances, LiblinearSettings, train
from searncli.learners.linear.reductions import fit
from searncli.runtime.errors import SearnError

PLAN = KeyPlan.of([[[0]]], [10])  # one template of one atom
SOLVERS = declared(LiblinearSettings)["solver"].choices
FORMS = [("classes", "cheapest"), ("classes", "pairs"), ("candidates", "pairs")]


def examples_of(form, regrets, contexts=None, dense_values=None):
    """`regrets[example, move]`. A candidate's feature joins its example's context and its own number."""
    regrets = np.array(regrets, float)
    count, moves = regrets.shape
    atoms = np.zeros(count, int) if contexts is None else np.array(contexts)
    if form == "candidates":
        atoms = atoms[:, None] * moves + np.arange(moves)
    dense_values = np.zeros((atoms.size, 0)) if dense_values is None else dense_values.reshape(-1, 1)
    return Examples(
        moves if form == "classes" else None,
        np.arange(count),
        Rows(atoms.reshape(-1, 1).astype(np.int32), dense_values.astype(np.float32)),
        np.arange(count + 1) * moves,
        np.tile(np.arange(moves), count),
        regrets.ravel(),
        regrets.argmin(axis=1),
        np.ones(count, np.int64),
    )


def fitted(examples, reduction="cheapest", solver=4, seed=0, min_count=1):
    return fit([examples], FitRequest(PLAN, min_count, seed), LiblinearSettings(solver, 1.0, None), reduction)


def picks(classifier, examples):
    scores = classifier.scores(PLAN, examples.rows, examples.offsets, examples.moves)
    return scores.reshape(len(examples), -1).argmax(axis=1).tolist()


@pytest.mark.parametrize("solver", [0, 2, 4, 11])
@pytest.mark.parametrize(("form", "reduction"), FORMS)
def test_ignoring_the_sizes_of_costs_picks_the_worse_move(form, reduction, solver):
    # Move 0 is more often right, but costs 30 × 10 = 300 in all, where move 1 costs 70 × 1.
    regrets = np.array([[0, 1]] * 70 + [[10, 0]] * 30)
    sized, unsized = examples_of(form, regrets), examples_of(form, regrets > 0)
    assert set(picks(fitted(unsized, reduction, solver), sized)) == {0}
    assert set(picks(fitted(sized, reduction, solver), sized)) == {1}


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(("form", "reduction"), FORMS)
def test_every_solver_learns_separable_moves_however_many_are_ever_right(form, reduction, solver):
    # One class; two, in either order; three; and each time some class that is never the cheapest.
    for moves, right in [(2, [1]), (3, [2]), (2, [0, 1]), (2, [1, 0]), (3, [2, 0]), (3, [2, 0, 1])]:
        contexts = np.repeat(np.arange(len(right)), 20)
        targets = np.array(right)[contexts]
        examples = examples_of(form, 1 - np.eye(moves)[targets], contexts)
        assert picks(fitted(examples, reduction, solver), examples) == targets.tolist(), right


@pytest.mark.parametrize("solver", [0, 4, 11])
@pytest.mark.parametrize(("form", "reduction"), FORMS)
class TestEachReduction:
    def test_one_example_is_enough(self, form, reduction, solver):
        examples = examples_of(form, [[1, 0]])
        assert picks(fitted(examples, reduction, solver), examples) == [1]

    def test_with_no_example_the_first_move_is_made(self, form, reduction, solver):
        classifier = fitted(examples_of(form, np.zeros((0, 2))), reduction, solver)
        assert picks(classifier, examples_of(form, [[1, 0]])) == [0]

    def test_a_real_valued_measure_decides_where_no_atom_can(self, form, reduction, solver):
        values = np.random.default_rng(0).choice([-2.5, -0.5, 0.5, 2.5], 200)
        dense_values = values if form == "classes" else np.stack([3 - values, 3 + values], 1)
        examples = examples_of(form, np.stack([values > 0, values < 0], 1), np.full(200, -1), dense_values)
        assert picks(fitted(examples, reduction, solver), examples) == (values > 0).tolist()


def test_a_class_that_was_never_right_loses_even_in_an_unknown_context():
    classifier = fitted(examples_of("classes", [[1, 0, 1], [1, 1, 0]] * 10, [0, 1] * 10))
    assert picks(classifier, examples_of("classes", [[0, 1, 1]], [5])) != [0]


def test_a_dual_solver_follows_its_seed():
    random = np.random.default_rng(0)
    examples = examples_of("classes", 1 - np.eye(3)[random.integers(3, size=90)], random.integers(5, size=90))
    first, other, again = (fitted(examples, solver=1, seed=seed).weights.tolist() for seed in (1, 2, 1))
    assert first == again != other


def test_a_feature_below_the_minimum_count_gets_no_weight():
    classifier = fitted(examples_of("classes", [[0, 1], [1, 0], [1, 0]], [0, 1, 1]), min_count=2)
    assert classifier.index.ids(PLAN, np.array([[0], [1]], np.int32)).ravel().tolist() == [-1, 0]


def test_a_problem_past_32_bits_is_refused_before_the_call():
    instances = Instances([], np.zeros(3, np.int64), np.arange(3.0), 2**30)
    with pytest.raises(SearnError, match="32-bit limit"):
        train(instances, LiblinearSettings(solver=4), 0)


def constant(*scores):
    return LinearClassifier.of(np.zeros(0, np.uint64), np.zeros((0, len(scores))), np.array([scores]))


def test_only_the_legal_classes_are_scored():
    rows = examples_of("classes", [[0, 1, 1]] * 2).rows
    assert constant(5, 6, 7).scores(PLAN, rows, np.array([0, 2, 3]), np.array([0, 2, 1])).tolist() == [
        5,
        7,
        6,
    ]


@pytest.mark.parametrize(("margin", "right"), [(1, 90), (0.25, 90), (2, 70)])
def test_calibration_turns_a_margin_into_the_log_odds_of_being_right(margin, right):
    held_out = examples_of("classes", ([[0, 1]] * right + [[1, 0]] * (100 - right)) * 20)
    classifier = replace(constant(margin, 0), scale=100.0).calibrated(PLAN, held_out)
    assert classifier.scale * margin == pytest.approx(np.log(right / (100 - right)), rel=0.1)


def test_a_few_examples_with_no_mistake_do_not_make_a_classifier_certain():
    """After five successes, Laplace's rule expects 6 in 7. Maximum likelihood would expect no failure."""
    classifier = constant(0.25, 0).calibrated(PLAN, examples_of("classes", [[0, 1]] * 5))
    assert 1 / (1 + np.exp(-0.25 * classifier.scale)) == pytest.approx(6 / 7, abs=0.1)
