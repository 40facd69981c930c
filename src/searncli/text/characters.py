"""What Unicode's properties say of characters: which end a sentence, and which scripts have no spaces."""

import unicodedata
from collections.abc import Iterator
from functools import cache

import numpy as np
import regex
from numpy.typing import NDArray

from searncli.data.blanks import code_points

# The kinds of character. An ALONE one is a mark of punctuation or a symbol.
BLANK, LETTER, DIGIT, ALONE, COMBINING, UNSPACED = range(6)
_UNKNOWN = -1

# Thai, Lao, Khmer and Burmese are `Complex_Context`: their lines are broken with a dictionary.
_UNSPACED_SCRIPTS = (
    r"\p{Line_Break=Complex_Context}\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Bopomofo}\p{Yi}\p{Tibetan}"
)
_UNSPACED_LETTER = rf"[\p{{Letter}}&&[{_UNSPACED_SCRIPTS}]--\p{{Line_Break=Break_Before}}]"
# Stops such as `。` and `።` only ever end a sentence. `.`, `!` and `?` have other uses, as in a URL.
_SURE_STOP = r"[\p{Sentence_Terminal}--\p{Sentence_Break=ATerm}--\p{ASCII}]"
_SURE_END = regex.compile(
    rf"(?V1)(?:{_SURE_STOP}|\p{{Sentence_Terminal}}(?<={_UNSPACED_LETTER}.)(?![\p{{ASCII}}--[ \n!?]]))"
    r"""\p{Sentence_Terminal}*+(?P<closers>(?:[\p{Pe}\p{Pf}]|["'](?=[ \n]))*+)"""
)
_GOES_ON = regex.compile(r"(?V1)[\p{Sentence_Break=SContinue}--\p{Dash}]|(?<=[\p{Pe}\p{Pf}])\p{Hiragana}")
_IS_UNSPACED = regex.compile(rf"(?V1){_UNSPACED_LETTER}")
_IS_STOP = regex.compile(r"\p{Sentence_Terminal}")


def kinds_of(text: str) -> NDArray[np.int8]:
    """Return the kind of each character of a text whose only blanks are spaces and line feeds."""
    codes, table = code_points(text), _known_kinds()
    kinds = table[codes]
    if len(new := np.unique(codes[kinds == _UNKNOWN])):
        table[new] = [_kind(chr(code)) for code in new.tolist()]
        kinds = table[codes]
    return kinds


def is_stop(character: str) -> bool:
    """Return whether the character can end a sentence."""
    return _IS_STOP.match(character) is not None


def sure_sentence_ends(text: str) -> Iterator[int]:
    """Yield the offset after each stop that ends a sentence whatever follows, and any closing marks.

    That is any stop but `.`, `!` and `?`, and those too after a script with no spaces. The exception is one
    that the sentence plainly goes on from, with a comma or with a Japanese particle after a quotation.
    """
    if not text.isascii():
        yield from (
            found.end() for found in _SURE_END.finditer(text) if not _GOES_ON.match(text, found.end())
        )


@cache
def _known_kinds() -> NDArray[np.int8]:
    """Return [code point]: its kind, filled in as characters are met."""
    return np.full(0x110000, _UNKNOWN, np.int8)


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character in " \n":
        return BLANK
    if category[0] == "M" or (category in ("Cf", "Sk") and not character.isascii()):
        return COMBINING
    if category[0] == "L":
        return UNSPACED if _IS_UNSPACED.match(character) else LETTER
    return DIGIT if category == "Nd" else ALONE
