import numpy as np
import pytest

from searncli.runtime.ranking import best_of_groups, best_of_runs


def test_the_best_of_a_run_is_its_first_maximum():
    random = np.random.default_rng(0)
    offsets = np.append(0, np.cumsum(random.integers(1, 6, 200)))
    scores = random.choice([-np.inf, 0.0, 1.0, 2.0], offsets[-1])
    expected = offsets[:-1] + [run.argmax() for run in np.split(scores, offsets[1:-1])]
    assert best_of_runs(scores, offsets).tolist() == expected.tolist()


@pytest.mark.parametrize("count", [1, 3, 500])
@pytest.mark.parametrize("size", [0, 300])
def test_the_best_of_a_group_are_the_head_of_a_stable_sort(count, size):
    random = np.random.default_rng(0)
    scores, groups = random.choice([-np.inf, 0.0, 1.0, 2.0], size), 2 * random.integers(20, size=size)
    order = np.argsort(-scores, kind="stable")
    expected = [place for group in range(40) for place in order[groups[order] == group][:count]]
    assert best_of_groups(scores, groups, count).tolist() == expected
