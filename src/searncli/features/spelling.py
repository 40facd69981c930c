"""Spellings: the functions from a string to a string that atoms apply to a word.

For `Route66`, `lower` gives `route66`, `norm` gives `route00`, `shape` gives `Xxxdd`, `outline` gives `Xxd`
and `suffix3` gives `e66`. Shapes follow Unicode's categories, so they suit any script.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

Spelling = Callable[[str], str | None]  # None means that the word has no value, and gives no feature

_AFFIX = re.compile(r"(prefix|suffix)([1-9][0-9]?)")
_RUNS = re.compile(r"(.)\1+", re.DOTALL)
_DIGITS = re.compile(r"\d")
# The symbol in a shape for each Unicode category. Characters of other categories stand for themselves.
_SYMBOLS = {"Lu": "X", "Lt": "X", "Ll": "x", "Lo": "a", "Lm": "a", "Mn": "", "Mc": "", "Nd": "d", "So": "§"}


class _Shapes(dict[int, str]):
    """A table for `str.translate` that finds the symbol of each character when it is first met."""

    def __missing__(self, code: int) -> str:
        symbol = self[code] = _SYMBOLS.get(unicodedata.category(chr(code)), chr(code))
        return symbol


_SHAPES = _Shapes()


@lru_cache(1 << 16)
def _shorten(shape: str, longest: int) -> str:
    """Cut each run of one symbol to at most `longest` characters."""
    return _RUNS.sub(lambda run: run[0][:longest], shape)


def _script(word: str) -> str:
    """Return the outline, with its script's name for a run of letters that have no case, as `<KATAKANA>`."""
    if word.isascii():
        return _shorten(word[:24].translate(_SHAPES), 1)
    symbols = (
        f"<{re.split('[ -]', unicodedata.name(each, '?').removeprefix('HALFWIDTH '))[0]}>"
        if symbol == "a"
        else symbol
        for each in word[:24]
        if (symbol := _SHAPES[ord(each)])
    )
    return "".join(symbol for symbol, _ in groupby(symbols))


def _case(word: str) -> str:
    if word.islower():
        return "lower"
    if word.isupper():
        return "upper" if len(word) > 1 else "title"
    if word[:1].isupper():
        return "title"
    return "none" if word == word.lower() else "mixed"


SPELLINGS: Mapping[str, Spelling] = {
    "lower": str.lower,
    "norm": lambda word: word.lower() if word.isalpha() else _DIGITS.sub("0", word.lower()),
    "shape": lambda word: _shorten(word[:24].translate(_SHAPES), 2),
    "outline": lambda word: _shorten(word[:24].translate(_SHAPES), 1),
    "script": _script,
    "case": _case,
    "length": lambda word: str(min(len(word), 12)),
}


def spelling(column: str, name: str, patterns: Mapping[str, str]) -> Spelling | None:
    """Return the spelling that `name` means for this column, or None if there is none.

    The name may be one of the user's patterns, an affix such as `suffix3`, a morphological feature of the
    `feats` column such as `Case`, or one of `SPELLINGS`. They are tried in that order.
    """
    if name in patterns:
        return _matcher(re.compile(patterns[name]))
    if affix := _AFFIX.fullmatch(name):
        size = int(affix[2])
        return itemgetter(slice(size) if affix[1] == "prefix" else slice(-size, None))
    if column == "feats" and name[:1].isupper():
        feature = re.compile(rf"(?:^|\|){name}=([^|]*)")
        return lambda feats: found[1] if (found := feature.search(feats)) else None
    return SPELLINGS.get(name)


def _matcher(pattern: re.Pattern[str]) -> Spelling:
    """Return a spelling that gives `no`, or else `yes` followed by the text of the pattern's groups."""

    def match(word: str) -> str:
        found = pattern.search(word)
        return "no" if found is None else "|".join(("yes", *found.groups("")))

    return match
