"""Escapes for the words and labels that a format could not otherwise hold.

Trees use the Penn Treebank's names for brackets, such as `-LRB-`. Other formats use numeric character
references, as Moses does: `&#124;` is `|`. Each format escapes only what it must.
"""

import re
from functools import cache

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_NAME = re.compile("|".join(_BRACKETS))
_ESCAPES = str.maketrans({"(": "-LRB-", ")": "-RRB-", " ": "_", "\t": "_"})


def escaped(text: str) -> str:
    """Return a word or tag in a spelling that reads back from a tree as one token."""
    return text.translate(_ESCAPES)


def unescaped(text: str) -> str:
    """Return the text with each bracket's name replaced by the bracket."""
    return _NAME.sub(lambda name: _BRACKETS[name[0]], text)


def with_bracket_names(text: str) -> str:
    """Return the text with each bracket replaced by its name."""
    for name, bracket in _BRACKETS.items():
        text = text.replace(bracket, name)
    return text


def with_references(text: str, characters: str) -> str:
    """Return the text with a reference in place of each of these characters."""
    return _patterns(characters)[0].sub(lambda found: f"&#{ord(found[0])};", text)


def without_references(text: str, characters: str) -> str:
    """Undo `with_references`."""
    return _patterns(characters)[1].sub(lambda found: chr(int(found[1])), text) if "&#" in text else text


@cache
def _patterns(characters: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return what to escape and what to unescape. An `&` is escaped only where it would start a reference."""
    codes = "|".join(str(ord(each)) for each in f"&{characters}")
    return re.compile(f"[{re.escape(characters)}]|&(?=#(?:{codes});)"), re.compile(f"&#({codes});")
