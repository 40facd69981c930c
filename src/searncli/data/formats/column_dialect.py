"""How a column file is written, judged from its first lines, and the look-alikes to refuse."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Self

from searncli.data.formats.plain_text import single_spaced

DOCSTART = re.compile(r"[ \t]*-DOCSTART-([ \t]|$)", re.IGNORECASE)
# Comments that no token line resembles. `#` and `#hashtag` are tokens.
METADATA = re.compile(r"# [^\t=]+ =( |$)|# ?\w+=[^ \t]+$|#\w+ = [^ \t]|# new(doc|par)$|# id \S+\s\w+=")
SAMPLE_ROWS = 1000

EXPORT_SEPARATORS = {",": "commas", ";": "semicolons", "|": "bars"}


@dataclass(frozen=True)
class Dialect:
    separator: str  # a tab, and then tokens may hold spaces; or a space, which stands for any run of blanks
    width: int

    @classmethod
    def of(cls, rows: list[str]) -> Self:
        """The dialect that most of these token lines share; of equals, the earliest line's."""
        spaced = [row.count(" ") + 1 for row in single_spaced(rows)]
        if 2 * sum("\t" in row.lstrip(" \t") for row in rows) >= len(rows):
            tabbed = _commonest([row.count("\t") + 1 for row in _single_tabbed(rows)])
            # If every row has the same spaces beside its tabs, they part columns too: `dog NN<tab>B-NP`.
            if len(rows) < 3 or len(set(spaced)) > 1 or spaced[0] == tabbed:
                return cls("\t", tabbed)
        return cls(" ", _commonest(spaced))

    def tidy(self, rows: list[str]) -> list[str]:
        """The rows with exactly one separator between fields."""
        return _single_tabbed(rows) if self.separator == "\t" else single_spaced(rows)

    def is_comment(self, line: str) -> bool:
        """Whether a line that stands before a sentence is a comment."""
        if METADATA.match(line):
            return True
        if self.separator == "\t":
            return line.startswith("# ") and "\t" not in line
        return line.startswith("# ") and single_spaced([line])[0].count(" ") + 1 != self.width


def sample_rows(lines: list[str]) -> list[str]:
    """The first lines that would be tokens in a column file, without the doubtful ones if possible."""
    rows = (line for line in lines if line and not DOCSTART.match(line) and not METADATA.match(line))
    likely = list(islice(rows, SAMPLE_ROWS))
    return [row for row in likely if not row.startswith("# ")] or likely


def export_separator(rows: list[str]) -> str | None:
    """The character that parts these rows' fields, if they are a spreadsheet's export."""
    words = [re.split("[ \t]", row.lstrip(" \t"))[0] for row in rows]
    for separator in EXPORT_SEPARATORS:
        parted = sum(separator in word[1:] and word != "|||" for word in words)
        if parted > 0.6 * len(rows) and parted > 1:
            return separator
    return None


def _single_tabbed(rows: list[str]) -> list[str]:
    text = "\n".join(rows)
    if text.startswith((" ", "\t")) or any(
        blanks in text for blanks in ("\t\t", " \t", "\t ", "\n ", "\n\t")
    ):
        return ["\t".join(filter(None, (field.strip(" ") for field in row.split("\t")))) for row in rows]
    return rows


def _commonest(values: list[int]) -> int:
    return Counter(values).most_common(1)[0][0]
