from collections.abc import Sequence

from searncli.data import Column
from searncli.runtime.arrays import Ints

class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None: ...
    def number(self, word: str | None) -> int:
        """Return the index of the word's last occurrence, or MISSING."""

    def numbers(self, column: Column) -> Ints:
        """Return [token]: the index of each token's value among the words, or MISSING."""
