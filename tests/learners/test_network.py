"""The network learns what no linear classifier can, and learns it from the costs."""

import numpy as np
import pytest

from searncli import SearnError
from searncli.features.index import KeyPlan
from searncli.features.rows import Rows
from searncli.learners.examples import Examples
from searncli.learners.learner import FitRequest
from searncli.learners.network import training
from searncli.learners.settings import NetworkSettings
from searncli.runtime.arrays import log_softmax

PLAN = KeyPlan.of([[[0]], [[1]]], [3, 3])  # a template for each of two atoms
SETTINGS = NetworkSettings(hidden=32, epochs=4, rate=0.01, dropout=0)


def examples(atoms, regrets):
    regrets, count = np.array(regrets, np.float32), len(atoms)
    classes = regrets.shape[1]
    rows = Rows(np.array(atoms, np.int32), np.zeros((count, 0), np.float32))
    offsets, moves = classes * np.arange(count + 1), np.tile(np.arange(classes, dtype=np.int32), count)
    return Examples(
        classes,
        np.arange(count),
        rows,
        offsets,
        moves,
        regrets.ravel(),
        regrets.argmin(1),
        np.ones(count, int),
    )


def fitted(train, held_out=None, settings=SETTINGS, seed=0):
    return training.fit([train], FitRequest(PLAN, 1, seed, held_out=held_out), settings)


def exclusive_or(flipped=False):
    atoms = [[1, 1], [1, 2], [2, 1], [2, 2]] * 100
    return examples(atoms, [[0, 1] if (a == b) != flipped else [1, 0] for a, b in atoms])


def test_it_learns_exclusive_or():
    data = exclusive_or()
    assert fitted(data).row_totals(PLAN, data.rows).argmax(axis=1).tolist() == data.target.tolist()


def test_it_prefers_the_move_with_the_least_expected_regret_to_the_one_that_is_most_often_cheapest():
    """Move 0 is cheapest in 70% of the states, but its expected regret is 2.7 against 0.7."""
    data = examples([[1, 1]] * 600, ([[0, 1]] * 7 + [[9, 0]] * 3) * 60)
    classifier = fitted(data)
    odds = classifier.scale * classifier.row_totals(PLAN, data.rows)[0]
    assert odds[1] - odds[0] == pytest.approx(np.log(2.7 / 0.7), abs=0.3)


def test_the_seed_decides_the_weights():
    first, again, other = (fitted(exclusive_or(), seed=seed).output for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_it_keeps_the_epoch_that_is_best_on_dev():
    """Against a dev set with the opposite answers, that is the first, when it is least sure."""
    data = exclusive_or()
    kept, last = (fitted(data, dev).row_totals(PLAN, data.rows) for dev in (exclusive_or(True), data))
    assert np.ptp(kept, axis=1).mean() < np.ptp(last, axis=1).mean()


def test_calibration_gives_the_share_that_is_right_on_dev():
    dev = examples([[1, 1]] * 1000, [[0, 1]] * 800 + [[1, 0]] * 200)
    classifier = fitted(exclusive_or()).calibrated(PLAN, dev)
    odds = classifier.scale * classifier.row_totals(PLAN, dev.rows)[0].astype(float)
    assert np.exp(log_softmax(odds, np.array([0, 2])))[0] == pytest.approx(0.8, abs=0.05)


def test_weights_that_blow_up_give_a_message():
    with pytest.raises(SearnError, match=r"lower network\.rate"):
        fitted(exclusive_or(), settings=NetworkSettings(hidden=8, epochs=1, rate=1e9))
