"""The programs, on random scores, against enumeration."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice, product

import numpy as np
import pytest
from highspy import Highs, HighsStatus
from structured.enumeration import all_trees, crosses, projective_space, random_chain

from searncli.data.dependencies import ROOT
from searncli.structured.ilp.chains import best_labellings, labellings
from searncli.structured.ilp.program import Deadline
from searncli.structured.ilp.relations import best_relations
from searncli.structured.ilp.rules import Rules
from searncli.structured.ilp.trees import best_trees, trees
from searncli.structured.ilp.trellis import Trellis
from searncli.structured.k_best import ranked


class Solves(Deadline):
    """Runs out after so many calls of the solver, on any machine."""

    def __init__(self, allowed):
        super().__init__()
        self._left = count(allowed, -1)

    def left(self):
        return 60.0 * next(self._left)


def keeps(rules, labels):
    labels = list(labels)
    return (
        all(labels.count(label) <= 1 for label in rules.at_most_once)
        and all(label in labels for label in rules.at_least_once)
        and all(first not in labels or second in labels for first, second in rules.requires)
    )


def ruled_chain(seed):
    """A trellis, rules, and the score of each labelling that keeps them."""
    (space, allowed), chance = random_chain(seed, shortest=2), np.random.default_rng(seed)
    scores, width = chance.normal(0, [1, 3, 10][seed % 3], space.forest.parts), allowed.shape[1]
    scores = scores if seed % 5 else scores.round()
    rules = Rules(
        np.flatnonzero(chance.random(width) < 0.4).tolist(),
        np.flatnonzero(chance.random(width) < 0.25).tolist(),
        [tuple(pair) for pair in chance.integers(width, size=(chance.integers(3), 2)).tolist()],
    )
    every = zip(map(tuple, space.choices.tolist()), space.counts @ scores, strict=True)
    kept = {labels: score for labels, score in every if keeps(rules, labels)}
    return Trellis.of(scores, space.choices.shape[1], allowed), rules, kept


def scored_trees(length, seed):
    """Scores [word, head], and the score of each tree. Words like to head each other, which makes cycles."""
    chance = np.random.default_rng(seed)
    scores = chance.normal(size=(length, length))
    scores = scores + (seed % 2) * scores.T
    return scores, {tuple(heads): scores[range(length), heads].sum() for heads in all_trees(length).tolist()}


def assert_best_of(expected, found, most):
    """`expected` has the score of each permitted structure."""
    best = pytest.approx(sorted(expected.values(), reverse=True)[:most], abs=1e-5)
    assert [score for score, _ in found] == best
    assert [expected[tuple(choices)] for _, choices in found] == best
    assert len({tuple(choices) for _, choices in found}) == len(found)


@pytest.mark.parametrize("seed", range(20))
def test_without_rules_the_program_agrees_with_viterbi(seed):
    """Decoding would not reach the solver here, so it is called directly."""
    space, allowed = random_chain(seed)
    scores = np.random.default_rng(seed).normal(size=space.forest.parts)
    trellis = Trellis.of(scores, space.choices.shape[1], allowed)
    found = islice(labellings(trellis, trellis.edges_within(np.inf)[0], Rules(), Deadline()), 4)
    for (score, labels), (best, parts) in zip(found, islice(ranked(space.forest, scores), 4), strict=True):
        assert score == pytest.approx(best)
        assert sorted(space.parts(space.choices.tolist().index(labels.tolist()))) == sorted(parts)


@pytest.mark.parametrize("most", [1, 4])
def test_under_rules_the_best_labellings_are_the_best_of_those_that_keep_them(most):
    unsatisfiable = changed = 0
    for trellis, rules, kept in map(ruled_chain, range(150)):
        assert_best_of(kept, best_labellings(trellis, rules, most, Deadline()), most)
        unsatisfiable += not kept
        changed += bool(kept) and tuple(trellis.best()) not in kept
    assert unsatisfiable > 5
    assert changed > 30


@pytest.mark.parametrize("solves", [0, 1])
def test_out_of_time_a_labelling_still_keeps_the_rules(solves):
    late = 0
    for trellis, rules, kept in map(ruled_chain, range(60)):
        found = best_labellings(trellis, rules, 2, deadline := Solves(solves))
        assert [kept[tuple(labels)] for _, labels in found] == pytest.approx([score for score, _ in found])
        if not deadline.missed:
            assert_best_of(kept, found, 2)
        late += deadline.missed and bool(found)
    assert late > 10


def test_a_long_chain_gives_each_limited_label_to_the_word_that_gains_most():
    """Every word would rather have label 1, and none label 2."""
    own = np.random.default_rng(0).uniform([0, 1, -3], [0, 2, -1], (1000, 3))
    trellis = Trellis(own, np.zeros((1, 4, 3)), np.ones((4, 3), bool))
    ((_, labels),) = best_labellings(trellis, Rules([1], [], [(1, 2)]), 1, Deadline())
    assert {label: word for word, label in enumerate(labels) if label} == {
        label: own[:, label].argmax() for label in (1, 2)
    }
    assert np.count_nonzero(labels) == 2


@pytest.mark.parametrize("length", [1, 2, 3])
def test_the_program_lists_as_many_trees_as_cayley_counts(length):
    scores, every = scored_trees(length, 1)
    assert len(every) == length ** (length - 1)
    assert_best_of(every, list(trees(scores, Deadline())), None)


@pytest.mark.parametrize("most", [1, 5])
def test_the_best_trees_are_the_best_of_all_trees(most):
    crossing = 0
    for length, seed in product(range(1, 7), range(8)):
        scores, every = scored_trees(length, seed)
        assert_best_of(every, found := best_trees(scores, most, Deadline()), most)
        crossing += crosses(found[0][1])
    assert crossing > 5


@pytest.mark.parametrize("seed", range(5))
def test_out_of_time_the_tree_is_the_best_projective_one(seed):
    (scores, every), deadline = scored_trees(5, seed), Solves(0)
    projective = {heads: every[heads] for heads in map(tuple, projective_space(5).choices.tolist())}
    assert_best_of(projective, best_trees(scores, 3, deadline), 1)
    assert deadline.missed


def test_the_best_relations_are_the_best_of_those_within_the_limits():
    unsatisfiable = 0
    for seed in range(40):
        chance = np.random.default_rng(seed)
        tree = chance.choice(all_trees(5))
        heads = np.where(tree == np.arange(5), ROOT, tree)
        scores, limits = (
            chance.normal(size=(5, 3)),
            [[[0]], [[0, 1], [1]], [[0, 1], [2]], [[0, 1, 2]]][seed % 4],
        )
        scores[range(5), chance.integers(3, size=5)] = -np.inf
        kept = {
            labels: total
            for labels in product(range(3), repeat=5)
            if (total := scores[range(5), labels].sum()) > -np.inf
            and all(
                sum(labels[word] in limited for word in range(5) if heads[word] == head) <= 1
                for head, limited in product(range(5), limits)
            )
        }
        found = best_relations(heads, scores, limits)
        assert (None if found is None else tuple(found)) == max(kept, key=kept.get, default=None)
        unsatisfiable += not kept
    assert 0 < unsatisfiable < 20


def solve_as_a_caller_would():
    highs = Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("threads", 2)
    highs.addVar(0, 1)
    assert highs.run() == HighsStatus.kOk


def solve_a_tree():
    assert next(trees(np.array([[0.0, 3.0], [2.0, 0.0]]), Deadline()))[1].tolist() == [1, 1]


@pytest.mark.parametrize("order", [1, -1], ids=["caller first", "caller last"])
def test_the_caller_may_run_highs_with_another_number_of_threads(order):
    with ThreadPoolExecutor(1) as fresh_thread:  # HiGHS remembers the number for each calling thread
        for solve in [solve_as_a_caller_would, solve_a_tree][::order]:
            fresh_thread.submit(solve).result()
