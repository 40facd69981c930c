"""What a stage's templates describe: a task's own decisions, or the parts of a score-based model."""

from collections.abc import Sequence
from typing import Any

from searncli.features.templates import FeatureSchema, Template
from searncli.search.protocols import AdaptsTemplates
from searncli.search.task import Decision, Task


class FeatureDesign:
    """The decisions that have classifiers, and what their templates may name. This one has none."""

    schema = FeatureSchema({})
    decisions: Sequence[Decision] = ()

    def templates(self, decision: int, tags: Sequence[str], others: Sequence[str]) -> Sequence[Template]:
        """Return a decision's default templates. Every input has `tags`, and some may lack `others`."""
        return []

    def adapt_template(self, decision: int, template: Template) -> Template | None:
        """Return a user's template as this decision takes it, or None if it is for another decision.

        Raise ValueError if no decision can take it.
        """
        return template

    def direct_columns(self, tags: Sequence[str], others: Sequence[str]) -> Sequence[str]:
        """Return those of the input's columns that the model reads without a template."""
        return ()


class MoveFeatures(FeatureDesign):
    """The design of a method that scores the task's own moves."""

    def __init__(self, task: Task[Any]) -> None:
        self.task, self.schema, self.decisions = task, task.schema, task.decisions

    def templates(self, decision: int, tags: Sequence[str], others: Sequence[str]) -> Sequence[Template]:
        return self.task.templates(decision, tags, others)

    def adapt_template(self, decision: int, template: Template) -> Template:
        task = self.task
        return task.adapt_template(decision, template) if isinstance(task, AdaptsTemplates) else template
