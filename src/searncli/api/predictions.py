"""What `Model.predict` returns for one sentence."""

from collections.abc import Mapping, Sequence
from typing import Any


class PredictedColumns(dict[str, list[str]]):
    """A dictionary of a sentence's predicted columns. It keeps the sentence, so that `train` can read it."""

    __slots__ = ("line", "tokens")
    tokens: Sequence[Any]
    line: str | None  # the column that holds one line for the whole sentence, as a translation does

    @classmethod
    def of(
        cls, columns: Mapping[str, list[str]], tokens: Sequence[Any], line: str | None
    ) -> "PredictedColumns":
        found = cls(columns)
        found.tokens, found.line = tokens, line
        return found
