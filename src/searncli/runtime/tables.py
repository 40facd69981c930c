"""Take tables that may come from a file. Each function raises ValueError unless the table is as it says."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from searncli.runtime.arrays import LARGEST, is_within

Tables = Mapping[str, Sequence[str] | NDArray[Any]]  # named strings and arrays, as a model saves them


def checked_strings(tables: Tables, name: str, *, fewest: int = 0) -> list[str]:
    return list(checked_string_sequence(tables, name, fewest=fewest))


def checked_string_sequence(tables: Tables, name: str, *, fewest: int = 0) -> Sequence[str]:
    """The same without a copy, for a `Vocabulary`."""
    table = tables.get(name)
    if table is None or isinstance(table, np.ndarray) or len(table) < fewest:
        raise ValueError(f"the table {name} lacks its strings")
    return table


def checked_numbers(
    tables: Tables, name: str, dtype: type, *shape: int, least: float = 0, most: float = LARGEST
) -> NDArray[Any]:
    table = tables.get(name)
    if not isinstance(table, np.ndarray) or table.dtype != dtype or table.shape != shape:
        raise ValueError(f"the table {name} has the wrong type or shape")
    if not is_within(table, least, most):
        raise ValueError(f"the table {name} has a number out of range")
    return table


def shape_of(tables: Tables, name: str, axes: int) -> tuple[int, ...]:
    """Return the shape of an array that must have this many axes, none of them empty."""
    table = tables.get(name)
    if not isinstance(table, np.ndarray) or table.ndim != axes or not table.size:
        raise ValueError(f"the table {name} has the wrong type or shape")
    return table.shape
