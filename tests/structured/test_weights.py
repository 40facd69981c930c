import numpy as np
import pytest

from searncli.features.dense import DenseFeatures
from searncli.features.templates import Atom
from searncli.structured.weights import Weights


def test_steps_follow_adagrad_and_the_penalties_and_their_mean_is_kept():
    chance, rate, l1, l2 = np.random.default_rng(0), 0.3, 0.2, 0.5
    weights = Weights(np.arange(5, dtype=np.uint64), 2, rate)
    values, squares, trail = np.zeros((5, 2)), np.ones((5, 2)), []
    for time in range(12):
        if time == 6:
            weights.regularise(l1, l2, time)
            rates = rate / np.sqrt(squares)
            values = np.sign(values) * np.maximum(abs(values) - rates * l1, 0) / (1 + rates * l2)
        features = chance.choice(5, 2, replace=False)
        ids, gradient = np.array([[*features, -1]], np.int32), chance.choice([-1, -0.2, 0.5], (1, 2))
        assert weights.scores(ids)[0] == pytest.approx(values[features].sum(axis=0), abs=1e-5)
        weights.descend(ids, gradient, time)
        squares[features] += gradient**2
        values[features] -= rate * gradient / np.sqrt(squares[features])
        trail.append(values.copy())
    assert weights.averaged(12) == pytest.approx(np.mean(trail, axis=0), abs=1e-5)


def test_dense_features_follow_adagrad_and_their_mean_is_kept():
    random, rate = np.random.default_rng(0), 0.3
    weights, no_ids = (
        Weights(np.zeros(0, np.uint64), 2, rate, DenseFeatures([Atom("w", 0, "vector")], {"vector": 3})),
        np.full((4, 1), -1, np.int32),
    )
    values, squares, trail = np.zeros((3, 2)), np.ones((3, 2)), []
    for time in range(6):
        dense_values, gradient = random.normal(size=(4, 3)).astype(np.float32), random.normal(size=(4, 2))
        assert weights.scores(no_ids, dense_values) == pytest.approx(dense_values @ values, abs=1e-5)
        weights.descend(no_ids, gradient, time, dense_values)
        slopes = dense_values.T @ gradient
        squares += slopes**2
        values -= rate * slopes / np.sqrt(squares)
        trail.append(values.copy())
    assert weights.averaged(6) == pytest.approx(np.mean(trail, axis=0), abs=1e-5)
