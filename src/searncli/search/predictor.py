"""What training gives a model, whatever the method: something that decodes, and can be saved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import numpy as np

from searncli.data import Layers
from searncli.features.extractor import Extractor
from searncli.learners.learner import Classifier
from searncli.runtime.arrays import Floats, Ints
from searncli.runtime.errors import SearnError
from searncli.runtime.tables import Tables
from searncli.search.problem import Problem
from searncli.search.task import Decision

T = TypeVar("T")
C = TypeVar("C", bound=Classifier)


class NoOutputError(SearnError):
    """A search found no output for one sentence. The other sentences can still be decoded."""


@dataclass(frozen=True)
class Alternatives:
    """An n-best list: several outputs for each sentence, from the best down."""

    sentence: Ints  # [output]
    score: Floats  # [output]
    layers: Layers  # over the outputs, end to end


@dataclass(frozen=True)
class SavedPredictor:
    """A predictor in the three forms that a model's file can hold."""

    members: Sequence[Sequence[Classifier]] = ()  # [member of a mixture][decision]
    tables: Tables = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)  # anything that JSON can hold


class Decoder(Protocol):
    """A search for the best outputs under a trained model."""

    def decode(self, problem: Problem, beam: int = 1) -> Layers:
        """Return the predicted layers."""

    def n_best(self, problem: Problem, beam: int, count: int) -> Alternatives:
        """Return each sentence's `count` best outputs. There may be more, and some may be repeated.

        If `count` is at most `beam`, each sentence's first is the one that `decode` gives.
        """


class Predictor(Decoder, Protocol):
    """A trained model of one stage, which decodes by its default search."""

    def saved(self) -> SavedPredictor: ...


def end_to_end(lists: Sequence[Sequence[tuple[float, T]]]) -> tuple[Ints, Floats, list[T]]:
    """Join the sentences' lists of scored outputs. Return each output's sentence, its score and itself."""
    sentences = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    scores = np.array([score for found in lists for score, _ in found])
    return sentences, scores, [output for found in lists for _, output in found]


def dense_width(decision: Decision, extractor: Extractor) -> int:
    """Return how many real-valued features a decision has: the state's own, and then the templates'."""
    return len(decision.dense_names) + len(extractor.dense_features.names)


def check_members(
    members: Sequence[Sequence[Classifier]], decisions: Sequence[Decision], extractors: Sequence[Extractor]
) -> None:
    """Raise ValueError unless each member has a sound classifier for each decision."""
    for member in members:
        for classifier, decision, extractor in zip(member, decisions, extractors, strict=True):
            dense = extractor.dense_features
            classifier.check(
                decision.columns, dense_width(decision, extractor), len(dense.encoded), dense.vector_width
            )


def with_bias(classifiers: Sequence[C], decisions: Sequence[Decision], bias: float) -> list[C]:
    """Return the classifiers of these decisions, with the bias added to the classes that lean its way."""
    return [
        each.shifted([bias * leaning for leaning in decision.leanings])
        if decision.leanings and bias
        else each
        for each, decision in zip(classifiers, decisions, strict=True)
    ]
