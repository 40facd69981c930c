"""Cut a script that has no spaces into the words of a vocabulary."""

import unicodedata
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from searncli.data.blanks import code_points
from searncli.runtime.arrays import Ints
from searncli.text.characters import ALONE, BLANK, COMBINING, UNSPACED, is_stop
from searncli.text.runs import with_base_kinds

_LONGEST_WORD = 24  # characters


class UnspacedWords:
    """Cuts by maximum matching: it takes the longest known word, or else one character, again and again."""

    def __init__(self, known: Collection[str]) -> None:
        self._words = frozenset(
            word for word in known if not word.isascii() and 1 < len(word) <= _LONGEST_WORD
        )
        self._longest: dict[str, int] = {}  # the length of the longest word, by its first character
        for word in self._words:
            self._longest[word[0]] = max(len(word), self._longest.get(word[0], 0))

    def ends(self, text: str, kinds: NDArray[np.int8]) -> Ints:
        """Return the offsets of the cuts within and around such a script, and around its punctuation."""
        codes = code_points(text)
        marks = [code for code in np.unique(codes[kinds == ALONE]).tolist() if _stands_alone(chr(code))]
        own = (with_base_kinds(kinds) == UNSPACED) | np.isin(codes, marks)
        is_cut = np.append(False, (own[:-1] | own[1:]) & (kinds[:-1] != BLANK) & (kinds[1:] != COMBINING))
        if self._words:
            self._join_known(text, np.flatnonzero(kinds == UNSPACED).tolist(), is_cut)
        return np.flatnonzero(is_cut)

    def _join_known(self, text: str, letters: list[int], is_cut: NDArray[np.bool_]) -> None:
        """Take back, in place, the cuts inside known words that start at these letters."""
        done = 0
        for start in letters:
            if start >= done and text[start] in self._longest:
                ends = range(min(start + self._longest[text[start]], len(text) - 1), start + 1, -1)
                done = next((end for end in ends if text[start:end] in self._words and is_cut[end]), start)
                is_cut[start + 1 : done] = False


def _stands_alone(mark: str) -> bool:
    """Return whether a mark has no space beside it even between words, as a full-width comma has none."""
    is_wide = unicodedata.east_asian_width(mark) in ("W", "F", "H") and unicodedata.category(mark)[0] == "P"
    return not mark.isascii() and (is_wide or (is_stop(mark) and mark != "…"))
