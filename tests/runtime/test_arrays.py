import numpy as np
import pytest

from searncli.runtime.arrays import above_least, log_softmax, owners, ranges, run_sums, select_runs

OFFSETS = np.array([0, 2, 2, 5])


def test_an_empty_run_owns_nothing_and_sums_to_zero():
    assert owners(OFFSETS).tolist() == [0, 0, 2, 2, 2]
    assert run_sums(np.array([1, 2, 3, 4, 5]), OFFSETS).tolist() == [3, 0, 12]
    assert ranges(np.array([7, 1, 4]), np.diff(OFFSETS)).tolist() == [7, 8, 4, 5, 6]


def test_runs_may_be_selected_in_any_order_and_twice():
    offsets, places = select_runs(OFFSETS, np.array([2, 1, 0, 0]))
    assert (offsets.tolist(), places.tolist()) == ([0, 3, 3, 5, 7], [2, 3, 4, 0, 1, 0, 1])


def test_each_run_is_normalised_alone_and_without_overflow():
    scores, offsets = np.array([1000, 1000 + np.log(3), -5000]), np.array([0, 2, 3])
    assert above_least(scores, offsets) == pytest.approx([0, np.log(3), 0])
    assert np.exp(log_softmax(scores, offsets)) == pytest.approx([1 / 4, 3 / 4, 1])
