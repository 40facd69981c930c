"""The `features` section of a config."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from searncli.config import key


def _check_patterns(patterns: Mapping[str, str]) -> Mapping[str, str]:
    for name, pattern in patterns.items():
        if not name.isidentifier():
            raise ValueError(f"{name!r} cannot name a pattern; use letters, digits and underscores")
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"{pattern[:200]!r} is not a regular expression: {error}") from None
    return patterns


def _check_names(paths: Mapping[str, str]) -> Mapping[str, str]:
    for name in paths:
        if not re.fullmatch(r"[^\W\d]\w*", name):
            raise ValueError(f"{name!r} cannot name a gazetteer; use letters, digits and underscores")
    return paths


def split_roles(roles: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(role.strip() for text in roles for role in text.split(","))


@dataclass(frozen=True)
class FeatureSettings:
    extend: tuple[tuple[str, ...], ...] = key((), "Templates to add to the task's own.")
    replace: tuple[tuple[str, ...], ...] | None = key(None, "Templates to use in place of the task's own.")
    patterns: Mapping[str, str] = key(
        {}, "Regular expressions by name; `w.NAME` is then an atom.", parse=_check_patterns
    )
    min_count: int = key(1, "A feature is kept if this many training sentences have it, or all.", minimum=1)
    numeric: tuple[str, ...] = key((), "The roles of the columns that hold numbers.", parse=split_roles)
    gazetteers: Mapping[str, str] = key(
        {}, "Lists by name, with an entry a line; `w.NAME` is then an atom.", path=True, parse=_check_names
    )
    clusters: str | None = key(None, "Brown clusters; `w.cluster` is then an atom.", path=True)
    vectors: str | None = key(None, "Word vectors as text; `w.vector` is then an atom.", path=True)
    vector_size: int = key(
        50, "The most principal components kept of the vectors.", minimum=1, maximum=10_000
    )
