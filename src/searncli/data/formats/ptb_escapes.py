"""The Penn Treebank's names for brackets, which it cannot write as they are."""

import re

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_NAME = re.compile("|".join(_BRACKETS))
_ESCAPES = str.maketrans({"(": "-LRB-", ")": "-RRB-", " ": "_", "\t": "_"})


def escaped(text: str) -> str:
    """A word or tag that reads back from a tree as one token."""
    return text.translate(_ESCAPES)


def unescaped(text: str) -> str:
    return _NAME.sub(lambda name: _BRACKETS[name[0]], text)
