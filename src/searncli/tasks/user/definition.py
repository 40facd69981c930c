"""What a user's class must declare."""

import inspect
import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from searncli.io.in_memory import is_cell
from searncli.io.roles.by_position import FORM, IGNORE, LABEL, check_roles
from searncli.runtime.errors import SearnError
from searncli.runtime.workers import can_start_workers

OUTPUT = "output"  # the role of the column that such a task predicts

_METHODS = {
    "start": "start(self)",
    "legal": "legal(self, state)",
    "step": "step(self, state, move)",
    "features": "features(self, state)",
    "output": "output(self, state)",
}


@dataclass(frozen=True)
class Definition:
    """A user's class that has been checked, with the moves and input columns that it declares."""

    kind: type[Any]
    moves: Sequence[str]
    columns: Sequence[str]  # the roles that its constructor takes after the words
    one_label_per_word: bool = True  # if not, its output is a sequence of tokens of any length

    @classmethod
    def of(cls, kind: type[Any]) -> "Definition":
        """Check a class and return its definition. Raise SearnError at the first thing that it lacks."""
        name = name_of(kind)
        for method, signature in _METHODS.items():
            if not callable(getattr(kind, method, None)):
                raise SearnError(f"{name}: this class has no {method}; define {signature}")
        if not (hasattr(kind, "optimal") or hasattr(kind, "costs")):
            raise SearnError(
                f"{name}: nothing says which move is right; "
                "define optimal(self, state, truth) or costs(self, state, truth)"
            )
        moves = getattr(kind, "moves", None)
        if not (
            isinstance(moves, Sequence) and all(map(is_label, moves)) and len(moves) == len({*moves}) > 1
        ):
            raise SearnError(f"{name}: `moves` must list two or more distinct strings, each of one line")
        try:
            if can_start_workers():  # a worker gets the class by value, so it cannot find it by name
                pickle.dumps(kind)
        except (pickle.PicklingError, AttributeError):
            raise SearnError(f"{name}: workers cannot find this class; define it at a module's top") from None
        columns, one_label_per_word = _columns(kind), getattr(kind, "one_label_per_word", True)
        if not isinstance(one_label_per_word, bool):
            raise SearnError(f"{name}: `one_label_per_word` must be True or False")
        if columns and not one_label_per_word:
            raise SearnError(
                f"{name}: pairs of an input and an output have no column {columns[0]}; "
                "define __init__(self, words), or remove `one_label_per_word = False`"
            )
        return cls(kind, list(moves), columns, one_label_per_word)


def name_of(kind: type[Any]) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def is_label(value: object) -> bool:
    """Tell whether a value is text that a column file and a model can hold as a label."""
    return isinstance(value, str) and bool(value.strip()) and is_cell(value)


def is_token(value: object) -> bool:
    """Tell whether a value is text that reads back as one token from a line with spaces between tokens."""
    return (
        isinstance(value, str) and bool(value) and is_cell(value) and " " not in value and "\0" not in value
    )


def _columns(kind: type[Any]) -> list[str]:
    """Return the input columns that the class's constructor requires after the words."""
    parameters = [
        each
        for each in inspect.signature(kind).parameters.values()
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
    ]
    if not parameters:
        raise SearnError(f"{name_of(kind)}: this class takes no input; define __init__(self, words)")
    columns = [each.name for each in parameters[1:] if each.default is each.empty]
    if reserved := {FORM, IGNORE, LABEL, OUTPUT}.intersection(columns):
        raise SearnError(f"{name_of(kind)}: __init__ cannot take a column called {min(reserved)}; rename it")
    check_roles((FORM, *columns))
    return columns
