from collections.abc import Sequence

from searncli.data import Column
from searncli.features.spelling import Spelling
from searncli.runtime.arrays import Ints

class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None: ...
    def number(self, word: str | None) -> int:
        """Return the index of the word's last occurrence, or MISSING."""

    def numbers(self, column: Column) -> Ints:
        """Return [token]: the index of each token's value among the words, or MISSING."""

class SpellingNumbers:
    def __init__(self, steps: list[tuple[int, Spelling]], look_ups: list[tuple[int, Vocabulary]]) -> None:
        """Each step applies a spelling to the result of an earlier one. Step 0 is the word itself."""
    def __call__(self, word: str) -> list[int]: ...
