import numpy as np
import pytest
from toys import Always, problem_of, task_of

from searncli.learners.linear.classifier import LinearClassifier
from searncli.search.checkable import numbered_words
from searncli.search.policy import run
from searncli.searn.mixture import Mixture


def constant(*scores):
    """One iteration's classifiers, which give these scores in every state."""
    return [LinearClassifier.of(np.zeros(0, np.uint64), np.zeros((0, len(scores))), np.array([scores]))]


@pytest.fixture(scope="module")
def problem():
    truth = numbered_words({"upos": [list("ABCABCABCA")] * 1000})
    return problem_of(task_of("pos", truth), truth)


@pytest.fixture
def mixture():
    return Mixture().interpolate(constant(0, 1, 0), 0.5).interpolate(constant(0, 0, 1), 0.2)


def labels_by(mixture, problem):
    state = problem.start()
    run(state, mixture.policy(problem, Always(0)), problem.seeds)
    return state.label


def test_each_member_makes_its_share_of_the_moves(mixture, problem):
    shares = np.bincount(labels_by(mixture, problem)) / 10_000
    assert shares == pytest.approx([0.5 * 0.8, 0.5 * 0.8, 0.2], abs=0.015)


def test_a_member_is_drawn_anew_at_each_step(mixture, problem):
    labels = labels_by(mixture, problem).reshape(-1, 10)
    assert np.mean(labels[:, 1:] == labels[:, :-1]) == pytest.approx(0.4**2 + 0.4**2 + 0.2**2, abs=0.015)


def test_without_the_starting_policy_the_others_keep_their_proportions(mixture, problem):
    counts = np.bincount(labels_by(mixture.without_start(), problem))
    assert counts[0] == 0
    assert counts[1:] / 10_000 == pytest.approx([2 / 3, 1 / 3], abs=0.015)


def test_a_beta_of_one_forgets_all_earlier_members(mixture):
    newest = constant(1, 0, 0)
    assert mixture.interpolate(newest, 1) == Mixture([newest], [1], 0)


def test_a_beam_follows_the_members_mean_chances_not_their_mean_scores(problem):
    # A gets 0.6 × 0.79 = 0.47 and B gets 0.6 × 0.11 + 0.4 = 0.46, though B's mean score is far higher.
    mixture = Mixture([constant(2, 0, 0), constant(0, 50, 0)], [0.6, 0.4], 0)
    assert mixture.decode(problem.take(np.arange(1)), beam=2)["upos"].strings() == ["A"] * 10
