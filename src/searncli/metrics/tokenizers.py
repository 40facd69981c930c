"""The tokenisers that split translations for scoring. As in sacreBLEU, any Unicode space separates words."""

import re
from collections.abc import Callable, Mapping
from string import punctuation

# These are replaced in order, so `&amp;lt;` becomes `<`, but `&amp;quot;` does not become a quote.
_MARKUP = {"<skipped>": "", "&quot;": '"', "&amp;": "&", "&lt;": "<", "&gt;": ">"}
_SYMBOLS = str.maketrans({symbol: f" {symbol} " for symbol in punctuation if symbol not in "'-.,"})
_MARK_AFTER_NONDIGIT = re.compile(r"([^0-9])([.,])")
_MARK_BEFORE_NONDIGIT = re.compile(r"([.,])([^0-9])")
_DASH_AFTER_DIGIT = re.compile(r"(?<=[0-9])-")


def _mteval_13a(line: str) -> list[str]:
    """Split a line by the rules of NIST's mteval-v13a, which WMT uses.

    ASCII punctuation becomes a word of its own. The exceptions are an apostrophe, a full stop or comma
    between digits, and a hyphen that follows no digit.
    """
    for markup, text in _MARKUP.items():
        line = line.replace(markup, text)
    line = f" {line.translate(_SYMBOLS)} "
    line = _MARK_AFTER_NONDIGIT.sub(r"\1 \2 ", line)
    line = _MARK_BEFORE_NONDIGIT.sub(r" \1 \2", line)
    return _DASH_AFTER_DIGIT.sub(" - ", line).split()


TOKENIZERS: Mapping[str, Callable[[str], list[str]]] = {"13a": _mteval_13a, "none": str.split}
