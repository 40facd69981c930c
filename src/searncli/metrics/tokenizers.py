"""The tokenisers that split translations for scoring. As in sacreBLEU, any Unicode space separates words."""

import re
from collections.abc import Callable, Mapping, Sequence
from string import punctuation

# These are replaced in order, so `&amp;lt;` becomes `<`, but `&amp;quot;` does not become a quote.
_MARKUP = {"<skipped>": "", "&quot;": '"', "&amp;": "&", "&lt;": "<", "&gt;": ">"}
_SYMBOLS = str.maketrans({symbol: f" {symbol} " for symbol in punctuation if symbol not in "'-.,"})
_MARK_AFTER_NONDIGIT = re.compile(r"([^0-9])([.,])")
_MARK_BEFORE_NONDIGIT = re.compile(r"([.,])([^0-9])")
_DASH_AFTER_DIGIT = re.compile(r"(?<=[0-9])-")
# These are the characters that sacreBLEU takes for Chinese, which are not Unicode's. They include general
# punctuation and many symbols, and leave out the ideographs beyond U+FFFF.
_CHINESE = (
    "[\u2001-\u2a6d\u2e80-\u2fdf\u2ff0-\u303f\u3100-\u312f\u31a0-\u31ef\u3200-\u4db5\u4e00-\u9fbb"
    "\uf900-\ufa2d\ufa30-\ufa6a\ufa70-\ufad9\ufe10-\ufe1f\ufe30-\ufe4f\uff00-\uffef]"
)
_LONGEST_MEAN_WORD = 5.5  # characters; Thai that has been cut into words stays under this


def _mteval_13a(line: str) -> list[str]:
    """Split a line by the rules of NIST's mteval-v13a, which WMT uses.

    ASCII punctuation becomes a word of its own. The exceptions are an apostrophe, a full stop or comma
    between digits, and a hyphen that follows no digit.
    """
    for markup, text in _MARKUP.items():
        line = line.replace(markup, text)
    return _split_punctuation(f" {line} ")


def _split_punctuation(line: str) -> list[str]:
    line = _MARK_AFTER_NONDIGIT.sub(r"\1 \2 ", line.translate(_SYMBOLS))
    line = _MARK_BEFORE_NONDIGIT.sub(r" \1 \2", line)
    return _DASH_AFTER_DIGIT.sub(" - ", line).split()


def _chinese(line: str) -> list[str]:
    """Make each Chinese character and full-width mark a word, and split the rest as mteval-v13a does."""
    return _split_punctuation(re.sub(_CHINESE, r" \g<0> ", line.strip()))


def _characters(line: str) -> list[str]:
    return list("".join(line.split()))


def _international(line: str) -> list[str]:
    """Split a line by the international rules of mteval-v14.

    Any symbol becomes a word of its own, and so does any punctuation that does not stand between digits.
    """
    import regex

    line = regex.sub(r"(\P{N})(\p{P})", r"\1 \2 ", line)
    line = regex.sub(r"(\p{P})(\P{N})", r" \1 \2", line)
    return regex.sub(r"\p{S}", r" \g<0> ", line).split()


def lacks_spaces(lines: Sequence[str]) -> bool:
    """Return whether the lines are mostly long runs of a script that puts no spaces between words."""
    text = " ".join(lines)
    if text.isascii():
        return False
    import regex

    runs = regex.findall(r"[\p{Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=Complex_Context}]+", text)
    letters = sum(map(len, runs))
    return 3 * letters > len(text) and letters > _LONGEST_MEAN_WORD * len(text.split())


TOKENIZERS: Mapping[str, Callable[[str], list[str]]] = {
    "13a": _mteval_13a,
    "none": str.split,
    "zh": _chinese,
    "char": _characters,
    "intl": _international,
}
