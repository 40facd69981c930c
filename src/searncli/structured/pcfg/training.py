"""Count a grammar, and then learn the weights of cube pruning on held-out charts."""

import time
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from searncli.data.folds import folds_of
from searncli.runtime.arrays import Bools, Floats, Ints, Reals
from searncli.runtime.errors import log
from searncli.runtime.random import seeds_of, uniform
from searncli.runtime.workers import run_all
from searncli.search.checkpointer import Checkpointer, IterationResult
from searncli.search.problem import Problem
from searncli.structured.pcfg.binarisation import Tree
from searncli.structured.pcfg.columns import sentences_of, trees_of, written
from searncli.structured.pcfg.cube import Cube
from searncli.structured.pcfg.emissions import Sentence
from searncli.structured.pcfg.features import BUCKETS
from searncli.structured.pcfg.oracle import best_f1, bracket_masks
from searncli.structured.pcfg.parser import Pcfg, check_buckets
from searncli.structured.pcfg.pruning import PrunedChart
from searncli.structured.pcfg.settings import CubeSettings, PcfgSettings

# Both are in the units of the grammar's log-probability, whose weight stays 1.
_STEP = 0.1
_MARGIN = 1.0  # Each wrong bracket, and each true one that is missed, adds this to the margin.


@dataclass(frozen=True)
class Example:
    """A training sentence's pruned chart, with the best tree that it holds."""

    chart: PrunedChart
    costs: Floats  # [edge]; 1 for a wrong bracket, -1 for a true one
    target: Ints  # the edges of the tree with the best F1


@dataclass(frozen=True)
class Progress:
    """Where training stands after an iteration. The first is the grammar alone, and the rest are epochs."""

    iteration: int
    buckets: Ints  # those with a value in any of the next three
    weights: Reals  # [bucket]; these two are the perceptron's
    late: Floats
    best: Reals  # the averaged weights that are best on dev, their iteration, and their score
    best_iteration: int
    best_dev: float

    def check(self) -> None:
        check_buckets(self.buckets, self.weights, self.late, self.best)


class Perceptron:
    """An averaged perceptron with a margin. It searches with each tree's cost added to its score."""

    def __init__(self, k: int) -> None:
        self._k, self.seen = k, 0
        self.weights = np.zeros(BUCKETS, np.float32)
        self.late = np.zeros(BUCKETS)  # each update, times the examples that came before it

    def learn(self, example: Example) -> None:
        chart, costs = example.chart, example.costs
        cube = Cube(chart, chart.scores + _MARGIN * costs, self.weights, self._k)
        ((_, found),) = cube.best(1)
        if costs[found].sum() > costs[example.target].sum():
            both = cube.features(example.target), cube.features(found)
            buckets, places = np.unique(np.concatenate(both), return_inverse=True)
            update = _STEP * np.bincount(places, np.repeat([1, -1], list(map(len, both))))
            self.weights[buckets] += update
            self.late[buckets] += self.seen * update
        self.seen += 1

    def averaged(self) -> Reals:
        return (self.weights - self.late / max(self.seen, 1)).astype(np.float32)


def learn(
    train: Problem,
    dev: Problem | None,
    pcfg: PcfgSettings,
    cube: CubeSettings,
    seed: int,
    executor: Executor,
    checkpointer: Checkpointer,
) -> tuple[Pcfg, int]:
    """Train a grammar and its weights, and return the best model on dev, or the last, and its iteration."""
    started = time.perf_counter()
    truth = train.corpus.take(np.flatnonzero(train.corpus.lengths))
    sentences, trees = sentences_of(truth), trees_of(truth)
    model, perceptron = Pcfg.count(sentences, trees, pcfg), Perceptron(cube.k)
    charts = [model.pruned(sentence, cube.threshold) for sentence in sentences_of(dev.corpus)] if dev else []
    seeds, epochs = seeds_of(seed, np.arange(len(sentences))), cube.epochs if len(sentences) > 1 else 0
    done, best, kept, best_dev = 0, model.weights, 0, -np.inf
    if now := checkpointer.recall(Progress, Progress.check):
        done, kept, best_dev = now.iteration, now.best_iteration, now.best_dev
        perceptron.weights[now.buckets], perceptron.late[now.buckets] = now.weights, now.late
        best[now.buckets], perceptron.seen = now.best, (done - 1) * len(sentences)
    examples: list[Example] = []
    for iteration in range(done + 1, epochs + 2):
        if iteration > 1:
            examples = examples or held_out_examples(sentences, trees, pcfg, cube, executor)
            for example in np.argsort(uniform(seeds, "order", iteration), kind="stable").tolist():
                perceptron.learn(examples[example])
        weights = perceptron.averaged()
        found = [chart.tree(Cube(chart, chart.scores, weights, cube.k).best(1)[0][1]) for chart in charts]
        score = dev.score(written(found, dev.corpus.lengths)) if dev else None
        if score is None or score >= best_dev:
            best, kept, best_dev = weights, iteration, score or 0.0
        used = np.flatnonzero((perceptron.weights != 0) | (perceptron.late != 0) | (best != 0))
        state = perceptron.weights[used], perceptron.late[used], best[used]
        checkpointer.record(
            IterationResult(iteration, len(sentences), score, time.perf_counter() - started),
            Progress(iteration, used, *state, kept, best_dev),
        )
        started = time.perf_counter()
    return replace(model, weights=best), kept


def held_out_examples(
    sentences: Sequence[Sentence],
    trees: Sequence[Tree],
    pcfg: PcfgSettings,
    cube: CubeSettings,
    executor: Executor,
) -> list[Example]:
    """Parse each fold of the training data with a grammar that was counted from the other folds.

    A grammar parses its own training sentences too well, so weights learned on those would not correct it.
    """
    log.info("parsing the training data, fold by fold")
    folds = folds_of(len(sentences), cube.folds)
    jobs = [(sentences, trees, folds == fold, pcfg, cube.threshold) for fold in np.unique(folds)]
    return [example for fold in run_all(executor, _parse_fold, jobs, "parsing") for example in fold]


def _parse_fold(
    sentences: Sequence[Sentence],
    trees: Sequence[Tree],
    held: Bools,
    settings: PcfgSettings,
    threshold: float,
) -> list[Example]:
    """Return an example for each sentence that `held` marks, under a grammar counted from the rest."""
    model = Pcfg.count(list(compress(sentences, ~held)), list(compress(trees, ~held)), settings)
    examples = []
    for sentence, tree in compress(zip(sentences, trees, strict=True), held):
        chart = model.pruned(sentence, threshold)
        made, right = bracket_masks(chart, tree)
        examples.append(Example(chart, made - 2.0 * right, best_f1(chart, made, right, len(tree))))
    return examples
