"""The rule for where sentences end, in any script."""

import re
from collections.abc import Callable

import numpy as np

from searncli.data.blanks import code_points
from searncli.data.punctuation import BRACKETS, CLOSING_QUOTES
from searncli.runtime.arrays import Ints
from searncli.text.characters import is_stop, sure_stops, with_straight_quotes

# The marks that may follow a stop within its sentence. The quote that is left out mostly opens.
_AFTER_STOP = "".join({*BRACKETS, *CLOSING_QUOTES, *"」』\uff09"} - {"\u2039"})
_INITIALS = re.compile(r"\W*(?:[^\W\d]\.)+")  # U.S. and a lone J., after which no sentence ends
_NEXT_LETTER = re.compile(r" [^\w \n]*(\w)")

Test = Callable[[str], bool]


def sentence_ends(text: str, is_abbreviation: Test, may_be_abbreviation: Test) -> Ints:
    """Return the offsets at which sentences end, in a text as `Splitter.split` takes it.

    Besides the sure ends, those are the ends of paragraphs, and each stop before a space that ends no
    abbreviation and precedes no lower-case word. `is_abbreviation` is asked about a word with its stop.

    A writer who has used no capital in a sentence will not start the next with one. Such a sentence ends
    before a lower-case word too, unless its last word `may_be_abbreviation`.
    """
    sure, text = [end for _, end in sure_stops(text)], with_straight_quotes(text)
    codes = code_points(text)
    blanks = np.flatnonzero((codes == ord(" ")) | (codes == ord("\n")))
    is_space, lasts = codes[blanks] == ord(" "), codes[blanks - 1]
    marks = [
        code
        for code in np.flatnonzero(np.bincount(lasts)).tolist()
        if chr(code) in _AFTER_STOP or is_stop(chr(code))
    ]
    possible = np.flatnonzero(is_space & np.isin(lasts, np.array(marks, np.int64)))
    ends = [*blanks[~is_space].tolist(), *sure]
    read, has_capital = 0, False  # whether the sentence has a capital before the offset `read`
    for start, end in zip(
        np.append(0, blanks + 1)[possible].tolist(), blanks[possible].tolist(), strict=True
    ):
        word = text[start:end].lstrip("([\"'")
        if not is_stop(word.rstrip(_AFTER_STOP)[-1:]) or _INITIALS.fullmatch(word):
            continue
        following = _NEXT_LETTER.match(text, end)
        if following and following[1].islower():
            _, new_paragraph, part = text[read:end].rpartition("\n")
            has_capital = (has_capital and not new_paragraph) or part != part.lower()
            trails_off = word[-1] in "…" + _AFTER_STOP or word.endswith("..")
            goes_on = has_capital or trails_off or may_be_abbreviation(word)
        else:
            goes_on = is_abbreviation(word)
            if goes_on:
                continue
        read = end
        if not goes_on:
            ends.append(end)
            has_capital = False
    return np.unique(np.array(ends, np.int64))
