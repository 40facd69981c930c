"""Steps 2a and 2b of SEARN: follow a policy over training sentences, and make an example at each step."""

from dataclasses import dataclass, replace

import numpy as np

from searncli.features.rows import Rows
from searncli.learners.examples import Examples
from searncli.runtime.arrays import Floats, Hashes, Ints
from searncli.runtime.random import derive, uniform
from searncli.runtime.ranking import best_of_groups, best_of_runs
from searncli.search.oracle import regrets_of
from searncli.search.policy import OptimalPolicy, Policy, run
from searncli.search.predictor import dense_width
from searncli.search.problem import Problem
from searncli.search.protocols import HasStartingPolicy, paper_oracle
from searncli.search.state import LegalActions, State
from searncli.searn.mixture import Mixture
from searncli.searn.rollout import POLICY_SHARES, RollOut
from searncli.searn.settings import SearnSettings


@dataclass(frozen=True)
class Paths:
    """The paths that a policy takes over some sentences.

    The policy and the sentences' seeds fix them, so no state is stored: `make_examples` walks them, in
    whichever process it runs.
    """

    problem: Problem
    numbers: Ints  # [sentence]; its number in the whole training set
    policy: Mixture

    @classmethod
    def of_iteration(cls, problem: Problem, numbers: Ints, policy: Mixture, iteration: int) -> "Paths":
        """Return the paths under this iteration's own random draws."""
        return cls(replace(problem, seeds=derive(problem.seeds, "iteration", iteration)), numbers, policy)


@dataclass(frozen=True)
class PathExamples:
    """The cost-sensitive examples that were made along some paths."""

    examples: list[Examples]  # [decision]
    longest: int  # the number of moves in the longest path


def make_examples(paths: Paths, settings: SearnSettings) -> PathExamples:
    """Walk the paths, and at each state record its features and the regret of each legal move."""
    problem, random_ties = paths.problem, settings.ties == "random"
    oracle = problem.task.oracle(problem.corpus).teacher()
    other_start = _other_starting_policy(problem, settings)
    policy = paths.policy.policy(problem, other_start or OptimalPolicy(oracle, random_ties))
    # While the policy is the optimal one, rolling it out would only find the oracle's costs again.
    policy_share = POLICY_SHARES[settings.rollout] if paths.policy.members or other_start else 0.0
    roll_out = RollOut(oracle, policy, policy_share, settings.samples)
    found = [[_no_examples(problem, decision)] for decision in range(len(problem.task.decisions))]

    def visit(state: State, actions: LegalActions, scores: Floats, seeds: Hashes) -> None:
        classes = found[actions.decision][0].classes
        if classes is None and settings.candidates:
            actions, scores = _best_candidates(actions, scores, seeds, settings.candidates)
        regrets = regrets_of(roll_out.costs(state, actions, seeds), actions)
        taught = _moves_to_teach(actions, regrets, scores, seeds, settings.ties)
        # Where all moves cost the same there is nothing to learn.
        states = np.flatnonzero(np.maximum.reduceat(regrets, actions.offsets[:-1]))
        if len(states):
            rows, width = problem.rows(state, actions), problem.extractors[actions.decision].atom_count
            if rows.atoms.shape[1] > width:
                # All examples have one width. A state that overflows it cannot be taught without its other
                # features, so it gives none.
                states = states[(rows.atoms[states, width:] < 0).all(axis=1)]
                rows = Rows(np.ascontiguousarray(rows.atoms[:, :width]), rows.dense_values, rows.encoded)
            actions, moves = actions.take(states)
            examples = Examples(
                classes=classes,
                sentence=paths.numbers[state.sentence[actions.rows]],
                rows=rows.take(moves if classes is None else states),
                offsets=actions.offsets,
                moves=actions.moves.astype(np.int32),
                regrets=regrets[moves].astype(np.float32),
                target=taught[states],
                visits=np.ones_like(states),
            )
            found[actions.decision].append(examples)

    longest = run(problem.start(), policy, problem.seeds, visit)
    return PathExamples([Examples.concatenate(parts).by_sentence() for parts in found], longest)


def _other_starting_policy(problem: Problem, settings: SearnSettings) -> Policy | None:
    """Return the policy that `searn.start` names, unless that is the optimal one."""
    task = problem.task
    if settings.start == "report":
        return OptimalPolicy(paper_oracle(task, problem.corpus), settings.ties == "random")
    if settings.start == "task" and isinstance(task, HasStartingPolicy):
        return task.starting_policy()
    return None


def _best_candidates(
    actions: LegalActions, scores: Floats, seeds: Hashes, count: int
) -> tuple[LegalActions, Floats]:
    """Keep the `count` candidates of each state that the policy scores highest."""
    # The optimal policy ties all the moves that it does not make, so a random few must stand for them.
    noise = 1e-6 * uniform(seeds[actions.owner], "shortlist", actions.moves)
    kept = np.sort(best_of_groups(scores + noise, actions.owner, count))
    return actions.keep(kept), scores[kept]


def _moves_to_teach(actions: LegalActions, regrets: Floats, scores: Floats, seeds: Hashes, ties: str) -> Ints:
    """Choose one of each state's cheapest moves, and return its index among that state's moves."""
    if ties == "random":
        scores = uniform(seeds[actions.owner], "tie", actions.moves)
    elif ties == "first":
        scores = np.zeros_like(scores)
    return best_of_runs(np.where(regrets == 0, scores, -np.inf), actions.offsets) - actions.offsets[:-1]


def _no_examples(problem: Problem, decision: int) -> Examples:
    """Return an empty set of examples with this decision's shapes."""
    kind, extractor = problem.task.decisions[decision], problem.extractors[decision]
    none = np.zeros(0, np.int64)
    rows = Rows(
        np.zeros((0, extractor.atom_count), np.int32), np.zeros((0, dense_width(kind, extractor)), np.float32)
    )
    classes = None if kind.classes is None else len(kind.classes)
    return Examples(
        classes, none, rows, np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32), none, none
    )
