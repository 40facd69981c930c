from itertools import pairwise

import numpy as np
import pytest

from searncli.runtime.arrays import offsets_of
from searncli.structured._envelope import upper_envelopes
from searncli.structured.mert import Lists, optimise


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
    step, value = Lists(statistics, offsets, ratio).line_search(scores, slopes, -600, 600)
    grid = np.tan(np.linspace(-1.569, 1.569, 10_000))  # out to 550, and finest where the corners are
    best = judge(scores + grid[:, None] * slopes, statistics, offsets).max()
    assert judge(scores + step * slopes, statistics, offsets) == pytest.approx(value)
    assert value == pytest.approx(best) if whole else value >= best - 1e-12


def test_the_line_search_finds_a_step_too_narrow_for_a_grid():
    lists = Lists(np.array([[0.0, 1], [1, 1], [0, 1]]), np.array([0, 3]), ratio)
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
