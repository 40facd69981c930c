"""CoNLL-U, and CoNLL-X before it: a line of ten tab-separated fields for each word.

The format is described at https://universaldependencies.org/format.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from searncli.data.corpus import MISSING, Column
from searncli.data.formats.documents import Document, Format, Request
from searncli.data.formats.fields import (
    build_corpus,
    count_fields,
    normalized,
    sentence_offsets,
    split_fields,
)
from searncli.data.formats.lines import Lines, whole_sentences
from searncli.data.formats.quoting import refuse_quoted
from searncli.data.formats.writing import (
    FIELDS,
    FORM,
    ID,
    MISC,
    MISC_KEYS,
    WIDTH,
    join_columns,
    tabbed,
    with_misc_keys,
)
from searncli.runtime.arrays import Ints, ranges
from searncli.runtime.errors import SearnError

_SHORT_WIDTH = 8  # CoNLL-X files often leave out the two projective fields
_NOT_A_WORD, _NOT_AN_ID = 0, -1  # what `_word_number` gives in place of a number from 1
_RANGE_OR_EMPTY_NODE = re.compile(r"[0-9]+[-.][0-9]+")
_TABBED_ROW = re.compile(r" *[0-9]+([-.][0-9]+)? *(\t[^\t]*){5}\t *(-?[0-9]+|_) *(\t[^\t]*)((\t[^\t]*){2})?")
# Recognised only so that it is refused by name, and not read as text.
_SPACED_ROW = re.compile(r"[0-9]+( +[^ ]+){5} +([0-9]+|_) +[^ ]+ +(_|[0-9.]+:[^ ]+) +[^ ]+")


@dataclass(frozen=True)
class ConlluDocument(Document):
    """A block of CoNLL-U. Predictions replace their fields, and all else is written as it was read."""

    format = "conllu"
    lines: list[str]
    rows: Ints  # [token]; its index in `lines`
    fields: list[Column]  # [field]; the ten fields of the words, as written

    def annotated(self, predicted: Mapping[str, Column]) -> str:
        fields = list(self.fields)
        for role in FIELDS.keys() & predicted.keys():
            fields[FIELDS[role]] = predicted[role]
        fields[MISC] = with_misc_keys(fields[MISC], predicted)
        # The comments, blank lines, ranges and empty nodes go before the word that follows them.
        starts = np.concatenate([[0], self.rows + 1])
        after_gaps = np.flatnonzero(starts[:-1] < self.rows)
        gaps = zip(starts[after_gaps].tolist(), self.rows[after_gaps].tolist(), strict=True)
        texts = ["", *("\n".join(self.lines[start:end]) + "\n" for start, end in gaps)]
        before = np.zeros(len(self.rows), np.int64)
        before[after_gaps] = np.arange(1, len(texts))
        words = join_columns([Column(texts, before), *tabbed(fields), "\n"], len(self.rows))
        # The format requires a blank line after the last sentence too.
        return words + "".join(f"{line}\n" for line in self.lines[starts[-1] :]) + "\n" * bool(self.lines[-1])


def _recognizes(sample: Lines, request: Request) -> bool:
    """Return whether at least half of the first rows have the shape of CoNLL-U."""
    rows = list(islice((line for line in sample.texts if line and not line.startswith("#")), 50))
    if rows and len(request.columns) == rows[0].count("\t") + 1 >= _SHORT_WIDTH:
        return False  # the user has named these very columns
    matches = sum(bool(_TABBED_ROW.fullmatch(row) or _SPACED_ROW.fullmatch(row)) for row in rows)
    return matches > 0 and 2 * matches >= len(rows)


def _read(batches: Iterable[Lines], request: Request) -> Iterator[Document]:
    """Yield a document for each block. The first row settles whether there are ten fields or eight."""
    preceding = 0
    width = None
    for block in whole_sentences(batches):
        rows = np.array([n for n, line in enumerate(block.texts) if line and line[0] != "#"], np.int64)
        _check_comments(block, rows)
        if width is None and len(rows):
            width = _SHORT_WIDTH if block.texts[rows[0]].count("\t") + 1 == _SHORT_WIDTH else WIDTH
        document = _parse(block, rows, width or WIDTH, preceding, request.tokens)
        preceding += len(document.corpus)
        yield document


def _parse(block: Lines, rows: Ints, width: int, preceding: int, tokens: bool) -> ConlluDocument:
    """Return a block's document. `rows` indexes the lines that are neither blank nor comments.

    With `tokens`, the corpus also has the columns of `token_columns`.
    """
    lines = np.array(block.texts, object)
    texts: list[str] = lines[rows].tolist()
    _check_widths(block, rows, texts, width)
    fields = split_fields(texts, "\t", width) + [Column.missing(len(texts))] * (WIDTH - width)
    numbers = np.array(list(map(_word_number, fields[ID].values)), np.int64)[fields[ID].ids]
    others = rows[numbers == _NOT_A_WORD]  # the lines of ranges and empty nodes
    words = np.flatnonzero(numbers != _NOT_A_WORD)
    rows = rows[words]
    numbers = numbers[words]
    fields = [field.take(words) for field in fields]

    offsets = sentence_offsets(rows, np.flatnonzero(lines == ""))
    expected = ranges(1, np.diff(offsets))
    misnumbered = numbers != expected
    if misnumbered.any():
        token = int(misnumbered.argmax())
        written = fields[ID].strings()[token]
        raise SearnError(
            f"{block.where(rows[token])}: the id is {written!r} where {expected[token]} is due; "
            "number each sentence's words from 1, and put a blank line between sentences"
        )
    columns = _columns(block, rows, fields)
    if tokens and len(rows):
        from searncli.data.tokens import token_columns

        columns |= token_columns(block, others, rows, offsets, fields[FORM], fields[MISC])
    return ConlluDocument(
        build_corpus(block, rows, offsets, columns),
        fields[FORM],
        preceding,
        block.texts,
        rows,
        fields,
    )


def _check_comments(block: Lines, rows: Ints) -> None:
    """Refuse a comment that holds a whole file, as `cat` makes of one whose lines end in CR alone."""
    for line in np.delete(np.arange(len(block.texts)), rows).tolist():
        if "\r1\t" in block.texts[line]:
            raise SearnError(
                f"{block.where(line)}: lines end in CR from here on; give them all the same ends"
            )


def _check_widths(block: Lines, rows: Ints, texts: list[str], width: int) -> None:
    """Raise SearnError at the first row that does not have `width` fields."""
    widths = count_fields(texts, "\t")
    ragged = widths != width
    if ragged.any():
        row = int(ragged.argmax())
        remedy = (
            "separate them with tabs, or set --format" if widths[row] == 1 else "write _ for an empty one"
        )
        raise SearnError(
            f"{block.where(rows[row])}: a CoNLL-U line needs {width} fields, and this has "
            f"{widths[row]}; {remedy}"
        )


def _word_number(text: str) -> int:
    """Return the number in a word's id, _NOT_A_WORD for a range or an empty node, or _NOT_AN_ID."""
    text = text.strip(" ")
    if re.fullmatch("[1-9][0-9]{0,8}", text):
        return int(text)
    return _NOT_A_WORD if _RANGE_OR_EMPTY_NODE.fullmatch(text) else _NOT_AN_ID


def _columns(block: Lines, rows: Ints, fields: list[Column]) -> dict[str, Column]:
    """Return the forms, and a column for each other role that some word has a value for."""
    forms = normalized(fields[FORM])
    if "" in forms.values and "" in (words := forms.strings()):
        raise SearnError(f"{block.where(rows[words.index('')])}: the form is empty; fill it in")
    refuse_quoted(forms, block.places(rows))
    columns = {role: normalized(fields[place]).map(_value) for role, place in FIELDS.items()}
    misc = normalized(fields[MISC])
    columns |= {role: misc.map(partial(_misc_value, key)) for role, key in MISC_KEYS.items()}
    return {"form": forms} | {
        role: column for role, column in columns.items() if (column.ids != MISSING).any()
    }


def _value(field: str) -> str | None:
    """Return the field without blanks at its edges, or None if it is `_` or empty."""
    field = field.strip() or field.strip(" ")
    return None if field in ("_", "") else field


def _misc_value(key: str, field: str) -> str | None:
    """Return the value that the last field has after this key, such as `NER=`, or None."""
    if key not in field:
        return None
    return next((_value(item[len(key) :]) for item in field.split("|") if item.startswith(key)), None)


CONLLU = Format(_recognizes, _read)
