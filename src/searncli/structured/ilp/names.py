"""The names that constraints may use, and the labels that each of them counts."""

from collections.abc import Mapping, Sequence
from typing import Any

from searncli.config import Config
from searncli.runtime.errors import SearnError
from searncli.search.task import Task
from searncli.structured.ilp.settings import Constraints
from searncli.tasks.chunking.task import Chunking
from searncli.tasks.dependency.projectivity import LIFTED
from searncli.tasks.dependency.task import Dependencies


def chain_labels(task: Task[Any]) -> Mapping[str, int]:
    """Return the label that each name counts. A type of chunk counts its `B-` label, once for each chunk."""
    numbers = {label: number for number, label in enumerate(task.decisions[0].classes or ())}
    return {name: numbers[f"B-{name}"] for name in task.types} if isinstance(task, Chunking) else numbers


def relation_labels(task: Dependencies) -> Mapping[str, Sequence[int]]:
    """Return the labels that each relation counts: `nsubj` counts `nsubj:pass` too.

    Lifted labels are left out, since no finished tree has one.
    """
    counted: dict[str, list[int]] = {}
    for number, label in enumerate(task.labels):
        if LIFTED not in label:
            for name in {label, label.partition(":")[0]}:
                counted.setdefault(name, []).append(number)
    return counted


def check_names(constraints: Constraints, tasks: Sequence[Task[Any]], config: Config) -> None:
    """Refuse a constraint unless one stage of the model has all its labels. `tasks` are the stages' tasks."""
    stages = [
        relation_labels(task) if isinstance(task, Dependencies) else chain_labels(task) for task in tasks
    ]
    known = sorted({name for names in stages for name in names})
    for field, items in vars(constraints).items():
        opening = f"{config.where(f'constraints.{field}')}: in constraints.{field},"
        for item in items:
            names = [item] if isinstance(item, str) else item
            for name in names:
                if name not in known:
                    raise SearnError(
                        f"{opening} the model has no label {name!r}; use one of {' '.join(known)}"
                    )
            if not any(all(name in stage for name in names) for stage in stages):
                raise SearnError(
                    f"{opening} {' and '.join(names)} belong to different columns, "
                    "which are decoded one after the other; pair labels of one column"
                )
