"""The Penn Treebank's names for brackets in words, such as `-LRB-`, which a tree cannot hold as they are."""

import re

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_NAME = re.compile("|".join(_BRACKETS))
_ESCAPES = str.maketrans({"(": "-LRB-", ")": "-RRB-", " ": "_", "\t": "_"})


def escaped(text: str) -> str:
    """Return a word or tag in a spelling that reads back from a tree as one token."""
    return text.translate(_ESCAPES)


def unescaped(text: str) -> str:
    """Return the text with each bracket's name replaced by the bracket."""
    return _NAME.sub(lambda name: _BRACKETS[name[0]], text)
