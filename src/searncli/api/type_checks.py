"""Hold a public function's arguments to their annotations, so that a wrong one raises SearnError at once."""

import inspect
import io
import os
import typing
from collections import abc
from collections.abc import Callable
from functools import cache, wraps
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, ParamSpec, TypeVar

from searncli.runtime.errors import SearnError

P = ParamSpec("P")
R = TypeVar("R")

# What to ask for in a message. Any other class is asked for by its name.
_DESCRIPTIONS: dict[Any, str] = {
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "a string",
    type: "a class",
    os.PathLike: "a path",
    typing.IO: "an open stream",
    abc.Sequence: "a list",
    abc.Iterable: "a list",
    abc.Mapping: "a dictionary",
    abc.Callable: "a function",
}


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """Return the function with a check of each argument's type. The items of a list are for it to check."""

    @cache
    def parameters() -> dict[str, tuple[Any, ...]]:
        """Read the annotations on the first call, so that an import does not wait for them."""
        found = inspect.signature(function).parameters.values()
        return {each.name: _classes(each.annotation, function.__globals__) for each in found}

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        allowed = parameters()
        first = [_fitted(name, value, allowed[name]) for name, value in zip(allowed, args, strict=False)]
        named = {name: _fitted(name, value, allowed.get(name, ())) for name, value in kwargs.items()}
        return typing.cast(Callable[..., R], function)(*first, *args[len(first) :], **named)

    return call


def _classes(annotation: Any, names: dict[str, Any]) -> tuple[Any, ...]:
    """Return the classes that an annotation allows, or () if it allows anything."""
    if isinstance(annotation, typing.ForwardRef):
        annotation = annotation.__forward_arg__
    if isinstance(annotation, str):
        try:
            return _classes(eval(annotation, names), names)  # the package's own source, as `typing` reads it
        except NameError:  # a class that is imported only for type checkers
            return ()
    origin = typing.get_origin(annotation) or annotation or NoneType
    if origin in (UnionType, typing.Union):
        members = [_classes(each, names) for each in typing.get_args(annotation)]
        return tuple(kind for each in members for kind in each) if all(members) else ()
    return (origin,) if isinstance(origin, type) and origin not in (Any, inspect.Parameter.empty) else ()


def _fitted(name: str, value: Any, allowed: tuple[Any, ...]) -> Any:
    """Return the value if it is of an allowed class, with a number of NumPy's as one of Python's."""
    if os.PathLike in allowed and isinstance(value, str | os.PathLike):
        check_path(name, value)
    if allowed and type(value) not in allowed:
        if getattr(value, "shape", None) == ():
            value = value.item()
        if not any(_is_a(value, kind) for kind in allowed):
            kinds = [kind for kind in allowed if kind is not NoneType and kind.__name__ != "Config"]
            kinds = [kind for kind in kinds if kind is not str or os.PathLike not in kinds]
            wanted = dict.fromkeys(_DESCRIPTIONS.get(kind, f"a {kind.__name__}") for kind in kinds)
            raise SearnError(f"{name} cannot be {value!r:.60}; give {' or '.join(wanted)}")
    if name == "jobs" and value is not None and value < 1:
        raise SearnError(f"jobs cannot be {value}; give at least 1, or None for all cores")
    return value


def _is_a(value: object, kind: Any) -> bool:
    if kind is bool:
        return value is None or (isinstance(value, int) and value in (0, 1))
    if kind in (int, float):
        return isinstance(value, Integral if kind is int else Real) and not isinstance(value, bool)
    if kind is typing.IO:
        return is_stream(value)
    if kind in (abc.Sequence, abc.Iterable):  # so that a generator serves as a list
        return isinstance(value, abc.Iterable) and not isinstance(value, str | bytes | abc.Mapping)
    return isinstance(value, kind)


def is_stream(value: object) -> bool:
    """Return whether this is an open file, or can be read or written as one."""
    return isinstance(value, io.IOBase) or hasattr(value, "read") or hasattr(value, "write")


def check_path(name: str, value: object) -> None:
    """Raise SearnError unless the argument with this name could name a file."""
    path = os.fspath(value) if isinstance(value, str | os.PathLike) else None
    if not isinstance(path, str) or "\0" in path:
        raise SearnError(f"{name} cannot be {value!r:.60}; give a path")
