"""What every method's training gives a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from searncli.data.corpus import Column
from searncli.features.dense import DenseFeatures
from searncli.features.templates import FeatureSchema, Template
from searncli.learners.linear.classifier import LinearClassifier
from searncli.runtime.arrays import Floats, Ints
from searncli.runtime.tables import Tables
from searncli.search.problem import Problem
from searncli.search.task import Decision


class FeatureDesign(Protocol):
    """What a method's templates describe: a task's own decisions, or the parts of a score-based model."""

    @property
    def schema(self) -> FeatureSchema: ...

    @property
    def decisions(self) -> Sequence[Decision]: ...

    def templates(self, decision: int, tags: Sequence[str], others: Sequence[str]) -> Sequence[Template]: ...

    def placed(self, decision: int, template: Template) -> Template | None: ...


@dataclass(frozen=True)
class Alternatives:
    """Several outputs for each sentence, from the best down."""

    sentence: Ints  # [output]
    score: Floats  # [output]
    columns: Mapping[str, Column]  # over the outputs, end to end


@dataclass(frozen=True)
class SavedPredictor:
    """A predictor in the forms that a model's file holds."""

    members: Sequence[Sequence[LinearClassifier]] = ()  # [member][decision]
    tables: Tables = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)  # JSON


def check_members(
    members: Sequence[Sequence[LinearClassifier]],
    decisions: Sequence[Decision],
    gauges: Sequence[DenseFeatures],
) -> None:
    """Raise ValueError unless each member has a sound classifier for each decision."""
    for member in members:
        for each, decision, dense_features in zip(member, decisions, gauges, strict=True):
            columns = 1 if decision.classes is None else len(decision.classes)
            each.check(columns, len(decision.dense_names) + len(dense_features.names))


class Decoder(Protocol):
    def decode(self, problem: Problem, beam: int = 1) -> Mapping[str, Column]: ...

    def n_best(self, problem: Problem, beam: int, count: int) -> Alternatives: ...


class Predictor(Decoder, Protocol):
    def saved(self) -> SavedPredictor: ...
