"""The punctuation marks that may stand at the edge of a word, and how to take them off it.

These tables are the only list of such marks. The rules in `searncli.text` split and join prose by them,
and `spelling.respell` finds words by them.
"""

import re

BRACKETS = {")": "(", "]": "[", "}": "{"}  # each closing bracket, with the one that it closes
# Each opening quote, with the marks that may close it. `“` opens in English and closes in German, and `»`
# goes both ways. The single quotes are escaped because they look like other characters.
QUOTES = {
    '"': '"',
    "'": "'",
    "“": "”",
    "„": "“”",
    "«": "»",
    "»": "«",
    "\u2018": "’",
    "\u201a": "\u2018’",
    "\u2039": "\u203a",
    "\u203a": "\u2039",
}
CLOSING_QUOTES = frozenset("".join(QUOTES.values()))
APOSTROPHES = "'’"
# The stops that come off a word's end. A translation model's words were cut by these, so none can be added.
# Where sentences end is another matter, which `text.characters` takes from Unicode.
STOPS = frozenset(".!?।؟")

# Quotes are in neither set, since only their context tells whether they open or close.
OPENERS = frozenset([*BRACKETS.values(), *"¿¡"])  # written against the next word
CLOSERS = STOPS | {*",;:…،؛", *BRACKETS}  # written against the previous word

LEADING = "".join(OPENERS | QUOTES.keys())  # all that may stand before a word, as a string for `lstrip`
TRAILING = "".join(CLOSERS | CLOSING_QUOTES)  # all that may stand after it

_DECADE = re.compile(r"'\d\ds")  # '90s, whose apostrophe opens no quote


def peel(piece: str) -> tuple[str, str, str]:
    """Divide a text with no spaces into the marks before its word, the word, and the marks after.

    For example, `("yes").` gives `("`, `yes` and `").`.
    """
    rest = piece if _DECADE.match(piece) else piece.lstrip(LEADING)
    end = len(rest.rstrip(TRAILING))
    # A bracket that opened inside the word also closes inside it, as in `friend(s)` or a URL.
    for mark in rest[end:]:
        is_open = mark in BRACKETS and rest.count(BRACKETS[mark], 0, end) > rest.count(mark, 0, end)
        if not is_open:
            break
        end += 1
    return piece[: len(piece) - len(rest)], rest[:end], rest[end:]
