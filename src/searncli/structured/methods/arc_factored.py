"""`method: arc-factored`: graph-based dependency parsing."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

from searncli.search.method import Settings, TrainingRun
from searncli.search.predictor import Decoder
from searncli.search.problem import Problem
from searncli.search.task import Task
from searncli.structured.arcs import Arcs
from searncli.structured.methods.linear import LinearPartsMethod
from searncli.structured.scorer import LinearPartScorer
from searncli.tasks.dependency.task import Dependencies

if TYPE_CHECKING:
    from searncli.search.explanation import ScoredDecision


class ArcFactoredMethod(LinearPartsMethod[Arcs]):
    """A graph-based dependency parser: it finds the best unlabelled tree, and then labels each arc."""

    def design(self, task: Task[Any]) -> Arcs:
        return Arcs(cast(Dependencies, task))

    def train(self, design: Arcs, run: TrainingRun) -> tuple[LinearPartScorer, int]:
        design.fit_labeller(run)
        return super().train(design, run)

    def decoder(self, predictor: LinearPartScorer, settings: Settings) -> Decoder:
        from searncli.structured.ilp.decoder import TreeDecoder

        return TreeDecoder(predictor, cast(Arcs, predictor.structure), settings)

    def scored_decisions(
        self, predictor: LinearPartScorer, problem: Problem, beam: int
    ) -> Iterable[ScoredDecision]:
        from searncli.structured.explanation import tree_decisions

        return tree_decisions(predictor, problem)
