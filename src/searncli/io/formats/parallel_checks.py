"""Check a one-file table of parallel text for fields that are not sentences, such as ids or scores."""

import re
from collections.abc import Sequence

from searncli.data import Column
from searncli.io.formats.quoting import refuse_quoted
from searncli.io.streams.lines import Lines
from searncli.runtime.errors import SearnError, log

_FEWEST_LINES = 3  # to judge a side by
_NOT_SENTENCES = {
    "ids or scores": re.compile(r"-?[0-9]+([.,][0-9]+)?([eE][-+]?[0-9]+)?"),
    "word alignments": re.compile(r"[0-9]+-[0-9]+( [0-9]+-[0-9]+)*+"),
    "addresses or credits": re.compile(r"https?://\S+|CC-BY .*"),  # the latter as in Tatoeba's pairs
}
_HEADING = re.compile(r"(source|src|target|tgt|trg|reference|ref|en|eng|english)([-_ ]?text)?", re.IGNORECASE)


def check_sides(sides: Sequence[Lines]) -> None:
    """Refuse a field that would pass for the source or a reference, and warn of a header row."""
    for number, side in enumerate(sides, 1):
        lines = [text.strip(" ") for text in side.texts[1:] if text]  # the first may be a heading
        for kind, pattern in _NOT_SENTENCES.items():
            if len(lines) >= _FEWEST_LINES and all(map(pattern.fullmatch, lines)):
                raise SearnError(
                    f"{side.name}: field {number} holds {kind}, such as {lines[0][:60]!r}; cut it away, "
                    "or if it is a side, give two files as SOURCE,TARGET"
                )
        refuse_quoted(Column.of(side.texts), side.where, _FEWEST_LINES)
    first = [side.texts[0].strip(" ") for side in sides]
    if any(map(_HEADING.fullmatch, first)) and all(len(field.split()) <= 2 for field in first):
        log.warning(f"{sides[0].where(0)}: this looks like a header row, and is read as a pair; delete it")
