"""What `Model.predict` returns for one sentence."""

from collections.abc import Mapping, Sequence
from typing import Any


class PredictedColumns(dict[str, list[str]]):
    """A dictionary of a sentence's predicted columns. It remembers the sentence, so that it can be trained on."""

    __slots__ = ("tokens",)
    tokens: Sequence[Any]

    @classmethod
    def of(cls, columns: Mapping[str, list[str]], tokens: Sequence[Any]) -> "PredictedColumns":
        found = cls(columns)
        found.tokens = tokens
        return found
