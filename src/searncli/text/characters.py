"""What Unicode's properties say of characters: which end a sentence, and which scripts have no spaces."""

import unicodedata
from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from searncli.data.blanks import Codes, code_points
from searncli.data.typography import CURLY_QUOTES, unicode_pattern

# The kinds of character. An ALONE one is a mark of punctuation or a symbol.
BLANK, LETTER, DIGIT, ALONE, COMBINING, UNSPACED = range(6)
_UNKNOWN = -1
_FIRST_EMOJI = 0x2190

# Thai, Lao, Khmer and Burmese are `Complex_Context`: their lines are broken with a dictionary.
_UNSPACED_SCRIPTS = (
    r"\p{Line_Break=Complex_Context}\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Bopomofo}\p{Yi}\p{Tibetan}"
)
_UNSPACED_LETTER = rf"[\p{{Letter}}&&[{_UNSPACED_SCRIPTS}]--\p{{Line_Break=Break_Before}}]"
# Stops such as `。` and `።` only ever end a sentence. `.`, `!` and `?` have other uses, as in a URL.
_SURE_STOP = r"[\p{Sentence_Terminal}--\p{Sentence_Break=ATerm}--\p{ASCII}]"
_SURE_END = (
    rf"(?:{_SURE_STOP}|\p{{Sentence_Terminal}}(?<={_UNSPACED_LETTER}.)(?![\p{{ASCII}}--[ \n!?]]))"
    r"""\p{Sentence_Terminal}*+(?:[\p{Pe}\p{Pf}]|["'](?=[ \n]))*+"""
)
_GOES_ON = r"[\p{Sentence_Break=SContinue}--\p{Dash}]|(?<=[\p{Pe}\p{Pf}\x22])\p{Hiragana}"


def kinds_of(text: str) -> NDArray[np.int8]:
    """Return the kind of each character of a text whose only blanks are spaces and line feeds."""
    kinds = _kinds_of_codes(codes := code_points(text))
    if "\u200d" in text:  # A zero-width joiner makes one emoji of those on either side of it.
        joined = np.flatnonzero(codes[:-1] == 0x200D) + 1
        kinds[joined[(kinds[joined] == ALONE) & (codes[joined] >= _FIRST_EMOJI)]] = COMBINING
    return kinds


def _kinds_of_codes(codes: Codes) -> NDArray[np.int8]:
    table = _known_kinds()
    kinds = table.take(codes)
    if len(new := np.flatnonzero(np.bincount(codes[kinds == _UNKNOWN]))):
        table[new] = [_kind(chr(code)) for code in new.tolist()]
        kinds = table[codes]
    return kinds


def is_stop(character: str) -> bool:
    """Return whether the character can end a sentence."""
    if character.isascii():
        return character in (".", "!", "?")
    return character == "…" or _is_terminal(character)


def _is_terminal(character: str) -> bool:
    return unicode_pattern(r"\p{Sentence_Terminal}").match(character) is not None


def with_straight_quotes(text: str) -> str:
    """Return the text with a straight quote for each curly one, which moves no offset."""
    for straight, curlies in () if text.isascii() else CURLY_QUOTES.items():
        for curly in curlies:
            text = text.replace(curly, straight)
    return text


def sure_stops(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each stop that ends a sentence whatever follows, with its closing marks.

    That is any stop but `.`, `!` and `?`, and those too after a script with no spaces. The exception is one
    that the sentence plainly goes on from, with a comma or with a Japanese particle after a quotation.
    """
    if text.isascii():
        return
    # A slow search for the whole pattern starts only at the few characters that can begin it.
    codes, sure_end, goes_on = code_points(text), unicode_pattern(_SURE_END), unicode_pattern(_GOES_ON)
    wide = np.flatnonzero(codes > 127)
    marks = np.unique(codes[wide[_kinds_of_codes(codes[wide]) == ALONE]]).tolist()
    after_wide = wide[wide + 1 < len(codes)] + 1
    starts = np.union1d(
        wide[np.isin(codes[wide], [code for code in marks if _is_terminal(chr(code))])],
        after_wide[np.isin(codes[after_wide], code_points(".!?"))],
    )
    quotes, paragraphs = np.flatnonzero(codes == ord('"')), np.append(0, np.flatnonzero(codes == ord("\n")))
    done = 0
    for start in starts.tolist():
        if start >= done and (found := sure_end.match(text, start)):
            done = found.end()
            if text.startswith('"', done):  # it closes, if an odd number of its paragraph's come before it
                paragraph = paragraphs[paragraphs.searchsorted(done) - 1]
                done += int(quotes.searchsorted(done) - quotes.searchsorted(paragraph)) % 2
            if not goes_on.match(text, done):
                yield start, done


@cache
def _known_kinds() -> NDArray[np.int8]:
    """Return [code point]: its kind, filled in as characters are met."""
    table = np.full(0x110000, _UNKNOWN, np.int8)
    table[:128] = [_kind(chr(code)) for code in range(128)]
    return table


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character in " \n":
        return BLANK
    if category[0] == "M" or (category in ("Cf", "Sk") and not character.isascii()):
        return COMBINING
    if category[0] == "L":
        return (
            UNSPACED
            if not character.isascii() and unicode_pattern(_UNSPACED_LETTER).match(character)
            else LETTER
        )
    return DIGIT if category == "Nd" else ALONE
