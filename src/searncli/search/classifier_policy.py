"""The policy of learned classifiers, and greedy search by the compiled loop wherever that can run."""

from collections.abc import Sequence

import numpy as np

from searncli.learners.learner import Classifier
from searncli.learners.scorer import scores_of_moves
from searncli.runtime.arrays import Floats, Hashes
from searncli.search import greedy
from searncli.search.compiled_state import CompiledState
from searncli.search.policy import Policy, RandomMember, run
from searncli.search.problem import Problem
from searncli.search.state import LegalActions, State


class ClassifierPolicy:
    """The policy that scores the moves of each decision by that decision's classifier."""

    def __init__(self, problem: Problem, classifiers: Sequence[Classifier]) -> None:
        self._problem, self._classifiers = problem, classifiers
        pairs = zip(classifiers, problem.extractors, strict=True)
        self.scorers = [classifier.scorer(extractor, problem.tokens) for classifier, extractor in pairs]

    def scores(self, state: State, actions: LegalActions, seeds: Hashes) -> Floats:
        problem, decision = self._problem, actions.decision
        context, scorer = problem.context(state, actions), self.scorers[decision]
        extractor = problem.extractors[decision].fitted(context)
        if extractor is not problem.extractors[decision]:
            scorer = self._classifiers[decision].scorer(extractor, problem.tokens)
        totals = scorer.totals(extractor.views(context, problem.tokens))
        return scores_of_moves(totals, actions.offsets, actions.moves)


def finish(state: State, policy: Policy, seeds: Hashes) -> None:
    """Finish every row in place, as `run` does.

    A compiled space under classifiers alone runs in one call, a state at a time. An oracle, or a space that
    is written in Python, is stepped from here a batch at a time.
    """
    mixed = policy if isinstance(policy, RandomMember) else RandomMember([policy], np.zeros(0))
    scorers = [member.scorers for member in mixed.members if isinstance(member, ClassifierPolicy)]
    if isinstance(state, CompiledState) and len(scorers) == len(mixed.members):
        greedy.finish(state, scorers, mixed.thresholds, seeds)
    else:
        run(state, policy, seeds)
