"""The chance that each word's part of an output is right, from the chances of the moves that lead to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from searncli.data.corpus import Column
from searncli.runtime.arrays import Floats, Hashes, Ints, log_softmax
from searncli.runtime.ranking import best_of_runs
from searncli.search.beam import MoveScorer
from searncli.search.oracle import Oracle, regrets_of
from searncli.search.policy import run
from searncli.search.problem import Problem
from searncli.search.state import LegalActions, State


@runtime_checkable
class AboutWords(Protocol):
    """A state whose moves each decide something of particular words."""

    def subjects(self, decision: int, rows: Ints, moves: Ints) -> tuple[Ints, Ints]:
        """What these moves are about, before they are made: pairs of an index into `rows` and a word."""


def word_probabilities(problem: Problem, score: MoveScorer, output: Mapping[str, Column]) -> Floats:
    """[token]. The output is followed as if it were the truth, whatever search found it.

    Several moves may lead to it, so a decision's chance is the sum of theirs. `score` gives log-chances.
    """
    state, corpus = problem.start(), problem.corpus
    follower = _Follower(
        problem.task.partial_oracle(corpus.with_columns(output)), score, np.ones(corpus.tokens)
    )
    run(state, follower, problem.seeds)
    return follower.probabilities


@dataclass(frozen=True)
class _Follower:
    oracle: Oracle[State]
    score: MoveScorer
    probabilities: Floats  # [token]; the product over the decisions so far

    def scores(self, state: State, actions: LegalActions, seeds: Hashes) -> Floats:
        assert isinstance(state, AboutWords)
        leads_there = regrets_of(self.oracle.costs(state, actions), actions) == 0
        probabilities = np.exp(log_softmax(self.score(state, actions), actions.offsets))
        scores = np.where(leads_there, probabilities, -1.0)
        moves = actions.moves[best_of_runs(scores, actions.offsets)]
        owner, word = state.subjects(actions.decision, actions.rows, moves)
        totals = np.add.reduceat(probabilities * leads_there, actions.offsets[:-1])
        self.probabilities[state.cells[actions.rows[owner]] + word] *= totals[owner]
        return scores
