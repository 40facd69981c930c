"""Values as the user wrote them, and their conversion to a key's declared type.

A scalar stays text until its key is known. YAML's own guesses would make `1e-3` a string and `no` a boolean.
"""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args, get_origin

from searncli.config.declarations import Key
from searncli.runtime.errors import SearnError

BOOLEANS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}
NULLS = ("null", "Null", "NULL", "~")


@dataclass(frozen=True)
class Value:
    content: "str | tuple[Value, ...]"  # empty text for a key that was left blank
    where: str  # `file:line`, `--set`, ...
    folder: Path | None = None  # what paths are relative to; None leaves them as they are
    unparsed: bool = False  # typed in a shell, where `[a-z]` is a list or a pattern, as its key decides


def convert(name: str, key: Key, value: Value) -> Any:
    """The value in the key's type, within its choices and bounds."""
    takes_any_name = key.kind is str and not key.path and (not key.choices or value.content in key.choices)
    if key.optional and (value.content == "" or (value.content in NULLS and not takes_any_name)):
        return None
    converted = _convert(name, key, key.kind, value)
    items = value.content if isinstance(value.content, tuple) else ()
    parts = [(item.where, converted[place : place + 1]) for place, item in enumerate(items)]
    return _parse(name, key, converted, value.where, parts)


def convert_mapping(name: str, key: Key, entries: dict[str, Value]) -> Any:
    """The key's default with these entries added, sorted so that the order of the sources does not show."""
    texts = {entry: _convert(f"{name}.{entry}", key, str, value) for entry, value in entries.items()}
    parts = [(value.where, {entry: texts[entry]}) for entry, value in entries.items()]
    return _parse(name, key, dict(sorted({**key.default, **texts}.items())), parts[0][0], parts)


def _parse(name: str, key: Key, converted: Any, where: str, parts: list[tuple[str, Any]]) -> Any:
    """Run the key's own parser. A failure is placed at the first part that fails in the same way alone."""
    if key.parse is None:
        return converted
    try:
        return key.parse(converted)
    except ValueError as error:
        cause = str(error)
    for place, part in parts:
        try:
            key.parse(part)
        except ValueError as error:
            if str(error) == cause:
                where = place
                break
    raise SearnError(f"{where}: {name}: {cause}")


def _convert(name: str, key: Key, kind: Any, value: Value) -> Any:
    content = value.content
    if get_origin(kind) is tuple:
        items = content if isinstance(content, tuple) else (value,) if content else ()
        return tuple(_convert(name, key, get_args(kind)[0], item) for item in items)
    if isinstance(content, tuple):
        fault = "cannot be a list here"
    elif not content and (kind is not str or key.path or key.default != ""):
        fault = "has no value"
    else:
        try:
            scalar = _scalar(key, kind, content)
        except ValueError:
            fault = f"cannot be {content[:80]!r}"
        else:
            return _locate(scalar, value.folder) if key.path else scalar
    raise SearnError(f"{value.where}: {name} {fault}; give {key.expected(kind)}")


def _scalar(key: Key, kind: Any, text: str) -> bool | int | float | str:
    if kind is bool:
        if text.lower() not in BOOLEANS:
            raise ValueError(text)
        return BOOLEANS[text.lower()]
    if kind is str:
        if (key.choices and text not in key.choices) or (key.path and "\0" in text):
            raise ValueError(text)
        return text
    if text in key.choices:
        return text
    number = _whole_number(text) if kind is int else float(text)
    unlisted = kind in (int, float) and key.choices and number not in key.choices
    if unlisted or not math.isfinite(number) or not all(test(number, limit) for _, test, limit in key.bounds):
        raise ValueError(text)
    return number


def _whole_number(text: str) -> int:
    number = float(text)
    # The limit is NumPy's: a larger number would overflow wherever it was used.
    if not number.is_integer() or abs(number) >= 2**63:
        raise ValueError(text)
    return int(text) if text.lstrip("+-").isdecimal() else int(number)


def _locate(path: Any, folder: Path | None) -> Any:
    if folder is None or path == "-":
        return path
    whole = str(folder / os.path.expanduser(path))  # noqa: PTH111 - Path.expanduser raises on a file named `~x`
    if "," not in path or os.path.exists(whole):  # noqa: PTH110 - Path.exists raises on too long a name
        return whole
    # `SOURCE,TARGET` names two files. Where no part is a file, the comma is in the name of a new one.
    parts = [_locate(part, folder) if part else part for part in path.split(",")]
    return ",".join(parts) if any(map(os.path.isfile, parts)) else whole
