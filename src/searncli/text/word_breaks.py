"""Where words part with no space between them, as at a dash, and where they never do, as in an address."""

import re
from collections.abc import Callable, Iterable

from searncli.data.punctuation import peel
from searncli.data.spans import Extent

# Each alternative of these patterns starts with a plain character, which lets `re` skip ahead quickly.
_DASH = re.compile(
    r"——*|――*|\u2013(?<!\d.)|\u2013(?!\d)|-(?<![-=<].)--*+(?![=>])"
    r"|……*|\.(?<![./].)\.\.*+(?!/)"  # an ellipsis, but not the dots of a path
)
_SIGN_OF_ADDRESS = re.compile(r"@|://|\.(?<=www\.)|\.(?<=WWW\.)|\.(?:com|org|net|edu|gov)\b")
# Scripts with no spaces are left out, since their text goes on directly after an address. They are
# masked in the text, since a pattern that repeated these wide ranges would be slow to compile.
_UNSPACED = r"[\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff\uff00-\uffef]"
_NAME = r"[^\W_]"
_HOST = rf"(?:{_NAME}|-)++(?:\.(?:{_NAME}|-)++)++"
_PATH = r'[^\s<>\[\]"`*—…]'
_ADDRESS = re.compile(
    rf"(?<!{_NAME})(?:[A-Za-z]++://{_PATH}+|(?i:mailto:)?{_NAME}(?:{_NAME}|[_+%-]|\.++(?=@)|\.(?!\.))*+@{_HOST}"
    rf"|{_HOST}(?i:(?<=\.com|\.org|\.net|\.edu|\.gov))(?:/{_PATH}*)?|(?i:www)\.{_HOST}(?:/{_PATH}*)?)"
)
_LONGEST_START, _LONGEST_END = 100, 2000  # characters of an address before its first sign, and after
_LONGEST_PIECE = 200  # characters on either side of a mark that are looked at


def addresses(text: str) -> list[Extent]:
    """Return where the web and mail addresses lie, without any punctuation that follows them."""
    found: list[Extent] = []
    done, shown = 0, text if text.isascii() else re.sub(_UNSPACED, "<", text)
    for sign in _SIGN_OF_ADDRESS.finditer(text):
        if sign.start() < done:
            continue
        earliest = max(done, sign.start() - _LONGEST_START)
        starts = range(max(earliest, text.rfind(" ", earliest, sign.start()) + 1), sign.start())
        tries = (_ADDRESS.match(shown, start, sign.end() + _LONGEST_END) for start in starts)
        done = sign.start()
        if address := next((each for each in tries if each and each.end() >= sign.end()), None):
            done = address.start() + len(peel(address[0])[1])
            found.append((address.start(), done))
    return found


def dashes(text: str, is_known: Callable[[str], bool]) -> list[Extent]:
    """Return where each dash or ellipsis lies that parts two words. A range of numbers has none."""
    found = (each for each in _DASH.finditer(text) if each[0] != ".." or text[each.end()].isalnum())
    return between_words(text, (each.span() for each in found), is_known)


def between_words(text: str, marks: Iterable[Extent], is_known: Callable[[str], bool]) -> list[Extent]:
    """Return those of the marks that are not part of an address, or of a longer word that the model knows."""
    kept = []
    for start, end in marks:
        before = text[max(start - _LONGEST_PIECE, 0) : start].rpartition(" ")[2].rpartition("\n")[2]
        after = text[end : end + _LONGEST_PIECE].partition(" ")[0].partition("\n")[0]
        mark = text[start:end]
        word = peel(piece := before + mark + after)[1]
        is_in_word = len(word) > len(mark) and mark in word and is_known(word)
        if not is_in_word and not any(first <= len(before) < last for first, last in addresses(piece)):
            kept.append((start, end))
    return kept
