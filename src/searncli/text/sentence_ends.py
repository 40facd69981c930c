"""The rule for where sentences end, in any script."""

import re
from collections.abc import Callable

import numpy as np

from searncli.data.blanks import code_points
from searncli.data.punctuation import BRACKETS, CLOSING_QUOTES
from searncli.runtime.arrays import Ints
from searncli.text.characters import is_stop, sure_stops

# The marks that may follow a stop within its sentence. The two quotes that are left out mostly open.
_AFTER_STOP = "".join({*BRACKETS, *CLOSING_QUOTES, *"」』\uff09"} - {"\u2018", "\u2039"})
_INITIALS = re.compile(r"\W*(?:[^\W\d]\.)+")  # U.S. and a lone J., after which no sentence ends
_NEXT_LETTER = re.compile(r" [^\w \n]*(\w)")


def sentence_ends(text: str, is_abbreviation: Callable[[str], bool]) -> Ints:
    """Return the offsets at which sentences end, in a text as `Splitter.split` takes it.

    Besides the sure ends, those are the ends of paragraphs, and each stop before a space that ends no
    abbreviation and precedes no lower-case word. `is_abbreviation` is asked about a word with its stop.
    """
    codes = code_points(text)
    blanks = np.flatnonzero((codes == ord(" ")) | (codes == ord("\n")))
    is_space, lasts = codes[blanks] == ord(" "), codes[blanks - 1]
    marks = [
        code
        for code in np.flatnonzero(np.bincount(lasts)).tolist()
        if chr(code) in _AFTER_STOP or _is_stop(chr(code))
    ]
    possible = np.flatnonzero(is_space & np.isin(lasts, np.array(marks, np.int64)))
    ends = [*blanks[~is_space].tolist(), *(end for _, end in sure_stops(text))]
    for start, end in zip(
        np.append(0, blanks + 1)[possible].tolist(), blanks[possible].tolist(), strict=True
    ):
        word = text[start:end]
        if _is_stop(word.rstrip(_AFTER_STOP)[-1:]) and not _INITIALS.fullmatch(word):
            following = _NEXT_LETTER.match(text, end)
            if not (following and following[1].islower()) and not is_abbreviation(word.lstrip("([\"'“")):
                ends.append(end)
    return np.unique(np.array(ends, np.int64))


def _is_stop(character: str) -> bool:
    return character in (".", "!", "?", "…") or (not character.isascii() and is_stop(character))
