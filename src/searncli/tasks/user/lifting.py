"""Makes a `Task` for each user's class, from the adapter that suits its output."""

import copyreg
from abc import ABCMeta
from collections.abc import Hashable
from functools import cache
from typing import Any, cast

from searncli.search.task import Task
from searncli.tasks.user.definition import Definition
from searncli.tasks.user.sequence_task import SequenceTask
from searncli.tasks.user.task import UserTask


class _Lifted(ABCMeta):
    """The type of the classes that `lifted` makes. No module holds them, so a worker makes them anew."""

    definition: Definition


def lifted(kind: type[Any]) -> type[Task[Any]]:
    """Return the `Task` that runs a user's class. The same class always gives the same task."""
    return _lifted(cast(Hashable, kind))


@cache
def _lifted(kind: type[Any]) -> type[Task[Any]]:
    definition = Definition.of(kind)
    members = {"definition": definition, "needs": tuple(definition.columns)}
    adapter = UserTask if definition.one_label_per_word else SequenceTask
    return cast(type[UserTask], _Lifted(kind.__name__, (adapter,), members))


def _reduce_for_pickle(task: _Lifted) -> Any:
    return lifted, (task.definition.kind,)


copyreg.pickle(_Lifted, _reduce_for_pickle)
