from itertools import product

import numpy as np
import pytest
from structured.enumeration import free_space, random_space

from searncli.structured.objectives import objective
from searncli.structured.training import loss_and_gradients

# The lecture's definitions, from each structure's score and cost.
RIVALS = {
    "perceptron": lambda scores, costs: scores.max(),
    "hinge": lambda scores, costs: (scores + costs).max(),
    "log": lambda scores, costs: np.log(np.exp(scores).sum()),
    "mert": lambda scores, costs: np.log(np.exp(scores).sum()),
    "softmax-margin": lambda scores, costs: np.log(np.exp(scores + costs).sum()),
}
pytestmark = pytest.mark.parametrize(
    ("name", "cost", "kind"), list(product(RIVALS, ["hamming", "zero-one"], ["chain", "tree"]))
)


def cases(kind):
    """The truth is any structure, or the best by a little, or the best by much."""
    for seed in range(12):
        space, chance = random_space(kind, seed), np.random.default_rng(seed)
        scores = chance.normal(0, 1, space.forest.parts)
        best = (space.counts @ scores).argmax()
        yield space, scores, chance.integers(len(space.counts))
        yield space, scores / 10, best
        yield space, scores * 10, best


def rivals_of(kind, space):
    """A tree is also set against all free choices of heads."""
    return [space, free_space(space.choices.shape[1])] if kind == "tree" else [space]


def evaluate(name, cost, spaces, scores, truth):
    space, forests = spaces[0], [each.forest for each in spaces]
    cuts = np.cumsum([rows * columns for rows, columns in space.shapes])[:-1]
    blocks = list(map(np.reshape, np.split(scores, cuts), space.shapes))
    loss, gradients = loss_and_gradients(objective(name, cost), forests, blocks, space.parts(truth))
    assert [each.shape for each in gradients] == space.shapes
    return loss, np.concatenate(gradients, axis=None)


def test_a_loss_is_its_definition(name, cost, kind):
    for space, scores, truth in cases(kind):
        spaces, expected = rivals_of(kind, space), 0
        for rivals in spaces:
            wrong = rivals.choices != space.choices[truth]
            costs = wrong.sum(axis=1) if cost == "hamming" else wrong.any(axis=1)
            expected += RIVALS[name](rivals.counts @ scores, costs) - space.counts[truth] @ scores
        assert evaluate(name, cost, spaces, scores, truth)[0] == pytest.approx(expected, abs=1e-9)


def test_a_gradient_is_the_slope_of_its_loss(name, cost, kind):
    chance, step = np.random.default_rng(0), 1e-6
    for space, scores, truth in cases(kind):
        spaces = rivals_of(kind, space)
        _, gradient = evaluate(name, cost, spaces, scores, truth)
        for direction in chance.normal(size=(3, len(scores))):
            above, below = (
                evaluate(name, cost, spaces, scores + each * direction, truth)[0] for each in (step, -step)
            )
            assert gradient @ direction == pytest.approx((above - below) / (2 * step), abs=1e-5)
