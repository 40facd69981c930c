"""Column files, as in the CoNLL shared tasks: a token a line, and a blank line between sentences."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from searncli.data.corpus import Column
from searncli.data.formats import column_checks
from searncli.data.formats.column_dialect import DOCSTART, SAMPLE_ROWS, Dialect, export_separator, sample_rows
from searncli.data.formats.documents import Document, Format, Request
from searncli.data.formats.fields import (
    build_corpus,
    count_fields,
    normalized,
    sentence_offsets,
    split_fields,
)
from searncli.data.formats.layouts import FORM, IGNORE, assign_roles
from searncli.data.formats.lines import Lines, whole_sentences
from searncli.data.formats.quoting import refuse_quoted
from searncli.data.formats.writing import MISC_KEYS
from searncli.runtime.arrays import Ints
from searncli.runtime.errors import SearnError, log

_CHUNK_LABEL = re.compile(r"O|[BIESLU]-\w[\w-]+")
_READ_AS_TEXT = "%s: read as a sentence a line; if each line is a token, give --format columns"
_NO_TOKENS = Dialect("\t", 1)  # for comments and blank lines that come before any token


@dataclass(frozen=True)
class ColumnsDocument(Document):
    """A block of a column file. Predictions are written as new columns at the end of its lines."""

    format = "columns"
    lines: list[str]
    rows: Ints  # [token]; its index in `lines`
    docstarts: list[int]  # the indices of `-DOCSTART-` lines
    dialect: Dialect

    def annotated(self, predicted: Mapping[str, Column]) -> str:
        lines = np.array(self.lines, object)
        separator = self.dialect.separator if self.dialect.width > 1 else "\t"
        # conlleval stops at a line with fewer columns than the rest, so a full `-DOCSTART-` line stays full.
        full = [n for n in self.docstarts if len(self.lines[n].split()) == self.dialect.width > 1]
        for role, column in predicted.items():
            cells = column.map(lambda value: separator + value.replace(separator, "_"))
            lines[self.rows] += np.array(cells.strings(missing=separator + "_"), object)
            lines[full] += separator + ("O" if role in MISC_KEYS else "_")
        return "\n".join(lines.tolist()) + "\n"


def _recognizes(sample: Lines, request: Request) -> bool:
    """Return whether the lines are columns. Any line is valid text too, so `decode` needs evidence."""
    if request.expected is None:
        return True
    if any(map(DOCSTART.match, sample.texts[:SAMPLE_ROWS])):
        return True
    rows = sample_rows(sample.texts)
    if not rows:
        return False
    dialect = Dialect.of(rows)
    export = export_separator(rows) if dialect.width == 1 else None
    separator = export or dialect.separator
    table = [row.split(separator) for row in dialect.tidy(rows)]
    widths = Counter(map(len, table))
    # The share of rows with the commonest width. One ragged line must be an error, not a reason for text.
    regular = max(widths.values()) / len(table)
    known = request.expected.known | ({"_"} if request.expected.kept else set())
    if regular >= 0.5 and _holds_known_values(table, known):
        return True
    if regular > 0.6 and (all("\t" in row for row in rows) or dialect.separator == "\t"):
        return True
    if regular == 1 and len(request.columns) >= dialect.width > 1:
        return True
    if 0.6 < regular < 1 and dialect.width == 1 and len(rows) >= 20 and not export:
        log.warning(_READ_AS_TEXT, sample.name)
    return regular == 1 and not export and _settle_doubt(sample, dialect.width, len(rows))


def _holds_known_values(table: list[list[str]], known: frozenset[str]) -> bool:
    """Return whether some column is mostly the model's tags or labels, or any model's chunk labels."""
    # Punctuation is its own tag in the Penn Treebank's set, so it is no evidence either way.
    known = frozenset(value for value in known if re.search(r"\w", value))
    known |= {value.lower() for value in known if value == "O" or value[1:2] == "-"}
    width = sorted(map(len, table))[len(table) // 2]
    if len(table) <= 2 and width > 100:  # Among so many words, some are spelt like tags by chance.
        return False
    for place in range(width if width > 1 else 0):
        values = [row[place] if place < len(row) else "absent" for row in table]
        values = [value for value in values if re.search(r"\w", value)]
        hits = sum(value in known or bool(place and _CHUNK_LABEL.fullmatch(value)) for value in values)
        # The first column is usually words, and one or two of those may be spelt like tags by chance.
        if 2 * hits > len(values) and (place or len(values) > 2):
            return True
    return False


def _settle_doubt(sample: Lines, width: int, rows: int) -> bool:
    """Return whether lines that all have `width` tokens are columns, and warn if that is in doubt."""
    lines = sample.texts[:SAMPLE_ROWS]
    grouped = "" in lines and any(line and after for line, after in pairwise(lines))
    if grouped and width == 1:
        log.warning(f"{sample.name}: read as a token a line; if each line is a sentence, give --format text")
        return True
    if grouped or (rows >= 5 and width <= 4):
        log.warning(_READ_AS_TEXT, sample.name)
    return False


def _read(batches: Iterable[Lines], request: Request) -> Iterator[Document]:
    """Yield a document for each block. The first block with tokens settles the dialect and the roles."""
    dialect = _NO_TOKENS
    preceding = 0
    roles: tuple[str, ...] = (FORM,)
    for block in whole_sentences(batches):
        opening = [] if preceding else sample_rows(block.texts)
        if opening:
            dialect = Dialect.of(opening)
        rows, breaks, docstarts = _classify_lines(block.texts, dialect)
        if opening and len(rows):
            where = block.where(rows[0])
            column_checks.refuse_export(opening, where)
        fields = _split(block, rows, dialect)
        if opening and len(rows):
            if not request.columns:
                column_checks.refuse_ruled(fields, where)
            roles = assign_roles(fields, request, where)
            column_checks.refuse_header([field.strings() for field in fields], where)
            if not request.columns and roles[0] == FORM and dialect.width > 1:
                column_checks.refuse_wordless(fields[0].strings(), where)
        column_checks.refuse_later_header(fields, block.places(rows))
        columns = {role: _values(fields[n], role) for n, role in enumerate(roles) if role != IGNORE}
        if dialect.separator == "\t" or opening:
            for column in columns.values():
                refuse_quoted(column, block.places(rows))
        corpus = build_corpus(block, rows, sentence_offsets(rows, breaks), columns, roles)
        yield ColumnsDocument(
            corpus, fields[roles.index(FORM)], preceding, block.texts, rows, docstarts, dialect
        )
        preceding += len(corpus)


def _values(field: Column, role: str) -> Column:
    """Return a field's values in NFC, and strip them unless they are words.

    A no-break space may be a part of a word, but at the edge of a label it would make a second label.
    """
    if role != FORM and not "".join(field.values).isascii():
        field = field.map(lambda value: value.strip() or value)
    return normalized(field)


def _classify_lines(lines: list[str], dialect: Dialect) -> tuple[Ints, Ints, list[int]]:
    """Return the indices of the token lines, of all other lines, and of the `-DOCSTART-` lines."""
    is_token = np.ones(len(lines), np.bool_)
    docstarts = []
    # Most lines are plainly tokens, and only the others are looked at closely.
    for n in [n for n, line in enumerate(lines) if not line or line[0] in "#- \t"]:
        line = lines[n]
        before_sentence = n == 0 or not is_token[n - 1]
        if DOCSTART.match(line):
            docstarts.append(n)
        elif line and not (before_sentence and dialect.is_comment(line)):
            continue
        is_token[n] = False
    return np.flatnonzero(is_token), np.flatnonzero(~is_token), docstarts


def _split(block: Lines, rows: Ints, dialect: Dialect) -> list[Column]:
    """Return the columns of these lines, or raise SearnError at a line with too few or too many."""
    texts = dialect.tidy([block.texts[row] for row in rows.tolist()])
    widths = count_fields(texts, dialect.separator)
    ragged = widths != dialect.width
    if ragged.any():
        token = int(ragged.argmax())
        separators = "tabs" if dialect.separator == "\t" else "spaces"
        remedy = (
            "delete it if it is a title or header row" if rows[token] + block.first == 1 else "mend the line"
        )
        raise SearnError(
            f"{block.where(rows[token])}: {texts[token][:60]!r} has {widths[token]} column(s) where other "
            f"lines have {dialect.width}, with {separators} between them; {remedy}, or check --format"
        )
    return split_fields(texts, dialect.separator, dialect.width)


COLUMNS = Format(_recognizes, _read)
