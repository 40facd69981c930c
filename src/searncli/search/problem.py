"""A task with its features, and sentences made ready for it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from searncli.data.corpus import Column, Corpus
from searncli.features.dense import DenseFeatures
from searncli.features.extractor import Extractor
from searncli.features.lexicon import Tokens
from searncli.features.rows import Rows
from searncli.runtime.arrays import Floats, Hashes, Ints
from searncli.search.oracle import Oracle, regrets_of
from searncli.search.state import LegalActions, State
from searncli.search.task import Task

# Taken off a move or a part that loses a given label. It is finite, so that a search always has an output.
PENALTY = 1e6


@dataclass(frozen=True)
class Problem:
    task: Task[Any]
    extractors: Sequence[Extractor]  # [decision]
    corpus: Corpus
    tokens: Tokens
    seeds: Hashes  # [sentence]; all of its random draws derive from this
    keeping: bool = False  # decoding must keep the answers that the corpus holds

    @property
    def reach(self) -> int:
        """How far from a place any template reads a mark."""
        return max(extractor.reach for extractor in self.extractors)

    @property
    def gauges(self) -> list[DenseFeatures]:
        return [extractor.dense_features for extractor in self.extractors]

    def take(self, sentences: Ints) -> Problem:
        corpus, tokens = self.corpus.take(sentences), self.tokens.take(sentences)
        return replace(self, corpus=corpus, tokens=tokens, seeds=self.seeds[sentences])

    def answered(self, output: Mapping[str, Column]) -> Problem:
        """With this as the truth."""
        return replace(self, corpus=self.corpus.with_columns(output))

    @cached_property
    def given(self) -> Oracle[Any]:
        """The oracle of the answers to keep."""
        return self.task.partial_oracle(self.corpus)

    def kept(self, scores: Floats, state: State, actions: LegalActions) -> Floats:
        """[move]; these scores, with a penalty on the moves that put an answer to keep out of reach."""
        if not self.keeping:
            return scores
        return scores - PENALTY * (regrets_of(self.given.costs(state, actions), actions) > 0)

    def start(self) -> State:
        state: State = self.task.start(self.corpus.without(self.task.roles))
        return state

    def score(self, predicted: Mapping[str, Column]) -> float:
        """The task's metric, where the corpus holds the truth."""
        task, gold = self.task, self.corpus
        return float(
            task.score(task.settings, task.roles, gold, gold.with_columns(predicted)).value(task.metric)
        )

    def rows(self, state: State, actions: LegalActions) -> Rows:
        return self.extractors[actions.decision].rows(state.context(actions), self.tokens)
