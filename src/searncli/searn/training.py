"""The training loop. The numbers in its comments are the steps in section 2 of *SEARN in Practice*."""

import time
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np

from searncli.data.corpus import Column
from searncli.data.splits import folds_of, shards_of
from searncli.learners.examples import Examples
from searncli.learners.linear.classifier import LinearClassifier
from searncli.learners.linear.liblinear import LiblinearSettings
from searncli.learners.linear.reductions import Fitting, fit_near
from searncli.runtime.allocator import release_freed_memory
from searncli.runtime.arrays import Ints
from searncli.runtime.errors import log
from searncli.runtime.workers import run_all
from searncli.search.checkpointer import Checkpointer, IterationResult
from searncli.search.predictor import check_members
from searncli.search.problem import Problem
from searncli.searn.mixture import Learned, Mixture
from searncli.searn.rollin import calibrated, roll_in
from searncli.searn.settings import SearnSettings
from searncli.searn.shards import RUN_TOKENS, Fitted, fit_shard, in_iteration

_DEV_TOKENS = 50_000  # times the beam, in one job
_TRIAL_BEAM, _SHARPNESSES = 8, (1.0, 3.0)
_BETAS = (1.0, 0.9, 0.7, 0.5, 0.3, 0.1)


@dataclass(frozen=True)
class Progress:
    """Where training stands after an iteration."""

    iteration: int
    policy: Mixture
    fold_policies: Sequence[Mixture]  # each fold's own, which never learns from it
    examples: list[list[Examples]]  # [run][decision]; those that the next iteration adds to
    kept: Mixture  # the policy to return so far, its iteration, and its dev score
    kept_iteration: int = 0
    kept_dev: float = 0.0
    # [iteration][shard]; in place of the examples of shards, the policies that made them
    history: list[Sequence[Mixture]] = field(default_factory=list)


@dataclass(frozen=True)
class Learner:
    train: Problem
    dev: Problem
    settings: SearnSettings
    liblinear: LiblinearSettings
    min_count: int
    seed: int
    executor: Executor

    def learn(self, checkpointer: Checkpointer) -> tuple[Mixture, int]:
        """The policy, and the iteration that it comes from."""
        settings, optimal = self.settings, Mixture()
        learn = self._learn_together if settings.shards == 1 else self._learn_apart
        # 1. Start from the optimal policy.
        now = checkpointer.recall(Progress, self._check) or Progress(
            0, optimal, [optimal] * self._folds, [], optimal
        )
        for iteration in range(now.iteration + 1, settings.iterations + 1):
            started = time.perf_counter()
            # 2a to 2c. Generate paths, make a cost-sensitive example at each step, and learn a classifier.
            fitted, fold_learned = learn(now, iteration)
            # 2d. Find β.
            beta, score = self._beta(now.policy, fitted.learned, fitted.longest)
            # 2e. Interpolate.
            policy = now.policy.interpolate(fitted.learned, beta)
            fold_policies = [
                old.interpolate(new, beta) for old, new in zip(now.fold_policies, fold_learned, strict=True)
            ]

            if not settings.aggregate or iteration == settings.iterations:
                now.examples.clear()
            now = replace(now, iteration=iteration, policy=policy, fold_policies=fold_policies)
            if iteration == 1 or settings.keep == "last" or score > now.kept_dev:
                now = replace(now, kept=policy, kept_iteration=iteration, kept_dev=score)
            checkpointer.record(
                IterationResult(iteration, fitted.examples, score, time.perf_counter() - started, beta), now
            )
        # 3. Return the policy without the optimal policy.
        return self._for_beams(now.kept.without_start(), now.kept_dev), now.kept_iteration

    def _check(self, progress: Progress) -> None:
        decisions = self.train.task.decisions
        if len(progress.fold_policies) != self._folds or progress.iteration < 1:
            raise ValueError("the folds differ")
        if len(progress.examples) not in (0, len(self._runs)):
            raise ValueError("the runs differ")
        for mixture in (progress.policy, progress.kept, *progress.fold_policies):
            Mixture.restore(mixture.without_start().saved())
            check_members(mixture.members, decisions, self.train.gauges)
        for mixture in chain(*progress.history):
            check_members(mixture.members, decisions, self.train.gauges)
        for run in progress.examples:
            for each, decision, extractor in zip(run, decisions, self.train.extractors, strict=True):
                classes = None if decision.classes is None else len(decision.classes)
                each.check(
                    classes, extractor.atoms, len(decision.dense_names) + len(extractor.dense_features.names)
                )

    def _for_beams(self, policy: Mixture, greedy_score: float) -> Mixture:
        """Calibrated, and as sharp as it takes for a beam to do no worse on dev than greedy search.

        The likeliest output need not be the best: under F1, it tends to leave doubtful chunks out.
        """
        # Measures that add up along a path are not chances, so there is nothing to calibrate or sharpen.
        additive = all(decision.untuned for decision in self.dev.task.decisions)
        if not additive:
            policy = calibrated(policy, self.dev, self.settings)
        for sharpness in _SHARPNESSES[: 1 if additive else None]:
            if self._dev_score(replace(policy, sharpness=sharpness), _TRIAL_BEAM) >= greedy_score:
                return replace(policy, sharpness=sharpness)
        if additive:  # a beam is expected to pay here, so the user should hear that it will not
            log.info("a beam did worse than greedy search on dev, so this model ignores --beam")
        return replace(policy, sharpness=None)

    @property
    def _folds(self) -> int:
        """Shards that are fitted apart serve as the folds."""
        shards = self.settings.shards
        return self.settings.folds if shards == 1 else min(shards, len(self.train.corpus))

    @cached_property
    def _runs(self) -> list[tuple[int, Ints]]:
        """The fold and the sentences of each job of a roll-in."""
        corpus = self.train.corpus
        tokens = min(RUN_TOKENS, max(corpus.tokens // 4, 2000))  # enough runs to share among workers
        folds = folds_of(len(corpus), self._folds)
        return [
            (fold, run)
            for fold in range(self._folds)
            for run in shards_of(np.flatnonzero(folds == fold), corpus.lengths, tokens)
        ]

    def _learn_together(self, now: Progress, iteration: int) -> tuple[Fitted, list[Learned]]:
        """The classifiers of all examples, and for each fold those that will roll it in next."""
        longest, examples = self._roll_in(now, iteration), now.examples
        fittings, folds = self._fittings(iteration), [fold for fold, _ in self._runs]
        holding_out = len(set(folds)) > 1 and iteration < self.settings.iterations
        jobs = [
            ([run[decision] for run, fold in zip(examples, folds, strict=True) if fold != left_out], fitting)
            for left_out in [None, *range(self._folds * holding_out)]
            for decision, fitting in enumerate(fittings)
        ]
        release_freed_memory()
        fitted = run_all(self.executor, fit_near, jobs, "fitting")
        learned, *by_fold = (fitted[n : n + len(fittings)] for n in range(0, len(jobs), len(fittings)))
        count = sum(len(each) for run in examples for each in run)
        return Fitted(learned, count, longest), list(by_fold or [learned] * self._folds)

    def _roll_in(self, now: Progress, iteration: int) -> int:
        """Bring each run's examples up to date, and return the length of the longest trajectory."""
        train = in_iteration(self.train, iteration)
        jobs = [(train.take(run), run, now.fold_policies[fold], self.settings) for fold, run in self._runs]
        paths = run_all(self.executor, roll_in, jobs, "rolling in")
        if not now.examples:
            now.examples.extend(path.examples for path in paths)
        else:
            for run, path in enumerate(paths):
                now.examples[run] = list(map(Examples.updated, now.examples[run], path.examples))
        return max(path.longest for path in paths)

    def _learn_apart(self, now: Progress, iteration: int) -> tuple[Fitted, list[Learned]]:
        """The same, as means of the shards' classifiers (McDonald, Hall and Mann 2010)."""
        now.history.append(now.fold_policies)
        folds, settings = folds_of(len(self.train.corpus), self._folds), self.settings
        fewest = -(-self.min_count // self._folds)  # a shard has its share of a feature's sentences
        fittings = [replace(each, min_count=fewest) for each in self._fittings(iteration)]
        jobs = [
            (self.train.take(shard), shard, policies, settings, fittings)
            for fold, policies in enumerate(zip(*now.history, strict=True))
            for shard in [np.flatnonzero(folds == fold)]
        ]
        shards = run_all(self.executor, fit_shard, jobs, "fitting")

        def mean(parts: Sequence[Fitted]) -> Learned:
            return list(map(LinearClassifier.mean, zip(*(part.learned for part in parts), strict=True)))

        fitted = Fitted(
            mean(shards), sum(each.examples for each in shards), max(each.longest for each in shards)
        )
        groups = min(settings.folds, len(shards))  # of shards, each rolled in by the mean of the other groups
        if groups == 1 or iteration == settings.iterations:
            return fitted, [fitted.learned] * len(shards)
        others = [
            mean([each for n, each in enumerate(shards) if n % groups != group]) for group in range(groups)
        ]
        return fitted, [others[n % groups] for n in range(len(shards))]

    def _fittings(self, iteration: int) -> list[Fitting]:
        shared = self.liblinear, self.settings.reduction, self.min_count, self.seed + iteration
        return [
            Fitting(extractor.plan, *shared, decision.untuned)
            for extractor, decision in zip(self.train.extractors, self.train.task.decisions, strict=True)
        ]

    def _beta(self, policy: Mixture, learned: Learned, longest: int) -> tuple[float, float]:
        """β, and the dev score that it gives without the optimal policy."""
        named = {"1/T": 1 / max(longest, 1), "1/T^3": 1 / max(longest, 1) ** 3}
        beta = self.settings.beta
        if beta == "search":
            choices = [*_BETAS, *named.values()] if policy.members else [named["1/T"]]
        else:
            choices = [named[beta] if isinstance(beta, str) else beta]
        scores = [self._dev_score(policy.interpolate(learned, choice).without_start()) for choice in choices]
        return choices[int(np.argmax(scores))], max(scores)

    def _dev_score(self, policy: Mixture, beam: int = 1) -> float:
        dev = self.dev
        runs = shards_of(np.arange(len(dev.corpus)), dev.corpus.lengths, _DEV_TOKENS // beam)
        if len(runs) < 2:
            return dev.score(policy.decode(dev, beam))
        parts = run_all(self.executor, policy.decode, [(dev.take(run), beam) for run in runs], "decoding dev")
        return dev.score({role: Column.concatenate([part[role] for part in parts]) for role in parts[0]})
