"""Give words back the Unicode spelling that the user wrote, after a model has seen them in NFC."""

import re
from collections.abc import Iterable
from unicodedata import normalize

from searncli.data.punctuation import APOSTROPHES, peel


def respell(line: str, written: Iterable[str]) -> str:
    """Return `line`, which is in NFC, with each word that also occurs in `written` spelled as it is there.

    A name that a translation copies from its source thus keeps its decomposed accents. `written` holds
    the source's space-separated pieces, which may have punctuation attached.
    """
    original: dict[str, str] = {}  # by the NFC form, for the words that NFC changes
    for piece in written:
        _, peeled, _ = peel(piece)
        for word in re.split(f"[{APOSTROPHES}]", peeled):
            composed = normalize("NFC", word)
            if composed != word:
                original[composed] = word
    if not original:
        return line
    choices = "|".join(map(re.escape, sorted(original, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{choices})(?!\w)", lambda found: original[found[0]], line)
