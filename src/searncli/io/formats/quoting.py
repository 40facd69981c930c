"""Refuse a spreadsheet's quotes, which would otherwise become parts of words and labels."""

import re
from collections.abc import Callable

import numpy as np

from searncli.data import Column
from searncli.runtime.errors import SearnError

_QUOTED = re.compile(r'"(?:[^"]|"")++"')


def refuse_quoted(column: Column, where: Callable[[int], str], fewest: int = 1) -> None:
    """Raise SearnError if the column's quotes are those that a spreadsheet adds on export.

    `where` gives a row's `file:line`. At least `fewest` distinct values must be quoted.
    """
    if '"' not in "".join(column.values):
        return
    counts = column.counts()
    quoted = set(filter(_QUOTED.fullmatch, counts))
    bare = "".join(value for value in counts if value not in quoted)
    if len(quoted) < fewest or '"' in bare:
        return
    # An export quotes all fields, or all with a quote in them, and Excel all with a comma too.
    inner = "".join(value[1:-1] for value in quoted)
    if '"' in inner or ("," in inner and "," not in bare) or (not bare and len(quoted) > 2):
        row = int(np.argmax(column.encode(dict.fromkeys(quoted, 1))))
        raise SearnError(
            f"{where(row)}: {column.values[column.ids[row]][:60]} is quoted, as in a spreadsheet's export; "
            "save the file without quotes, or give a table a header row such as word,label"
        )
