"""Keys, declared as the fields of a frozen dataclass, and what can be told from a declaration alone."""

import dataclasses
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, NamedTuple, TypeAlias, Union, get_args, get_origin, get_type_hints

JSON: TypeAlias = bool | int | float | str | list["JSON"] | dict[str, "JSON"] | None


@dataclass(frozen=True)
class Key:
    """One declaration. `kind` is the field's annotation, less the `| None` that makes it `optional`."""

    default: Any
    help: str
    choices: tuple[Any, ...]
    bounds: tuple[tuple[str, Callable[[float, float], bool], float], ...]  # (wording, test, limit)
    path: bool
    parse: Callable[[Any], Any] | None
    name: str | None
    kind: Any = None
    optional: bool = False

    @property
    def is_list(self) -> bool:
        return get_origin(self.kind) is tuple

    @property
    def is_mapping(self) -> bool:
        return get_origin(self.kind) is Mapping

    def expected(self, kind: Any) -> str:
        """The values allowed for `kind`, which is this key's type or that of its items, in words."""
        if get_origin(kind) is tuple:
            return f"a list, each item {self.expected(get_args(kind)[0])}"
        if get_origin(kind) is Mapping:
            return f"names, each with {self.expected(str)}"
        if kind is bool:
            return "true or false"
        names = "one of " + ", ".join(map(str, self.choices))
        if kind is str:
            return names if self.choices else "a path" if self.path else "a text"
        limits = " and ".join(f"{wording} {limit}" for wording, _, limit in self.bounds)
        number = ("a whole number" if kind is int else "a number") + (f" that is {limits}" if limits else "")
        if not self.choices:
            return number
        return names if kind in (int, float) else f"{number}, or {names}"


def key(
    default: Any,
    help: str,
    *,
    choices: Iterable[Any] = (),
    minimum: float | None = None,
    maximum: float | None = None,
    above: float | None = None,
    below: float | None = None,
    path: bool = False,
    parse: Callable[[Any], Any] | None = None,
    name: str | None = None,
) -> Any:
    """Declare a dataclass field as a key: `c: float = key(0.1, "The price of an error.", above=0)`.

    The annotation is `bool`, `int`, `float`, `str`, `float | str` (a number or one of `choices`), a
    `tuple[X, ...]` of any of these, `X | None`, or `Mapping[str, str]`. In a tuple, choices and bounds hold
    for each item. A `path` is relative to the file that gave it. `parse` takes the converted value and
    returns the final one, or raises `ValueError(cause)`; it must accept its own results, which models save.
    `name` puts a key in another section than its dataclass's.
    """
    bounds = [
        ("at least", operator.ge, minimum),
        ("above", operator.gt, above),
        ("at most", operator.le, maximum),
        ("below", operator.lt, below),
    ]
    given = tuple((wording, test, limit) for wording, test, limit in bounds if limit is not None)
    metadata = {Key: Key(default, help, tuple(choices), given, path, parse, name)}
    if isinstance(default, Mapping):
        return dataclasses.field(default_factory=lambda: dict(default), hash=False, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


@cache
def declared(section: type) -> dict[str, Key]:
    """The keys of a dataclass, by field name."""
    hints = get_type_hints(section)
    keys = {}
    for field in dataclasses.fields(section):
        if Key in field.metadata:
            kind = hints[field.name]
            members = get_args(kind) if get_origin(kind) in (UnionType, Union) else ()
            if optional := NoneType in members:
                rest = [member for member in members if member is not NoneType]
                kind = rest[0] if len(rest) == 1 else float | str
            keys[field.name] = dataclasses.replace(field.metadata[Key], kind=kind, optional=optional)
    return keys


def dotted(prefix: str, name: str) -> str:
    return f"{prefix.removesuffix('.')}.{name}" if prefix else name


def dump(instance: Any, prefix: str = "") -> dict[str, JSON]:
    """Every key of a section with its value, in a form that `Config.of` reads back."""
    values: dict[str, JSON] = {}
    for field, declaration in declared(instance.__class__).items():
        name, value = declaration.name or dotted(prefix, field), getattr(instance, field)
        if declaration.is_mapping:
            values.update({dotted(name, entry): text for entry, text in sorted(value.items())})
        elif value is None and declaration.default is not None:
            values[name] = ""  # None would read back as unset, and so as the default.
        else:
            values[name] = _as_json(value)
    return values


def paths_in(instance: Any, prefix: str = "") -> dict[str, tuple[str, ...]]:
    """The keys of a section that name files, each with those that it names."""
    found: dict[str, tuple[str, ...]] = {}
    for field, declaration in declared(instance.__class__).items():
        if declaration.path:
            name, value = declaration.name or dotted(prefix, field), getattr(instance, field)
            if declaration.is_mapping:
                found |= {dotted(name, entry): (path,) for entry, path in value.items()}
            else:
                found[name] = (value,) if isinstance(value, str) else value or ()
    return found


class Description(NamedTuple):
    """A row of the reference."""

    name: str
    type: str
    default: JSON
    help: str


def describe(section: type, prefix: str = "") -> list[Description]:
    """The keys of a section, in the order of their declaration."""
    return [
        Description(
            each.name or dotted(prefix, field), each.expected(each.kind), _as_json(each.default), each.help
        )
        for field, each in declared(section).items()
    ]


def _as_json(value: Any) -> Any:
    return [_as_json(item) for item in value] if isinstance(value, tuple) else value
