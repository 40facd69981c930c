from itertools import pairwise

import numpy as np
import pytest

from searncli.runtime.arrays import offsets_of
from searncli.structured._envelope import upper_envelopes
from searncli.structured.mert import NBestLists, optimise


def ratio(totals):
    """Like BLEU, it is no sum over the lists."""
    return totals[..., 0] / totals[..., 1]


def judge(scores, statistics, offsets):
    """The metric of the winners, for scores [..., hypothesis]."""
    winners = [start + scores[..., start:end].argmax(axis=-1) for start, end in pairwise(offsets)]
    return ratio(sum(statistics[winner] for winner in winners))


def problem(seed, lists=8, features=4):
    chance = np.random.default_rng(seed)
    offsets = offsets_of(chance.integers(1, 20, lists))
    return chance.normal(size=(offsets[-1], features)), chance.uniform(1, 9, (offsets[-1], 2)), offsets


def test_an_envelope_leaves_out_lines_that_are_low_or_repeated():
    intercepts, slopes = np.array([-9.0, 0, 1, 0, 1, -1]), np.array([0.5, 1, 0, -1, 0, 1])
    found = upper_envelopes(intercepts, slopes, np.array([0, 6]), 100)
    assert [part.tolist() for part in found] == [[3], [-1, 1], [3, 2], [2, 1]]


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("whole", [False, True], ids=["real", "whole numbers, with ties"])
def test_the_line_search_finds_the_best_of_a_dense_grid(seed, whole):
    features, statistics, offsets = problem(seed)
    scores, slopes = np.ascontiguousarray((np.round(2 * features) if whole else features).T[:2])
    step, value = NBestLists(statistics, offsets, ratio).line_search(scores, slopes, -600, 600)
    grid = np.tan(np.linspace(-1.569, 1.569, 10_000))  # out to 550, and finest where the corners are
    best = judge(scores + grid[:, None] * slopes, statistics, offsets).max()
    assert judge(scores + step * slopes, statistics, offsets) == pytest.approx(value)
    assert value == pytest.approx(best) if whole else value >= best - 1e-12


def test_the_tangents_of_a_parabola_are_all_on_the_envelope_and_meet_half_way():
    points = np.random.default_rng(0).permutation(np.arange(-10.0, 11))
    _, corners, before, after = upper_envelopes(-(points**2), 2 * points, np.array([0, 21]), 100)
    assert corners.tolist() == np.arange(-9.5, 10).tolist()
    assert points[before].tolist() == list(range(-10, 10))
    assert points[after].tolist() == list(range(-9, 11))


def test_of_equally_good_steps_the_line_search_takes_the_shortest():
    """The first hypothesis wins from -9 to -3, and the last from 1 to 9."""
    lists = NBestLists(np.array([[1.0, 1], [0, 1], [1, 1]]), np.array([0, 3]), ratio)
    assert lists.line_search(np.array([-3.0, 0, -1]), np.array([-1.0, 0, 1]), -9, 9) == (5, 1)


def test_the_line_search_reaches_the_far_end_of_a_lopsided_range():
    lists = NBestLists(np.array([[1.0, 1], [0, 1]]), np.array([0, 2]), ratio)
    assert lists.line_search(np.array([-5.0, 0]), np.array([-1.0, 0]), -9, 1) == (-7, 1)


def test_each_line_search_starts_from_the_value_that_the_last_one_reached(monkeypatch):
    search, reached = NBestLists.line_search, []

    def checked(lists, scores, *line):
        if reached:
            assert lists.value(scores) == pytest.approx(max(reached))
        step, value = search(lists, scores, *line)
        reached.append(value)
        return step, value

    monkeypatch.setattr(NBestLists, "line_search", checked)
    _, value = optimise(np.ones(4), *problem(0), ratio, 2.0, 0, restarts=0)
    assert value == pytest.approx(max(reached))
    assert value > reached[0]


def test_the_line_search_finds_a_step_too_narrow_for_a_grid():
    lists = NBestLists(np.array([[0.0, 1], [1, 1], [0, 1]]), np.array([0, 3]), ratio)
    assert lists.line_search(np.array([3, 1e-5, -3]), np.array([-1.0, 0, 1]), -9, 9) == pytest.approx((3, 1))


@pytest.mark.parametrize("seed", range(10))
def test_the_weights_earn_their_value_stay_in_their_box_and_are_no_worse(seed):
    features, statistics, offsets = problem(seed)
    start = np.array([1.0, -2, 0, 3])
    weights, value = optimise(start, features, statistics, offsets, ratio, 0.5, seed)
    assert value == pytest.approx(judge(features @ weights, statistics, offsets))
    assert value >= judge(features @ start, statistics, offsets)
    assert 0 < np.abs(weights - start).max() <= 0.5
    assert start.tolist() == [1, -2, 0, 3]


@pytest.mark.parametrize("start", [np.zeros(3), np.ones(3)])
def test_planted_weights_are_recovered_whatever_the_features_units(start):
    features, _, offsets = problem(0, lists=100, features=3)
    quality = features @ [1, -2, 0.5]
    statistics = np.column_stack([quality, np.ones_like(quality)])
    _, value = optimise(start, features * [10, 1, 0.1], statistics, offsets, ratio, 100, 0)
    assert value == pytest.approx(judge(quality, statistics, offsets), rel=1e-3)


def test_a_feature_that_varies_only_by_rounding_keeps_its_weight():
    features, statistics, offsets = problem(1)
    features[:, 2] = np.repeat(np.arange(8.0), np.diff(offsets)) * (1 + 1e-7 * features[:, 2])
    weights, _ = optimise(np.full(4, 0.25), features.astype(np.float32), statistics, offsets, ratio, 1.0, 0)
    assert (weights == 0.25).tolist() == [False, False, True, False]


def test_the_seed_decides_the_result_and_restarts_do_no_harm():
    arguments = (np.ones(6), *problem(2, lists=40, features=6), ratio, 1.0)
    once, again, other = (optimise(*arguments, seed) for seed in (1, 1, 2))
    assert once[0].tolist() == again[0].tolist() != other[0].tolist()
    assert once[1] >= optimise(*arguments, 1, restarts=0)[1]


def test_lists_that_offer_no_choice_change_nothing():
    offsets = np.array([0, 1, 1, 2])
    weights, value = optimise(
        np.array([1.0, 2]), np.eye(2), np.array([[1.0, 2], [2, 2]]), offsets, ratio, 1.0, 0
    )
    assert (weights.tolist(), value) == ([1, 2], 3 / 4)
