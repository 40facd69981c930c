"""Dataclasses of numbers, strings and arrays, to and from an archive's manifest and arrays.

The reader names the type that it expects, so a file never chooses a class.
"""

from collections.abc import Mapping
from dataclasses import Field, fields, is_dataclass
from types import UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from searncli.config import JSON

Record = TypeVar("Record")
Arrays = dict[str, NDArray[Any]]
_ARRAY = "@array"


def flatten(record: object) -> tuple[JSON, Arrays]:
    """An array that the record holds in several places is stored once."""
    found: dict[int, NDArray[Any]] = {}
    names: dict[int, str] = {}

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            found[id(value)] = value
            return {_ARRAY: names.setdefault(id(value), str(len(names)))}
        if is_dataclass(value):
            return {_saved_name(field): plain(getattr(value, field.name)) for field in fields(value)}
        if isinstance(value, Mapping):
            return {name: plain(each) for name, each in value.items()}
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        return value.item() if isinstance(value, np.generic) else value

    return plain(record), {names[number]: array for number, array in found.items()}


def rebuild(kind: type[Record], flat: JSON, arrays: Arrays) -> Record:
    """The record that was flattened. ValueError, TypeError or KeyError if it is not of this kind."""
    return cast(Record, _value(kind, flat, arrays))


def _saved_name(field: Field[Any]) -> str:
    return str(field.metadata.get("saved_as", field.name))


def _value(hint: Any, flat: Any, arrays: Arrays) -> Any:
    if hint is Any:
        return flat
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        for choice in arguments[:-1]:
            try:
                return _value(choice, flat, arrays)
            except (TypeError, KeyError):
                continue
        return _value(arguments[-1], flat, arrays)
    if origin in (np.ndarray, NDArray):
        array, scalar = arrays[flat[_ARRAY]], (get_args(arguments[-1]) or arguments)[0]
        if scalar is not Any and array.dtype != scalar:
            raise TypeError(f"an array holds {array.dtype}")
        return array
    if isinstance(origin, type) and is_dataclass(origin):
        hints = get_type_hints(origin)
        names = {_saved_name(field): field.name for field in fields(origin)}
        named = {names[name]: each for name, each in dict(flat).items()}
        return origin(**{name: _value(hints[name], each, arrays) for name, each in named.items()})
    if origin is float and type(flat) is int:
        return flat
    if not isinstance(flat, origin):
        raise TypeError(f"{type(flat).__name__} stands for {origin.__name__}")
    if isinstance(flat, dict):
        return {name: _value(arguments[1], each, arrays) for name, each in flat.items()}
    return [_value(arguments[0], each, arrays) for each in flat] if isinstance(flat, list) else flat
