"""Refuse the files that look like column files, but would be read wrongly as such."""

import re
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from searncli.data.chunks import is_chunk_label
from searncli.data.corpus import Column
from searncli.data.formats.column_dialect import EXPORT_SEPARATORS, SAMPLE_ROWS, export_separator
from searncli.runtime.errors import SearnError

_HEADINGS = re.compile(
    r"(word|token|form|text|id|lemma|[ux]?pos|tag|label|chunk|ner?|entity|bio|iob|gold|class|col(umn)?"
    r"|head|deprel|feat)s?([-_ ]?(tags?|labels?|[0-9]))?",
    re.IGNORECASE,
)


def refuse_export(rows: list[str], where: str) -> None:
    """Refuse a spreadsheet's separators and quotes, which would become parts of words and labels."""
    if separator := export_separator(rows):
        raise SearnError(
            f"{where}: this looks like a spreadsheet's export, with {EXPORT_SEPARATORS[separator]} "
            "between the columns; save it with tabs between them"
        )
    if len(rows) > 1 and all(re.fullmatch(r'".*"[ \t]+".*"', row) for row in rows):
        raise SearnError(
            f"{where}: every field is quoted, as in a spreadsheet's export; save it without quotes"
        )


def refuse_ruled(fields: list[Column], where: str) -> None:
    """Refuse separators with spaces around them, as in Markdown, which would be columns of their own."""
    for field in fields[:-1]:
        mark, *others = field.values
        if not others and len(field.ids) >= 5 and len(fields) > 2 and mark in (*EXPORT_SEPARATORS, "|||"):
            raise SearnError(f"{where}: {mark!r} stands between the columns; put only a tab there")


def refuse_header(fields: list[list[str]], where: str) -> None:
    """Refuse a header row, which would be a token with a label of its own. `fields` is [column][row]."""
    first = [column[0] for column in fields]
    label, *labels = fields[-1]
    if len(fields) == 1 or label in labels or is_chunk_label(label):
        return
    named = sum(bool(_HEADINGS.fullmatch(field)) for field in first) >= 2
    odd_case = (
        len(labels) >= 20 and label != label.upper() and all(other == other.upper() for other in labels)
    )
    if named or odd_case or (_is_numbered(first) and not any(map(str.isdecimal, labels))):
        raise _header_error(first, where)


def refuse_later_header(fields: list[Column], where: Callable[[int], str]) -> None:
    """Refuse a header row that `cat` left among the rows.

    Such a row is made of headings alone, and no other row has its last heading as a label.
    """
    last = fields[-1]
    if len(fields) == 1 or len(last.values) > SAMPLE_ROWS:  # so many are words, not labels
        return
    for heading in filter(_HEADINGS.fullmatch, last.values):
        rows = np.flatnonzero(last.ids == last.values.index(heading))
        cells = [list(field.take(rows).counts()) for field in fields]
        row = [cell[0] for cell in cells if len(cell) == 1 and _HEADINGS.fullmatch(cell[0])]
        if len(row) == len(fields) and row[0].lower() != heading.lower():
            raise _header_error(row, where(int(rows[0])))


def _is_numbered(row: list[str]) -> bool:
    """Return whether these are the names that pandas and R give to columns: `0 1 2`, or `V1 V2 V3`."""
    stem = row[0][:-1]
    return row == [f"{stem}{n}" for n, _ in enumerate(row, 1 if stem else 0)]


def _header_error(row: list[str], where: str) -> SearnError:
    return SearnError(
        f"{where}: {' '.join(row)[:100]!r} looks like a header row; delete it, and name the columns "
        "with --columns if the form is not first or the label not last"
    )


def refuse_wordless(forms: list[str], where: str) -> None:
    """Refuse a first column of labels, token numbers or sentence ids, which would be taken for words."""
    sample = forms[:SAMPLE_ROWS]
    if len(sample) >= 10 and all(map(is_chunk_label, sample)) and any(len(form) > 1 for form in sample):
        raise SearnError(f"{where}: the first column holds labels; give roles, as in --columns label,form")
    repeats = sum(form == after for form, after in pairwise(sample))
    if len(sample) >= 20 and repeats > 0.6 * len(sample) and all(form[-1].isdecimal() for form in sample):
        raise SearnError(
            f"{where}: the first column numbers the sentences; put a blank line between them, "
            "and give roles, as in --columns ignore,form,label"
        )
    if len(sample) < 4 or not all(re.fullmatch("[0-9]{1,9}", form) for form in sample):
        return
    if 2 * sum(int(sample[n]) == int(sample[n - 1]) + 1 for n in range(1, len(sample))) > len(sample):
        raise SearnError(
            f"{where}: the first column numbers the tokens; give roles, as in --columns ignore,form,label"
        )
