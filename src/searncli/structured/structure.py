"""What a score-based model tells training and decoding: its parts, and how features score them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from searncli.data.corpus import Column
from searncli.data.splits import shards_of
from searncli.features.context import StateContext
from searncli.features.index import FeatureIndex
from searncli.learners.linear.classifier import LinearClassifier
from searncli.runtime.arrays import Bools, Floats, Ids, Ints, Reals
from searncli.search.design import FeatureDesign
from searncli.search.problem import Problem
from searncli.search.state import State
from searncli.search.task import Task
from searncli.structured.forest import Forest


class Structure(FeatureDesign, ABC):
    """The outputs of a task as bags of parts.

    Templates come in blocks. A block has rows of features and a column for each class; a sentence's parts
    are the cells of its blocks, end to end. Each word has one true part in the first block.
    """

    blocks: int  # so many of the first decisions score parts; any others are made afterwards
    parts_at_once = 200_000
    afterwards: Sequence[LinearClassifier] = ()  # the classifiers of those others

    def __init__(self, task: Task[Any]) -> None:
        self.task = task

    @abstractmethod
    def rows(self, problem: Problem, block: int) -> Ints:
        """[sentence]; its rows of features."""

    @abstractmethod
    def context(self, problem: Problem, block: int) -> StateContext:
        """The rows of all sentences, end to end."""

    def sample(self, truth: Problem, block: int, gold: Sequence[Ints]) -> StateContext:
        """The rows whose features get weights, by sentence."""
        return self.context(truth, block)

    @abstractmethod
    def forests(self, problem: Problem) -> Iterator[Forest]:
        """One for each sentence."""

    def training_forests(self, problem: Problem) -> Iterator[Sequence[Forest]]:
        """For each sentence, the forests whose losses are summed."""
        return ([forest] for forest in self.forests(problem))

    @abstractmethod
    def gold(self, truth: Problem) -> list[Ints]:
        """Each sentence's true parts."""

    @abstractmethod
    def ruled_out(self, problem: Problem) -> Bools:
        """[row, column] of the first block; the parts that go against the answers to keep."""

    def probabilities_afterwards(self, truth: Problem) -> Floats:
        """[token]; the chance of the true decisions that are made afterwards, given the true parts."""
        return np.ones(truth.corpus.tokens)

    @abstractmethod
    def finished(self, problem: Problem, sentences: Ints, structures: Sequence[Ints]) -> State:
        """The task's own state for each of these bags of parts."""

    def best(self, problem: Problem, blocks: Sequence[Reals]) -> State:
        """Each sentence's best structure, from each block's scores [row, column]."""
        scores = map(part_scores, self.by_sentence(problem, blocks))
        found = [forest.best(own)[1] for forest, own in zip(self.forests(problem), scores, strict=True)]
        return self.finished(problem, np.arange(len(found)), found)

    def output(self, problem: Problem, sentences: Ints, structures: Sequence[Ints]) -> Mapping[str, Column]:
        return self.task.output(self.finished(problem, sentences, structures))

    def shards(self, problem: Problem) -> Iterator[Problem]:
        """Runs of sentences whose parts fit in memory together."""
        widths = [len(decision.classes or [None]) for decision in self.decisions[: self.blocks]]
        parts = sum(width * self.rows(problem, block) for block, width in enumerate(widths))
        return map(
            problem.take, shards_of(np.arange(len(problem.corpus)), np.add(parts, 1), self.parts_at_once)
        )

    def features(self, problem: Problem, indexes: Sequence[FeatureIndex]) -> tuple[list[Ids], list[Reals]]:
        """Each block's features [row, slot], and its measures [row, measure]."""
        ids, dense_values = [], []
        for block, (index, extractor) in enumerate(zip(indexes, problem.extractors, strict=False)):
            rows = extractor.rows(self.context(problem, block), problem.tokens)
            ids.append(index.ids(extractor.plan, rows.atoms))
            dense_values.append(rows.dense_values)
        return ids, dense_values

    def by_sentence(self, problem: Problem, blocks: Sequence[Any]) -> Iterator[list[Any]]:
        """Each sentence's rows of these arrays, one for each block."""
        ends = [[0, *np.cumsum(self.rows(problem, block)).tolist()] for block in range(self.blocks)]
        for n in range(len(problem.corpus)):
            yield [rows[own[n] : own[n + 1]] for rows, own in zip(blocks, ends, strict=True)]


def part_scores(blocks: Sequence[Reals | Floats]) -> Floats:
    """[part], from each block's scores [row, column] for one sentence."""
    return np.concatenate(blocks, axis=None, dtype=np.float64)
