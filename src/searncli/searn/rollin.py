"""Follow a policy over training sentences, and make a cost-sensitive example at each step."""

from dataclasses import dataclass, replace

import numpy as np

from searncli.features.rows import Rows
from searncli.learners.examples import Examples
from searncli.runtime.arrays import Floats, Hashes, Ints
from searncli.runtime.random import uniform
from searncli.runtime.ranking import best_of_groups, best_of_runs
from searncli.search.oracle import regrets_of
from searncli.search.policy import OptimalPolicy, run
from searncli.search.problem import Problem
from searncli.search.state import LegalActions, State
from searncli.searn.mixture import Mixture
from searncli.searn.rollout import POLICY_SHARES, RollOut
from searncli.searn.settings import SearnSettings


@dataclass(frozen=True)
class Paths:
    examples: list[Examples]  # [decision]
    longest: int  # the moves of the longest trajectory


def roll_in(problem: Problem, numbers: Ints, mixture: Mixture, settings: SearnSettings) -> Paths:
    """`numbers[sentence]` is what a sentence is called in the examples."""
    task = problem.task
    oracle = task.oracle(problem.corpus)
    own_start = task.starting_policy() if settings.start == "task" else None
    if settings.start == "report":
        own_start = OptimalPolicy(task.paper_oracle(problem.corpus), settings.ties == "random")
    policy = mixture.policy(problem, own_start or OptimalPolicy(oracle, settings.ties == "random"))
    # While the policy is the optimal one, rolling it out would only find the closed form again.
    policy_share = POLICY_SHARES[settings.rollout] if mixture.members or own_start else 0.0
    roll_out = RollOut(oracle, policy, policy_share, settings.samples)
    found = [[_no_examples(problem, decision)] for decision in range(len(task.decisions))]

    def make_examples(state: State, actions: LegalActions, scores: Floats, seeds: Hashes) -> None:
        classes = found[actions.decision][0].classes
        if classes is None and settings.candidates:
            # The optimal policy ties all the moves that it does not make; a random few must stand for them.
            noise = 1e-6 * uniform(seeds[actions.owner], "shortlist", actions.moves)
            shortlist = np.sort(best_of_groups(scores + noise, actions.owner, settings.candidates))
            actions, scores = actions.keep(shortlist), scores[shortlist]
        regrets = regrets_of(roll_out.costs(state, actions, seeds), actions)
        if settings.ties != "policy":
            random = settings.ties == "random"
            scores = uniform(seeds[actions.owner], "tie", actions.moves) if random else np.zeros_like(scores)
        target = best_of_runs(np.where(regrets == 0, scores, -np.inf), actions.offsets) - actions.offsets[:-1]
        # Where all moves cost the same there is nothing to learn.
        states = np.flatnonzero(np.maximum.reduceat(regrets, actions.offsets[:-1]))
        if len(states):
            actions, moves = actions.take(states)
            sentence, rows = numbers[state.sentence[actions.rows]], problem.rows(state, actions)
            found[actions.decision].append(
                Examples(
                    classes,
                    sentence,
                    rows,
                    actions.offsets,
                    actions.moves.astype(np.int32),
                    regrets[moves].astype(np.float32),
                    target[states],
                    np.ones_like(states),
                )
            )

    longest = run(problem.start(), policy, problem.seeds, make_examples)
    return Paths([Examples.concatenate(parts).by_sentence() for parts in found], longest)


def calibrated(mixture: Mixture, dev: Problem, settings: SearnSettings) -> Mixture:
    """With each classifier scaled to give true chances on held-out states, as a beam needs."""
    held_out = roll_in(
        dev, np.arange(len(dev.corpus)), mixture, replace(settings, rollout="optimal")
    ).examples
    members = [
        [
            classifier.calibrated(extractor.plan, examples)
            for classifier, extractor, examples in zip(member, dev.extractors, held_out, strict=True)
        ]
        for member in mixture.members
    ]
    return replace(mixture, members=members)


def _no_examples(problem: Problem, decision: int) -> Examples:
    kind, none = problem.task.decisions[decision], np.zeros(0, np.int64)
    extractor = problem.extractors[decision]
    atoms = np.zeros((0, extractor.atoms), np.int32)
    rows = Rows(atoms, np.zeros((0, len(kind.dense_names) + len(extractor.dense_features.names)), np.float32))
    classes = None if kind.classes is None else len(kind.classes)
    return Examples(
        classes, none, rows, np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32), none, none
    )
