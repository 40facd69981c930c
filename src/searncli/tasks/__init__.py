"""The tasks, by name. Each is imported when it is first used."""

from importlib import import_module
from typing import Any

from searncli.runtime.errors import SearnError
from searncli.search.task import Task

TASKS = {
    "pos": "tagging.task:Tagging",
    "chunk": "chunking.task:Chunking",
    "ner": "chunking.task:Entities",
    "dep": "dependency.task:Dependencies",
    "const": "constituency.task:Constituency",
    "mt": "translation.task:Translation",
}
# Tasks that a user does not name: training gives them the stages that they suit.
KINDS = {
    "boundaries": "splitting.task:Boundaries",
    "choosing": "tagging.choosing:Choosing",
    "lemmatizing": "tagging.choosing:Lemmatizing",
    "expanding": "tagging.choosing:Expanding",
}


def kind_type(kind: str) -> type[Task[Any]]:
    return _imported(KINDS[kind])


class UnknownTaskError(SearnError):
    """The name is neither ours nor installed."""


def task_type(name: str) -> type[Task[Any]]:
    """A task of ours, or an installed one. The name may be a model's, so `module:Class` is never imported."""
    if name not in TASKS:
        from searncli.tasks.user.naming import installed_class
        from searncli.tasks.user.task import lifted

        if kind := installed_class(name):
            return lifted(kind)
        raise UnknownTaskError(f"unknown task {name!r}; give one of {', '.join(TASKS)}, or MODULE:CLASS")
    return _imported(TASKS[name])


def _imported(place: str) -> type[Task[Any]]:
    module, _, member = place.partition(":")
    found: type[Task[Any]] = getattr(import_module(f"{__name__}.{module}"), member)
    return found


def own_task(task: str | type[Any] | None) -> type[Task[Any]] | None:
    """The task of a class, or of `module:Class` as the user gave it. None for any other name."""
    if task is None or (isinstance(task, str) and ":" not in task):
        return None
    from searncli.tasks.user.naming import named_class
    from searncli.tasks.user.task import lifted

    return lifted(named_class(task) if isinstance(task, str) else task)
