"""The names that constraints may use, and the labels that each of them counts."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from searncli.config import Config
from searncli.runtime.errors import SearnError
from searncli.search.protocols import Constrainable
from searncli.search.task import Task
from searncli.structured.ilp.settings import Constraints


def chain_labels(task: Task[Any]) -> Mapping[str, int]:
    """Return the one label of a chain that each name counts."""
    return {name: label for name, (label,) in cast(Constrainable, task).constraint_labels().items()}


def check_names(constraints: Constraints, tasks: Sequence[Task[Any]], config: Config) -> None:
    """Refuse a constraint unless one stage of the model has all its labels. `tasks` are the stages' tasks."""
    stages = [cast(Constrainable, task).constraint_labels() for task in tasks]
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
