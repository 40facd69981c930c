import math
import signal
import traceback
import tracemalloc
from contextlib import contextmanager
from itertools import islice

import numpy as np
import pytest
from structured.enumeration import random_space

from searncli.structured.k_best import ranked
from searncli.structured.recursions import Chain, Eisner, FreeHeads

LONG = 1000


@pytest.fixture(params=[(kind, seed) for kind in ("chain", "tree", "heads") for seed in range(12)], ids=str)
def case(request):
    """A space, and scores for its parts. A third of the cases are full of ties."""
    kind, seed = request.param
    space = random_space(kind, seed)
    scores = np.random.default_rng(seed).normal(0, 2, space.forest.parts)
    return space, scores if seed % 3 else scores.round()


def bag(forest, parts):
    return np.bincount(parts, minlength=forest.parts).tolist()


def log_count(forest):
    return forest.inside(np.zeros(forest.parts), True)[-1]


def projective_trees(length):
    return math.comb(3 * length - 2, length - 1) // length


@contextmanager
def memory_below(megabytes):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * 10**6
    finally:
        tracemalloc.stop()


def test_the_best_structure_is_the_best_of_all(case):
    space, scores = case
    score, parts = space.forest.best(scores)
    assert bag(space.forest, parts) in space.counts.tolist()
    assert [score, scores[parts].sum()] == pytest.approx([(space.counts @ scores).max()] * 2)


def test_the_partition_function_and_marginals_are_sums_over_all_structures(case):
    space, scores = case
    weights = np.exp(space.counts @ scores)
    log_z, marginals = space.forest.marginals(scores)
    assert log_z == pytest.approx(np.log(weights.sum()))
    assert marginals == pytest.approx(weights @ space.counts / weights.sum())


def test_skipping_negligible_terms_barely_changes_the_marginals(case):
    space, scores = case
    weights = np.exp(space.counts @ scores)
    log_z, marginals = space.forest.marginals(scores, 1e-4)
    assert log_z == pytest.approx(np.log(weights.sum()), abs=2e-3)
    assert marginals == pytest.approx(weights @ space.counts / weights.sum(), abs=2e-3)


def test_the_ranking_has_every_structure_once_from_the_best_down(case):
    space, scores = case
    found = list(ranked(space.forest, scores))
    expected = pytest.approx(sorted(space.counts @ scores, reverse=True))
    assert [score for score, _ in found] == expected
    assert [scores[parts].sum() for _, parts in found] == expected
    assert sorted(bag(space.forest, parts) for _, parts in found) == sorted(space.counts.tolist())


@pytest.mark.parametrize("length", [1, 2, 3, 7, 20])
def test_structures_are_as_many_as_their_closed_forms_say(length):
    fibonacci = [0, 1]
    while len(fibonacci) < 2 * length + 2:
        fibonacci.append(sum(fibonacci[-2:]))
    out_begin_inside = np.array([[1, 1, 0], [1, 1, 0], [1, 1, 1], [1, 1, 1]], bool)
    assert math.exp(log_count(Chain(length, np.ones((4, 3), bool), False))) == pytest.approx(3**length)
    assert math.exp(log_count(Chain(length, out_begin_inside, True))) == pytest.approx(fibonacci[-1])
    assert math.exp(log_count(Eisner(length))) == pytest.approx(projective_trees(length))
    assert math.exp(log_count(FreeHeads(length))) == pytest.approx(length**length)


@pytest.mark.parametrize("forest", [Chain(0, np.ones((3, 2), bool), True), Eisner(0), FreeHeads(0)])
def test_an_empty_sentence_has_one_structure_with_no_parts(forest):
    assert [(score, parts.tolist()) for score, parts in ranked(forest, np.ones(forest.parts))] == [(0, [])]


def test_a_chain_with_no_way_through_has_no_structure():
    forest = Chain(2, np.array([[1, 1], [0, 0], [0, 0]], bool), True)
    scores = np.zeros(forest.parts)
    (score, parts), (log_z, marginals) = forest.best(scores), forest.marginals(scores)
    assert (score, len(parts), log_z, marginals.any()) == (-np.inf, 0, -np.inf, False)
    assert list(ranked(forest, scores)) == []


def test_scores_of_the_wrong_size_are_refused():
    with pytest.raises(ValueError, match="each of its parts"):
        Eisner(3).best(np.zeros(8))


def test_a_long_chain_neither_underflows_nor_exhausts_memory():
    """With no scores on pairs the words are independent, and the runner-up changes the least sure of them."""
    own = np.random.default_rng(0).normal(-50, 3, (LONG, 20))
    forest, scores = Chain(LONG, np.ones((21, 20), bool), True), np.append(own, np.zeros(21 * 20))
    with memory_below(20):
        log_z, marginals = forest.marginals(scores)
        best_two = [score for score, _ in islice(ranked(forest, scores), 2)]
    totals, (second, first) = np.exp(own).sum(axis=1), np.sort(own).T[-2:]
    assert log_z == pytest.approx(np.log(totals).sum(), abs=1e-6)
    assert marginals[: own.size] == pytest.approx((np.exp(own) / totals[:, None]).ravel())
    assert best_two == pytest.approx([first.sum(), first.sum() - (first - second).min()], abs=1e-6)


def test_a_long_tree_neither_underflows_nor_exhausts_memory():
    """Each word is headed by one of its neighbours, so a tree is the choice of its root."""
    length = 400
    word, head = np.indices((length, length))
    scores = np.where(abs(word - head) <= 1, -50.0, -200.0)
    with memory_below(32):
        log_z, marginals = Eisner(length).marginals(scores.ravel())
    marginals = marginals.reshape(length, length)
    assert log_z == pytest.approx(-50 * length + math.log(length), abs=1e-6)
    assert marginals.diagonal() == pytest.approx(np.full(length, 1 / length))
    assert marginals.diagonal(-1) == pytest.approx(np.arange(1, length) / length)


def test_a_signal_is_heeded_inside_a_long_recursion():
    def interrupt(*_):
        raise KeyboardInterrupt

    forest, before = Eisner(1500), signal.signal(signal.SIGVTALRM, interrupt)
    scores = np.zeros(forest.parts)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(KeyboardInterrupt) as caught:
            forest.inside(scores, True)
    finally:
        signal.signal(signal.SIGVTALRM, before)
    assert any("Forest.inside" in each.name for each in traceback.extract_tb(caught.tb))
