from itertools import product
from math import comb, log

import numpy as np
import pytest
from grammar_toys import NONE, derivations, grammar_of

from searncli.structured.k_best import ranked

BRACKETINGS = [(1, 0, NONE), (1, 1, 1), (2, 1, NONE)]  # X → tag, X → X X, root → X


def problem(seed):
    """A random grammar's chart and scores, and its derivations with theirs."""
    chance = np.random.default_rng(seed)
    possible = [
        (parent, left, right)
        for parent, left, right in product(range(2, 5), range(4), range(NONE, 4))
        if right != NONE or left < parent
    ]
    while True:
        rules = [rule for rule in possible if chance.random() < 0.3]
        grammar = grammar_of(2, 2, rules, chance.integers(1, 9, len(rules)))
        allowed = chance.random((1 + seed % 5, 2)) < 0.7
        if every := derivations(grammar, allowed):
            chart, _ = grammar.chart(np.where(allowed, 0, -np.inf))
            scores = chance.normal(size=chart.parts)
            return chart, scores, {parts: scores[list(parts)].sum() for parts in every}


@pytest.mark.parametrize("seed", range(20))
def test_the_maximum_the_partition_function_and_the_marginals_are_those_of_enumeration(seed):
    chart, scores, every = problem(seed)
    score, parts = chart.best(scores)
    assert score == pytest.approx(max(every.values()))
    assert every[tuple(parts)] == pytest.approx(score)

    log_z, expected = np.logaddexp.reduce(list(every.values())), np.zeros(chart.parts)
    for parts, score in every.items():
        np.add.at(expected, list(parts), np.exp(score - log_z))
    found, marginals = chart.marginals(scores)
    assert found == pytest.approx(log_z)
    assert marginals == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(20))
def test_the_k_best_are_the_enumeration_in_order(seed):
    chart, scores, every = problem(seed)
    found = [(tuple(parts), score) for score, parts in ranked(chart, scores)]
    assert [score for _, score in found] == pytest.approx(sorted(every.values(), reverse=True))
    assert dict(found) == pytest.approx(every)


@pytest.mark.parametrize("length", [1, 2, 3, 7, 63, 64, 65, 130])  # splits are found 64 at a time
def test_the_number_of_binary_trees_is_the_catalan_number(length):
    chart, _ = grammar_of(1, 1, BRACKETINGS, [1, 1, 1]).chart(np.zeros((length, 1)))
    catalan = comb(2 * length - 2, length - 1) // length
    assert chart.inside(np.zeros(chart.parts), True)[-1] == pytest.approx(log(catalan), abs=1e-9)


def test_a_rules_probability_is_its_share_of_its_parents_count():
    chart, scores = grammar_of(1, 1, BRACKETINGS, [3, 1, 5]).chart(np.zeros((3, 1)))
    assert chart.best(scores)[0] == pytest.approx(log((3 / 4) ** 3 * (1 / 4) ** 2))


def test_a_sentence_outside_the_grammar_has_no_tree():
    chart, scores = grammar_of(1, 0, [(1, 0, 0)], [1]).chart(np.zeros((3, 1)))
    assert not chart.parses
    assert chart.best(scores)[0] == -np.inf
