"""Prose: lines that run on, in paragraphs. It is cut into sentences as it arrives."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from searncli.data.corpus import MISSING, Column, Corpus
from searncli.data.formats.conllu import CONLLU, ConlluDocument
from searncli.data.formats.documents import Request
from searncli.data.formats.fields import normalized, with_plain_brackets
from searncli.data.formats.lines import Lines
from searncli.data.formats.size_limits import SizeGuard
from searncli.data.formats.writing import FORM, ID, MISC, WIDTH
from searncli.data.tokens import NO_SPACE, WORD_BREAK
from searncli.runtime.arrays import Bools, Ints, offsets_of, owners, ranges
from searncli.runtime.errors import SearnError
from searncli.text.splitter import CONTEXT, Splitter, cut_out, gaps_after, starts_of


@dataclass(frozen=True)
class ProseDocument(ConlluDocument):
    """Its lines are the CoNLL-U that says how the prose was split."""

    format = "prose"

    def render(self, predicted: Mapping[str, Column], format: str) -> str:
        return self.annotated(predicted) if format == "conllu" else super().render(predicted, format)


def read_prose(
    batches: Iterable[Lines], splitter: Splitter, spell: Callable[[str], str] | None = None
) -> Iterator[ProseDocument]:
    """Each sentence comes as soon as no further text can move its end. `spell` gives a model's forms."""
    guard, preceding = SizeGuard("put a blank line between paragraphs"), 0
    held = _Unfinished("", 0, np.zeros(0, np.int64), np.zeros(0, np.int64))
    for batch in _then_a_blank_line(batches):
        if batch.first == 1 and CONLLU.recognizes(batch, Request()):
            raise SearnError(f"{batch.name}: this is CoNLL-U, and is split already; leave out --raw")
        name, held = batch.name, held.extended(batch)
        document, rest = _settled(name, held, splitter, preceding)
        if document is not None:
            guard.clear()
            preceding += len(document.corpus)
            if spell:
                forms = document.corpus.column("form").map(spell)
                document = replace(document, corpus=document.corpus.with_columns({"form": forms}))
            yield document
        elif held.text:
            guard.add(batch.texts, f"{name}:{held.line_of(np.array([held.done]))[0]}")
        held = rest


def _then_a_blank_line(batches: Iterable[Lines]) -> Iterator[Lines]:
    batch = None
    for batch in batches:
        yield batch
    if batch is not None:
        yield Lines(batch.name, batch.first + len(batch.texts), [""])


@dataclass(frozen=True)
class _Unfinished:
    """Text that has yet to be split. It ends with a space, unless its last paragraph is complete."""

    text: str
    done: int  # what comes before this is only context
    starts: Ints  # [line]; in `text`
    numbers: Ints  # [line]; in the file

    def extended(self, batch: Lines) -> "_Unfinished":
        parts, numbers = [self.text], []
        for number, line in enumerate(batch.texts, batch.first):
            if words := line.split():
                parts.append(" ".join(words) + " ")
                numbers.append(number)
            elif parts[-1].endswith(" "):
                parts[-1] = parts[-1][:-1] + "\n"
        starts = np.cumsum(list(map(len, parts)))[:-1]
        return _Unfinished(
            "".join(parts),
            self.done,
            np.append(self.starts, starts),
            np.append(self.numbers, np.array(numbers, np.int64)),
        )

    def line_of(self, places: Ints) -> Ints:
        return self.numbers[np.searchsorted(self.starts, places, "right") - 1]

    def back(self, place: int) -> int:
        """The place after the space that is out of a splitter's sight from here, within the paragraph."""
        paragraph = self.text.rfind("\n", 0, place) + 1
        for _ in range(CONTEXT + 1):
            place = self.text.rfind(" ", paragraph, max(place, paragraph))
        return max(place + 1, paragraph)

    def after(self, done: int) -> "_Unfinished":
        start = self.back(done)
        line = max(int(np.searchsorted(self.starts, start, "right")) - 1, 0)
        return _Unfinished(self.text[start:], done - start, self.starts[line:] - start, self.numbers[line:])


def _settled(
    name: str, held: _Unfinished, splitter: Splitter, preceding: int
) -> tuple[ProseDocument | None, _Unfinished]:
    """The sentences that are certain, and the rest."""
    text, limit = held.text, held.back(len(held.text))
    if limit <= held.done:
        return None, held
    ends, closes = splitter.split(text[:-1] + "\n")
    gaps = gaps_after(text, ends)
    starts = np.maximum(starts_of(ends, gaps), held.done)
    first = np.searchsorted(ends, held.done, "right")
    offsets = np.append(0, np.flatnonzero((closes & (ends < limit))[first:]) + 1)
    if len(offsets) == 1:
        return None, held
    starts, ends, gaps = (each[first : first + offsets[-1]] for each in (starts, ends, gaps))
    written = Column.of(cut_out(text, starts, ends))
    tokens = Corpus(offsets, {"form": written}, Column([name], np.zeros_like(ends)), held.line_of(starts))
    texts = cut_out(text, starts[offsets[:-1]], ends[offsets[1:] - 1])
    document = _document(tokens, splitter.expand(tokens) or written, gaps == 0, texts, preceding)
    return document, held.after(int(ends[-1] + (gaps[-1] > 0)))


def _document(
    tokens: Corpus, expanded: Column, joined: Bools, texts: list[str], preceding: int
) -> ProseDocument:
    parts = [value.split(WORD_BREAK) for value in expanded.values]
    bounds = offsets_of(np.array(list(map(len, parts)), np.int64))
    counts = np.diff(bounds)[expanded.ids]
    forms = Column.of(word for each in parts for word in each).take(ranges(bounds[expanded.ids], counts))
    first_word = offsets_of(counts)
    offsets, token = first_word[tokens.offsets], owners(first_word)
    numbers, multiword = ranges(1, np.diff(offsets)), counts > 1

    # Each sentence has two comments before it and a blank line after, and each multiword token a range.
    rows = np.arange(len(token)) + 3 * owners(offsets) + 2 + np.cumsum(multiword)[token]
    lines = [""] * (int(rows[-1]) + 2)
    openings = rows[offsets[:-1]] - multiword[tokens.offsets[:-1]]
    for number, (row, text) in enumerate(zip(openings.tolist(), texts, strict=True), preceding + 1):
        lines[row - 2 : row] = f"# sent_id = {number}", f"# text = {text}"
    written, spans = tokens.column("form").strings(), list(pairwise(first_word.tolist()))
    for each in np.flatnonzero(multiword).tolist():
        start, end = spans[each]
        cells = [f"{numbers[start]}-{numbers[end - 1]}", written[each], *"_" * (WIDTH - 3)]
        lines[rows[start] - 1] = "\t".join([*cells, NO_SPACE if joined[each] else "_"])

    fields = [Column.missing(len(token))] * WIDTH
    fields[ID], fields[FORM] = Column(list(map(str, range(numbers.max() + 1))), numbers), forms
    fields[MISC] = Column([NO_SPACE], np.where(joined & ~multiword, 0, MISSING)[token])
    columns = {"form": with_plain_brackets(normalized(forms))}
    corpus = Corpus(offsets, columns, tokens.files.take(token), tokens.lines[token])
    return ProseDocument(corpus, forms, preceding, lines, rows, fields)
