"""CoNLL-U, and CoNLL-X before it: a line of ten tab-separated fields for each word.

The format is described at https://universaldependencies.org/format.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count, islice
from typing import Self

import numpy as np

from searncli.data import MISSING, Answers, Column
from searncli.data.chunks import looks_like_chunks
from searncli.io.formats.blocks import Block, SentenceText
from searncli.io.formats.conllu_plus import DECLARATION, declared_columns, in_standard_order, standard_order
from searncli.io.formats.conllu_sentences import NEW_DOCUMENT, as_written
from searncli.io.formats.contract import Format, Request
from searncli.io.formats.escapes import without_references
from searncli.io.formats.fields import build_corpus, count_fields, normalized, sentence_offsets, split_fields
from searncli.io.formats.quoting import refuse_quoted
from searncli.io.formats.writing import (
    FIELDS,
    FORM,
    ID,
    MISC,
    MISC_KEYS,
    WIDTH,
    join_columns,
    tabbed,
    with_misc_keys,
    write_conllu,
)
from searncli.io.streams.inputs import Input
from searncli.io.streams.lines import Lines, whole_sentences
from searncli.runtime.arrays import Ints, offsets_of, ranges, select_runs
from searncli.runtime.errors import SearnError, log

_SHORT_WIDTH = 8  # CoNLL-X files often leave out the two projective fields
_DEPS = 8  # the field of the enhanced graph
_NOT_A_WORD, _NOT_AN_ID = 0, -1  # what `_word_number` gives in place of a number from 1
_RANGE_OR_EMPTY_NODE = re.compile(r"[0-9]+[-.][0-9]+")
_TABBED_ROW = re.compile(r" *[0-9]+([-.][0-9]+)? *(\t[^\t]*){5}\t *(-?[0-9]+|_) *(\t[^\t]*)((\t[^\t]*){2})?")
# These comments are about the sentences that follow too, and so do not go with a sentence that is cut out.
_ABOUT_NEIGHBOURS = re.compile(r"# *(newdoc|newpar|global\.columns)\b")
# Recognised only so that it is refused by name, and not read as text.
_SPACED_ROW = re.compile(r"[0-9]+( +[^ ]+){5} +([0-9]+|_) +[^ ]+ +(_|[0-9.]+:[^ ]+) +[^ ]+")


@dataclass(frozen=True)
class ConlluBlock(Block):
    """A block of CoNLL-U. Predictions replace their fields, and all else is written as it was read."""

    format = "conllu"
    lines: list[str]
    rows: Ints  # [token]; its index in `lines`
    fields: list[Column]  # [field]; the fields of the words, as written
    # The ids of documents, by the line that begins each. The one that is open already has -1.
    documents: Mapping[int, str]

    def annotated(self, answers: Answers) -> str:
        fields, predicted = list(self.fields), answers.all_columns
        if "head" in predicted and not answers.replacing and fields[_DEPS].counts().keys() - {"_"}:
            log.warning(
                "%s: the enhanced graph in DEPS is kept as it was, and no longer fits the new tree",
                self.corpus.files.values[0],
            )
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

    def repeated(self, sentences: Ints, format: str) -> Block:
        """In CoNLL-U, each sentence keeps all its lines: comments, ranges and empty nodes too."""
        if format != self.format or not len(sentences):
            return super().repeated(sentences, format)
        # In prose, a word's line is empty until it is written.
        empty = [row for row, line in enumerate(self.lines) if not line]
        blanks = np.setdiff1d([-1, *empty, len(self.lines)], self.rows)
        after = np.searchsorted(blanks, self.rows[self.corpus.offsets[sentences]])
        starts, ends = blanks[after - 1] + 1, blanks[after]  # [sentence]; its lines
        offsets, tokens = select_runs(self.corpus.offsets, sentences)
        shifts = offsets_of(ends - starts + 1)[:-1] - starts  # [sentence]; how far its lines move
        return replace(
            self,
            corpus=self.corpus.take(sentences),
            spellings=self.spellings.take(tokens),
            lines=[
                line for start, end in zip(starts, ends, strict=True) for line in (*self.lines[start:end], "")
            ],
            rows=self.rows[tokens] + np.repeat(shifts, np.diff(offsets)),
            fields=[field.take(tokens) for field in self.fields],
        )

    def _with_part_of_own(self, first: int, end: int, tokens: Ints) -> Self:
        rows = self.rows[tokens]
        start, stop = int(rows[0]), int(rows[-1])
        while start and self.lines[start - 1]:
            start -= 1
        while stop < len(self.lines) and self.lines[stop]:
            stop += 1
        before = [line for line in self.lines[start : rows[0]] if not _ABOUT_NEIGHBOURS.match(line)]
        return replace(
            self,
            lines=[*before, *self.lines[rows[0] : stop], ""],
            rows=rows - rows[0] + len(before),
            fields=[field.take(tokens).compacted() for field in self.fields],
            documents={-1: self._doc_ids[first]},
        )

    @property
    def preamble(self) -> str:
        """The line that names the columns of CoNLL-U Plus."""
        first = next(filter(None, self.lines), "")
        return first if DECLARATION.fullmatch(first) else ""

    def with_preamble(self, preamble: str) -> Self:
        return replace(self, lines=[preamble, *self.lines], rows=self.rows + 1) if preamble else self

    def sentences(self) -> Iterator[SentenceText]:
        lines = self.annotated(Answers({})).split("\n")
        rows = self.rows[self.corpus.offsets[:-1]].tolist()
        return (as_written(each, lines, row) for each, row in zip(super().sentences(), rows, strict=True))

    def doc_ids(self) -> Sequence[str]:
        return self._doc_ids

    @cached_property
    def _doc_ids(self) -> Sequence[str]:
        ids = [self.file_id + each if each[:1] in ("", "#") else each for each in self.documents.values()]
        places = np.searchsorted(list(self.documents), self.rows[self.corpus.offsets[:-1]]) - 1
        return [ids[place] for place in places.tolist()]

    def extras(self, format: str) -> Counter[str]:
        if format == self.format:
            return Counter()
        others = [line for line in np.delete(np.array(self.lines, object), self.rows).tolist() if line]
        comments = [line for line in others if line[0] == "#"]
        items = (
            uses
            for field in self.fields[_DEPS:]
            for value, uses in field.counts().items()
            if not all(item == "_" or item.startswith((*MISC_KEYS.values(),)) for item in value.split("|"))
        )
        return Counter(
            {
                "comments": len(comments),
                "multiword tokens and empty nodes": len(others) - len(comments),
                "values of DEPS and MISC": sum(items),
            }
        )


def _documents(block: Lines, rows: Ints, numbers: Iterator[int]) -> dict[int, str]:
    """Return the id of each document that begins in the block, by its line. One with no id is numbered."""
    others = np.delete(np.arange(len(block.texts)), rows).tolist()
    found = (
        (row, NEW_DOCUMENT.fullmatch(block.texts[row])) for row in others if "newdoc" in block.texts[row]
    )
    return {row: comment[1] or f"#{next(numbers)}" for row, comment in found if comment}


def _recognizes(sample: Lines, request: Request) -> bool:
    """Return whether at least half of the first rows have the shape of CoNLL-U."""
    if DECLARATION.fullmatch(next(filter(None, sample.texts), "")) and not request.columns:
        return True
    rows = list(islice((line for line in sample.texts if line and not line.startswith("#")), 50))
    if rows and len(request.columns) == rows[0].count("\t") + 1 >= _SHORT_WIDTH:
        return False  # the user has named these very columns
    matches = sum(bool(_TABBED_ROW.fullmatch(row) or _SPACED_ROW.fullmatch(row)) for row in rows)
    return matches > 0 and 2 * matches >= len(rows)


def _read(source: Input, request: Request) -> Iterator[Block]:
    """Yield the blocks. The first row settles whether there are ten fields or eight."""
    width, doc_id, declared, numbers = None, "", list[str](), count(1)
    # The task's spans may be under a key other than ours. `sought` is their role, until that is settled.
    keys = dict(MISC_KEYS)
    sought = next((role for role in request.roles if role in keys and request.expected is None), None)
    others: set[str] = set()
    for block in whole_sentences(source.lines()):
        if block.first == 1 and (declared := declared_columns(block)):
            width = len(standard_order(declared))
        if declared:
            block = in_standard_order(block, declared)
        rows = np.array([n for n, line in enumerate(block.texts) if line and line[0] != "#"], np.int64)
        _check_comments(block, rows)
        if width is None and len(rows):
            width = _SHORT_WIDTH if block.texts[rows[0]].count("\t") + 1 == _SHORT_WIDTH else WIDTH
        documents = {-1: doc_id, **_documents(block, rows, numbers)}
        parsed = _parse(block, rows, width or WIDTH, documents, request.tokens)
        misc = normalized(parsed.fields[MISC])
        if sought:
            others |= {
                item.partition("=")[0] for value in misc.values for item in value.split("|") if "=" in item
            }
            if key := _key_of_spans(misc, sought, others, request):
                keys[sought], sought = key, None
        spans = {role: misc.map(partial(_misc_value, key)) for role, key in keys.items()}
        yield replace(parsed, corpus=parsed.corpus.with_layers(_filled(spans)))
        *_, doc_id = documents.values()
    if sought and others - {"SpaceAfter"}:
        raise SearnError(
            f"{source.name}: no word has {keys[sought]} in its last field, whose keys are "
            f"{', '.join(sorted(others)[:20])}; "
            "if one holds labels such as B-PER, name it with data.keys.labels"
        )


def _key_of_spans(misc: Column, role: str, present: set[str], request: Request) -> str | None:
    """Return the key of the last field that holds this role's labels, as in `NER=`, if that is clear."""
    ours, named = MISC_KEYS[role], request.keys.get("labels", "") + "="
    for key in (ours, named) if request.predicted else (named, ours):
        if key[:-1] in present:
            return key
    unknown = (f"{name}=" for name in present if f"{name}=" not in MISC_KEYS.values())
    likely = [key for key in unknown if looks_like_chunks(misc.map(partial(_misc_value, key)))]
    return likely[0] if len(likely) == 1 else None


def _parse(block: Lines, rows: Ints, width: int, documents: Mapping[int, str], tokens: bool) -> ConlluBlock:
    """Return the block of these lines. `rows` indexes those that are neither blank nor comments.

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
        from searncli.io.formats.conllu_tokens import token_columns

        columns |= token_columns(block, others, rows, offsets, fields[FORM], fields[MISC])
    return ConlluBlock(
        build_corpus(block, rows, offsets, columns), fields[FORM], block.texts, rows, fields, documents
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
    """Return the forms, and a column for each other field that some word has a value for."""
    forms = normalized(fields[FORM])
    if "" in forms.values and "" in (words := forms.strings()):
        raise SearnError(f"{block.where(rows[words.index('')])}: the form is empty; fill it in")
    refuse_quoted(forms, block.places(rows))
    columns = {role: normalized(fields[place]).map(_value) for role, place in FIELDS.items()}
    return {"form": forms} | _filled(columns)


def _filled(columns: dict[str, Column]) -> dict[str, Column]:
    return {role: column for role, column in columns.items() if (column.ids != MISSING).any()}


def _value(field: str) -> str | None:
    """Return the field without blanks at its edges, or None if it is `_` or empty."""
    field = field.strip() or field.strip(" ")
    return None if field in ("_", "") else field


def _misc_value(key: str, field: str) -> str | None:
    """Return the value that the last field has after this key, such as `NER=`, or None."""
    if key not in field:
        return None
    values = (item[len(key) :] for item in field.split("|") if item.startswith(key))
    return _value(without_references(next(values, ""), "|"))


def _write(block: Block, answers: Answers) -> str:
    if own := block.in_format("conllu"):
        return own.annotated(answers)
    columns = {role: layer.column for role, layer in block.corpus.layers.items()} | answers.all_columns
    return write_conllu(block.spellings, block.corpus.offsets, columns, block.preceding + 1)


CONLLU = Format(
    "conllu",
    _recognizes,
    _read,
    _write,
    "rows",
    holds=lambda roles: [role for role in roles if role in FIELDS or role in MISC_KEYS],
)
