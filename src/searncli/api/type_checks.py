"""Refuse a public function's wrong arguments at once, with a SearnError that says what to give.

Only an argument's outermost class is checked, since checking the items of a generator would use it up.
"""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, wraps
from numbers import Integral, Real
from types import UnionType
from typing import IO, Any, TypeVar, Union, cast, get_args, get_origin

from searncli.runtime.errors import SearnError

Function = TypeVar("Function", bound=Callable[..., Any])


def is_stream(value: object) -> bool:
    """Return whether this can be read or written as an open file."""
    return hasattr(value, "read") or hasattr(value, "write")


def check_path(name: str, value: object) -> None:
    """Raise SearnError unless the argument with this name could name a file."""
    path = os.fspath(value) if isinstance(value, str | os.PathLike) else None
    if not isinstance(path, str) or "\0" in path:
        raise SearnError(f"{name} cannot be {value!r:.60}; give a path")


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


# For each class that a message may ask for: its wording, and a test of the other values that serve as one.
_KINDS: dict[Any, tuple[str, Callable[[Any], bool]]] = {
    bool: ("True or False", lambda value: isinstance(value, int | None) and value in (None, 0, 1)),
    int: ("a whole number", lambda value: isinstance(value, Integral) and not isinstance(value, bool)),
    float: ("a number", lambda value: isinstance(value, Real) and not isinstance(value, bool)),
    str: ("a string", lambda value: isinstance(value, str)),
    type: ("a class", inspect.isclass),
    os.PathLike: ("a path", lambda value: isinstance(value, os.PathLike)),
    IO: ("an open stream", is_stream),
    Sequence: ("a list", _is_list),
    Iterable: ("a list", _is_list),
    Mapping: ("a dictionary", lambda value: isinstance(value, Mapping)),
    Callable: ("a function", callable),
}


def checked(function: Function) -> Function:
    """Return the function with a check of each argument against its annotation."""

    @cache
    def classes() -> dict[str, list[Any]]:
        """Read the annotations on the first call, so that an import does not wait for them."""
        parameters = inspect.signature(function).parameters.values()
        return {each.name: _classes(each.annotation, function.__globals__) for each in parameters}

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        allowed = classes()
        first = [_accepted(name, value, allowed[name]) for name, value in zip(allowed, args, strict=False)]
        named = {name: _accepted(name, value, allowed.get(name, [])) for name, value in kwargs.items()}
        return function(*first, *args[len(first) :], **named)

    return cast(Function, call)


def _classes(annotation: Any, names: dict[str, Any]) -> list[Any]:
    """Return the classes that an annotation allows, or an empty list if its argument is not checked."""
    try:
        annotation = eval(annotation, names) if isinstance(annotation, str) else annotation  # our own source
    except NameError:  # It names a class that is imported only for type checkers.
        return []
    members = get_args(annotation) if get_origin(annotation) in (UnionType, Union) else [annotation]
    classes = [get_origin(each) or each for each in members]
    is_checkable = all(isinstance(each, type) and each is not Any for each in classes)
    return classes if is_checkable and annotation is not inspect.Parameter.empty else []


def _accepted(name: str, value: Any, allowed: list[Any]) -> Any:
    """Return the value if it is of an allowed class, with a number of NumPy's as one of Python's."""
    if os.PathLike in allowed and isinstance(value, str | os.PathLike):
        check_path(name, value)
    elif allowed and type(value) not in allowed:
        value = value.item() if getattr(value, "shape", None) == () else value
        if not any(_KINDS[each][1](value) if each in _KINDS else isinstance(value, each) for each in allowed):
            unnamed = ["NoneType", "Config", "str" if os.PathLike in allowed else ""]
            named = [each for each in allowed if each.__name__ not in unnamed]
            wanted = {_KINDS[each][0] if each in _KINDS else f"a {each.__name__}": None for each in named}
            raise SearnError(f"{name} cannot be {value!r:.60}; give {' or '.join(wanted)}")
    if name == "jobs" and value is not None and value < 1:
        raise SearnError(f"jobs cannot be {value}; give at least 1, or None for all cores")
    return value
