"""What a model is asked for, and what it gives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from searncli.data.corpus import MISSING, Column, Corpus
from searncli.runtime.arrays import Bools, Floats, Ints, owners
from searncli.runtime.errors import SearnError
from searncli.search.predictor import joined_columns


@dataclass(frozen=True)
class DecodingOptions:
    """The options of decoding."""

    beam: int | None = None  # None is the model's usual one
    nbest: int | None = None
    retag: bool = False
    skip_long: bool = False
    confidence: bool = False
    keep_labels: bool = False

    def __post_init__(self) -> None:
        if self.beam is not None and self.beam < 1:
            raise SearnError(f"a beam cannot be {self.beam} wide; give at least 1")
        if self.nbest is not None and self.nbest < 1:
            raise SearnError(f"cannot list {self.nbest} outputs; give at least 1")


@dataclass(frozen=True)
class Prediction:
    """The columns that a model gives for a corpus."""

    columns: Mapping[str, Column]  # the task's own, then any confidences
    tags: Mapping[str, Column]  # the input's, with what it lacked filled in by the model's taggers
    ranking: tuple[Ints, Floats] | None = None  # for n-best lists: each output's sentence and score

    @property
    def all_columns(self) -> dict[str, Column]:
        return {**self.tags, **self.columns}

    def without_given_tags(self, inputs: Corpus) -> Prediction:
        """Drop the columns of tags that the input had in full, which are no prediction."""
        full = [role for role, column in inputs.only(self.tags).columns.items() if MISSING not in column.ids]
        if not full:
            return self
        return replace(self, tags={role: column for role, column in self.tags.items() if role not in full})

    def of_tokens(self, tokens: Ints) -> Prediction:
        """Return the labels of these tokens, in this order."""
        columns, tags = (
            {role: column.take(tokens) for role, column in each.items()} for each in (self.columns, self.tags)
        )
        return Prediction(columns, tags)

    def spread_over(self, corpus: Corpus, decoded: Bools) -> Prediction:
        """Turn this prediction for the sentences where `decoded` is true into one for the whole corpus.

        Any other sentence gets no new labels, and is its own translation. An n-best list leaves it out.
        """
        if self.ranking is not None:
            outputs, score = self.ranking
            return replace(self, ranking=(np.flatnonzero(decoded)[outputs], score))
        words = decoded[owners(corpus.offsets)]
        copies = Column.of(map(" ".join, corpus.sentences("form")), per_sentence=True)
        return Prediction(
            {
                role: _overlaid(copies, column, decoded)
                if column.per_sentence
                else _overlaid(corpus.column(role), column, words)
                for role, column in self.columns.items()
            },
            {role: _overlaid(corpus.column(role), column, words) for role, column in self.tags.items()},
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Prediction], starts: Sequence[int]) -> Prediction:
        """Join the predictions for consecutive runs of sentences. `starts` has each run's first sentence."""
        if len(parts) == 1:
            return parts[0]
        columns = joined_columns([part.columns for part in parts])
        tags = joined_columns([part.tags for part in parts])
        ranked = [(part.ranking, start) for part, start in zip(parts, starts, strict=True) if part.ranking]
        if not ranked:
            return cls(columns, tags)
        sentence = np.concatenate([own[0] + start for own, start in ranked])
        return cls(columns, tags, (sentence, np.concatenate([own[1] for own, _ in ranked])))


def _overlaid(old: Column, new: Column, where: Bools) -> Column:
    """Return `old`, with the values of `new` at the positions where the mask is true."""
    places = np.arange(len(where))
    places[where] = len(where) + np.arange(len(new.ids))
    return Column.concatenate([old, new]).take(places)
