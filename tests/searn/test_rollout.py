from dataclasses import dataclass, field

import numpy as np
import pytest
from toys import Always, every_truth, task_of, unmerged_layers

from searncli.runtime.random import seeds_of, uniform
from searncli.search.checkable import numbered_words
from searncli.search.oracle import regrets_of
from searncli.search.policy import OptimalPolicy
from searncli.searn.rollout import POLICY_SHARES, RollOut


@dataclass
class Guessing:
    rows_seen: list = field(default_factory=list)

    def scores(self, state, actions, seeds):
        self.rows_seen.append(len(actions.rows))
        return uniform(seeds[actions.owner], actions.moves)


class Copying:
    def scores(self, state, actions, seeds):
        return (actions.moves == state.last_label(actions.rows)[actions.owner]).astype(float)


def first_costs(policy, share=1.0, samples=1, sentences=400):
    """[sentence, move]; the costs of A and B for the first word, where the truth is A A A A A."""
    task = task_of("pos", numbered_words({"upos": [["A", "B"]]}), {"loss": "hamming"})
    truth, rows = numbered_words({"upos": [["A"] * 5] * sentences}), np.arange(sentences)
    state, roll_out = task.start(truth), RollOut(task.oracle(truth), policy, share, samples)
    return roll_out.costs(state, state.legal(0, rows), seeds_of(0, rows)).reshape(-1, 2)


@pytest.mark.parametrize(
    ("name", "settings"), [("pos", {}), ("chunk", {"space": "word"}), ("chunk", {"space": "chunk"})]
)
def test_rolling_out_the_optimal_policy_gives_the_closed_form(name, settings):
    task, truth = every_truth(name, 3, settings)
    oracle = task.oracle(truth)
    roll_out = RollOut(oracle, OptimalPolicy(oracle, random_ties=True), 1.0, 2)
    for state, every in unmerged_layers(task.start(truth)):
        for actions in every:
            rolled = regrets_of(roll_out.costs(state, actions, seeds_of(0, actions.rows)), actions)
            np.testing.assert_allclose(rolled, regrets_of(oracle.costs(state, actions), actions), atol=1e-9)


def test_a_move_costs_the_loss_that_the_policy_ends_with():
    assert first_costs(Always(1), sentences=1).tolist() == [[4, 5]]
    assert first_costs(Copying(), sentences=1).tolist() == [[0, 5]]


@pytest.mark.parametrize("samples", [1, 3])
def test_all_moves_of_a_state_get_the_same_draws(samples):
    costs = first_costs(Guessing(), samples=samples)
    assert costs[:, 0].std() > 0.3
    assert costs[:, 1] - costs[:, 0] == pytest.approx(1)


@pytest.mark.parametrize("samples", [1, 4, 16])
def test_a_cost_is_the_mean_of_so_many_independent_samples(samples):
    policy = Guessing()
    costs = first_costs(policy, samples=samples)[:, 0]
    assert sum(policy.rows_seen) == 400 * 2 * 4 * samples  # sentences, moves, later words
    # Four fair coins have mean 2 and variance 1.
    assert costs.mean() == pytest.approx(2, abs=0.15)
    assert costs.var() == pytest.approx(1 / samples, rel=0.2)


@pytest.mark.parametrize(("rollout", "share"), [("optimal", 0), ("mixture", 0.5), ("policy", 1)])
def test_each_state_is_costed_wholly_by_the_policy_or_wholly_by_the_oracle(rollout, share):
    costs = first_costs(Always(1), POLICY_SHARES[rollout])
    by_policy = (costs == [4, 5]).all(axis=1)
    assert (costs[~by_policy] == [0, 1]).all()
    assert by_policy.mean() == pytest.approx(share, abs=0.06)


def test_costs_do_not_depend_on_the_size_of_a_batch(monkeypatch):
    whole = first_costs(Guessing(), share=0.5, sentences=30)
    monkeypatch.setattr("searncli.searn.rollout._CELLS_AT_ONCE", 25)
    assert first_costs(Guessing(), share=0.5, sentences=30).tolist() == whole.tolist()
