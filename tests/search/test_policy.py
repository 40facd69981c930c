import numpy as np
import pytest
from toys import Always, task_of

from searncli.runtime.random import seeds_of
from searncli.search.checkable import numbered_words
from searncli.search.policy import OptimalPolicy, run


def test_a_run_visits_each_word_once_and_returns_the_longest_trajectory():
    truth = numbered_words({"upos": [["A", "B", "A"], [], ["B"]]})
    state, visited = task_of("pos", truth).start(truth), []

    def visit(state, actions, scores, seeds):
        visited.extend((row, state.position[row]) for row in actions.rows)

    assert run(state, Always(1), seeds_of(0, np.arange(3)), visit) == 3
    assert sorted(visited) == [(0, 0), (0, 1), (0, 2), (2, 0)]
    assert state.label.tolist() == [1] * 4


@pytest.mark.parametrize(("random_ties", "shares"), [(False, [1, 0, 0]), (True, [1 / 3] * 3)])
def test_ties_go_to_the_first_move_or_evenly_to_all(random_ties, shares):
    truth = numbered_words({"upos": [["A", "B", "C"]] * 3000})
    task, rows = task_of("pos", truth, {"loss": "zero-one"}), np.arange(3000)
    state = task.start(truth)
    state.step(0, rows, np.ones_like(rows))  # now the sentence is wrong, whatever follows
    run(state, OptimalPolicy(task.oracle(truth), random_ties), seeds_of(0, rows))
    assert np.bincount(state.label[1::3], minlength=3) / 3000 == pytest.approx(shares, abs=0.03)
