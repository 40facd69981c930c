"""Learn from a shard where it lies, so that no machine ever holds all the examples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from searncli.data.splits import shards_of
from searncli.learners.examples import Examples
from searncli.learners.linear.reductions import Fitting, fit_near
from searncli.runtime.arrays import Ints
from searncli.runtime.random import derive
from searncli.search.problem import Problem
from searncli.searn.mixture import Learned, Mixture
from searncli.searn.rollin import roll_in
from searncli.searn.settings import SearnSettings

RUN_TOKENS = 40_000  # that are rolled in together


@dataclass(frozen=True)
class Fitted:
    learned: Learned
    examples: int
    longest: int  # the moves of the longest trajectory


def in_iteration(problem: Problem, iteration: int) -> Problem:
    return replace(problem, seeds=derive(problem.seeds, "iteration", iteration))


def fit_shard(
    problem: Problem,
    numbers: Ints,
    policies: Sequence[Mixture],
    settings: SearnSettings,
    fittings: Sequence[Fitting],
) -> Fitted:
    """`policies[iteration]` rolls the shard in.

    Earlier iterations' examples are made again, not kept, so a worker that dies takes nothing with it.
    """
    examples: list[list[Examples]] = [[] for _ in fittings]  # [decision][run]
    longest = 0
    for run in shards_of(np.arange(len(numbers)), problem.corpus.lengths, RUN_TOKENS):
        own: list[Examples] = []
        for iteration, policy in list(enumerate(policies, 1))[0 if settings.aggregate else -1 :]:
            paths = roll_in(in_iteration(problem.take(run), iteration), numbers[run], policy, settings)
            own = list(map(Examples.updated, own, paths.examples)) if own else paths.examples
        longest = max(longest, paths.longest)
        for found, each in zip(examples, own, strict=True):
            found.append(each)
    count = sum(len(each) for found in examples for each in found)
    return Fitted(list(map(fit_near, examples, fittings)), count, longest)
