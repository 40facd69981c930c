"""Find where runs of one kind of character end: runs of letters, runs of digits, and single marks."""

import numpy as np
from numpy.typing import NDArray

from searncli.data.blanks import code_points, text_of
from searncli.runtime.arrays import Bools
from searncli.text.characters import ALONE, BLANK, COMBINING, DIGIT, LETTER, UNSPACED, kinds_of


def with_base_kinds(kinds: NDArray[np.int8]) -> NDArray[np.int8]:
    """Return the kinds, with that of its base character for each combining one."""
    combining = kinds == COMBINING
    if not combining.any():
        return kinds
    return kinds[np.maximum.accumulate(np.where(combining, 0, np.arange(len(kinds))))]


def ends_run(kinds: NDArray[np.int8]) -> Bools:
    """Tell, for each character but the last, whether a run ends with it.

    Each character of a script with no spaces is a run of its own, with any marks that combine with it.
    """
    here, following = with_base_kinds(kinds)[:-1], kinds[1:]
    changes = (here != following) | (here == ALONE) | (here == UNSPACED) | (following == BLANK)
    ends: Bools = (kinds[:-1] != BLANK) & (following != COMBINING) & changes
    return ends


def spaced_out(lines: str) -> str:
    """Return single-spaced lines with a space between any two runs. Letters and digits make one run."""
    kinds = kinds_of(lines)
    joined = ends_run(np.where(kinds == DIGIT, np.int8(LETTER), kinds)) & (kinds[1:] != BLANK)
    return text_of(np.insert(code_points(lines), np.flatnonzero(joined) + 1, ord(" ")))
