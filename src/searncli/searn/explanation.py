"""The choices that a mixture makes as it decodes."""

from collections.abc import Iterator

import numpy as np

from searncli.runtime.arrays import Floats, Hashes, Ints
from searncli.runtime.ranking import best_of_runs
from searncli.search.explanation import ScoredDecision, ScoreTerm
from searncli.search.policy import run
from searncli.search.problem import Problem
from searncli.search.protocols import move_name
from searncli.search.state import LegalActions, State, along
from searncli.searn.mixture import Mixture


def scored_decisions(mixture: Mixture, problem: Problem, beam: int) -> list[ScoredDecision]:
    """Decode the sentences, and return each choice on the way to their outputs."""
    if mixture.is_greedy(beam):
        return _greedy(mixture, problem)
    best = mixture.best_paths(problem, mixture.beam_scorer(problem), beam)
    return _along(mixture, problem, best.offsets, best.steps)


def _greedy(mixture: Mixture, problem: Problem) -> list[ScoredDecision]:
    """Return the choices of greedy search, where one member makes each move."""
    found: list[ScoredDecision] = []

    def note(state: State, actions: LegalActions, scores: Floats, seeds: Hashes) -> None:
        shares = np.eye(len(mixture.members))[mixture.drawn(seeds)]
        made = best_of_runs(scores, actions.offsets)
        found.extend(_describe(mixture, problem, state, actions, scores, made, shares))

    run(problem.start(), mixture.policy(problem), problem.seeds, note)
    return found


def _along(mixture: Mixture, problem: Problem, offsets: Ints, steps: Ints) -> list[ScoredDecision]:
    """Return the choices along a beam's paths. A beam asks all members, so a score is their mean."""
    found: list[ScoredDecision] = []
    state, policies = problem.start(), [Mixture([each], [1], 0).policy(problem) for each in mixture.members]
    for step in along(offsets, steps):
        actions = state.legal(step.decision, step.rows)
        made = np.flatnonzero(actions.moves == step.moves[actions.owner])
        each = [policy.scores(state, actions, problem.seeds[actions.rows]) for policy in policies]
        shares = np.tile(mixture.shares, (len(step.rows), 1))
        found += _describe(mixture, problem, state, actions, np.dot(mixture.shares, each), made, shares)
        state.step(step.decision, step.rows, step.moves)
    return found


def _describe(
    mixture: Mixture,
    problem: Problem,
    state: State,
    actions: LegalActions,
    scores: Floats,  # [move]
    made: Ints,  # [state]; an index into the moves
    shares: Floats,  # [state, member]
) -> Iterator[ScoredDecision]:
    task, number = problem.task, actions.decision
    decision, context, rows = task.decisions[number], state.context(actions), problem.rows(state, actions)
    by_class = decision.classes is not None
    named = list(task.schema.places)[:3] if decision.focus is None else decision.focus
    focus = [place for place in named if task.schema.places.get(place) == 1]
    slots, plan = context.tabulated(task.schema, focus), problem.extractors[number].fitted(context).plan
    scales = np.array([member[number].scale for member in mixture.members])

    def describe(own: int) -> ScoredDecision:
        first, end = actions.offsets[own : own + 2].tolist()
        moves: list[int] = actions.moves[first:end].tolist()

        def terms(move: int) -> list[ScoreTerm]:
            row, column = (own, moves[move]) if by_class else (first + move, 0)
            members = zip(mixture.members, shares[own].tolist(), strict=True)
            return [
                ScoreTerm(number, member[number], rows, row, column, share, plan=plan)
                for member, share in members
                if share
            ]

        return ScoredDecision(
            int(state.sentence[actions.rows[own]]),
            decision.name,
            {
                place: int(slots[own if by_class else made[own], task.schema.slots[place][0]])
                for place in focus
            },
            scores[first:end],
            int(made[own]) - first,
            lambda move: move_name(task, number, moves[move]),
            terms,
            float(shares[own] @ scales),
            decision.is_written(moves[made[own] - first]),
            state.fact_values(int(actions.rows[own])),
        )

    return map(describe, range(len(actions.rows)))
