"""Read prose, whose lines run on in paragraphs, and split it into sentences as it arrives."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from searncli.data.corpus import MISSING, Column, Corpus
from searncli.data.formats.conllu import CONLLU, ConlluDocument
from searncli.data.formats.documents import Request
from searncli.data.formats.fields import normalized, with_plain_brackets
from searncli.data.formats.lines import BATCH_BYTES, Lines
from searncli.data.formats.size_limits import SizeGuard
from searncli.data.formats.writing import FORM, ID, MISC, WIDTH
from searncli.data.tokens import NO_SPACE, WORD_BREAK
from searncli.runtime.arrays import Bools, Ints, offsets_of, owners, ranges
from searncli.runtime.errors import SearnError
from searncli.text.splitter import CONTEXT, Splitter, cut_out, gaps_after, starts_of

_BETWEEN_WORDS = re.compile(r"(?<=\S)\s+(?=\S)")


@dataclass(frozen=True)
class ProseDocument(ConlluDocument):
    """A block of split prose. Its lines are the CoNLL-U that records how the prose was split."""

    format = "prose"

    def render(self, predicted: Mapping[str, Column], format: str) -> str:
        return self.annotated(predicted) if format == "conllu" else super().render(predicted, format)


def read_prose(
    batches: Iterable[Lines], splitter: Splitter, spell: Callable[[str], str] | None = None
) -> Iterator[ProseDocument]:
    """Yield the input's sentences in blocks, each as soon as no further text can move its end.

    `spell` turns a word into the form that the model is to see, such as its lower case.
    """
    guard = SizeGuard("put a blank line between paragraphs")
    preceding = 0
    held = _Unfinished("", 0, np.zeros(0, np.int64), np.zeros(0, np.int64))
    for batch in _then_a_blank_line(batches):
        if batch.first == 1 and CONLLU.recognizes(batch, Request()):
            raise SearnError(f"{batch.name}: this is CoNLL-U, and is split already; leave out --raw")
        name = batch.name
        while batch.texts:
            # The held text is split again with each portion, so a portion is at least as long.
            portion, batch = _cut_long_line(batch, max(BATCH_BYTES, len(held.text)))
            held = held.extended(portion)
            document, rest = _split_settled(name, held, splitter, preceding)
            if document is not None:
                guard.clear()
                preceding += len(document.corpus)
                if spell:
                    forms = document.corpus.column("form").map(spell)
                    document = replace(document, corpus=document.corpus.with_columns({"form": forms}))
                yield document
            elif held.text:
                guard.add(portion.texts, f"{name}:{held.line_of(np.array([held.done]))[0]}")
            held = rest


def _cut_long_line(batch: Lines, size: int) -> tuple[Lines, Lines]:
    """Cut the batch in two within its first line of over `size` characters, between words.

    If it has no such line, the second part is empty. A line break is only a space, so the text is the same.
    """
    for index, line in enumerate(batch.texts):
        if len(line) > size and (gap := _BETWEEN_WORDS.search(line, size)):
            before, after = line[: gap.start()], line[gap.end() :]
            return (
                replace(batch, texts=[*batch.texts[:index], before]),
                replace(batch, first=batch.first + index, texts=[after, *batch.texts[index + 1 :]]),
            )
    return batch, replace(batch, texts=[])


def _then_a_blank_line(batches: Iterable[Lines]) -> Iterator[Lines]:
    """Yield the batches and then a blank line, which ends the last paragraph."""
    batch = None
    for batch in batches:
        yield batch
    if batch is not None:
        yield Lines(batch.name, batch.first + len(batch.texts), [""])


@dataclass(frozen=True)
class _Unfinished:
    """The text that has been read and not yet split, with one space between words.

    It ends with a space, or with a line feed if its last paragraph is complete.
    """

    text: str
    done: int  # the text before this offset is split already, and is kept as context
    starts: Ints  # [line]; its offset in `text`
    numbers: Ints  # [line]; its number in the file

    def extended(self, batch: Lines) -> "_Unfinished":
        """Return the text with these lines added. A blank line ends a paragraph."""
        parts = [self.text]
        numbers = []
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
        """Return the number of the line that each of these offsets came from."""
        return self.numbers[np.searchsorted(self.starts, places, "right") - 1]

    def context_start(self, place: int) -> int:
        """Return the offset of the earliest word that a splitter may look at from `place`.

        That is CONTEXT whole words back, or the start of the paragraph if it is nearer.
        """
        paragraph = self.text.rfind("\n", 0, place) + 1
        for _ in range(CONTEXT + 1):
            place = self.text.rfind(" ", paragraph, max(place, paragraph))
        return max(place + 1, paragraph)

    def after(self, done: int) -> "_Unfinished":
        """Return what is left once the text before `done` is split, with the context that it needs."""
        start = self.context_start(done)
        line = max(int(np.searchsorted(self.starts, start, "right")) - 1, 0)
        return _Unfinished(self.text[start:], done - start, self.starts[line:] - start, self.numbers[line:])


def _split_settled(
    name: str, held: _Unfinished, splitter: Splitter, preceding: int
) -> tuple[ProseDocument | None, _Unfinished]:
    """Return the sentences that no further text can change, if there are any, and the text left over.

    `preceding` counts the sentences of earlier blocks.
    """
    text = held.text
    limit = held.context_start(len(text))  # a split after this may depend on text that has yet to come
    if limit <= held.done:
        return None, held
    ends, ends_sentence = splitter.split(text[:-1] + "\n")
    gaps = gaps_after(text, ends)
    starts = np.maximum(starts_of(ends, gaps), held.done)
    first = np.searchsorted(ends, held.done, "right")  # the first token that is more than context
    offsets = np.append(0, np.flatnonzero((ends_sentence & (ends < limit))[first:]) + 1)
    if len(offsets) == 1:
        return None, held
    settled = slice(first, first + offsets[-1])
    starts, ends, gaps = starts[settled], ends[settled], gaps[settled]
    written = Column.of(cut_out(text, starts, ends))
    tokens = Corpus(offsets, {"form": written}, Column([name], np.zeros_like(ends)), held.line_of(starts))
    texts = cut_out(text, starts[offsets[:-1]], ends[offsets[1:] - 1])
    document = _document(tokens, splitter.expand(tokens) or written, gaps == 0, texts, preceding)
    return document, held.after(int(ends[-1] + (gaps[-1] > 0)))


def _document(
    tokens: Corpus, expanded: Column, joined: Bools, texts: list[str], preceding: int
) -> ProseDocument:
    """Lay out the tokens as CoNLL-U.

    `expanded` has each token's words, and `joined` says whether no space follows it. `texts` has each
    sentence as it was written. The words' own lines stay empty until the document is written.
    """
    parts = [value.split(WORD_BREAK) for value in expanded.values]
    bounds = offsets_of(np.array(list(map(len, parts)), np.int64))
    counts = np.diff(bounds)[expanded.ids]  # [token]; how many words it has
    forms = Column.of(word for each in parts for word in each).take(ranges(bounds[expanded.ids], counts))
    first_word = offsets_of(counts)  # [token + 1]
    offsets = first_word[tokens.offsets]  # [sentence + 1]; its first word
    token = owners(first_word)  # [word]; the token that it is in
    numbers = ranges(1, np.diff(offsets))  # [word]; its id in CoNLL-U
    multiword = counts > 1  # [token]

    # Each sentence has two comments before it and a blank line after, and each multiword token a range.
    rows = np.arange(len(token)) + 3 * owners(offsets) + 2 + np.cumsum(multiword)[token]
    lines = [""] * (int(rows[-1]) + 2)
    openings = rows[offsets[:-1]] - multiword[tokens.offsets[:-1]]
    for number, (row, text) in enumerate(zip(openings.tolist(), texts, strict=True), preceding + 1):
        lines[row - 2 : row] = f"# sent_id = {number}", f"# text = {text}"
    written = tokens.column("form").strings()
    spans = list(pairwise(first_word.tolist()))
    for each in np.flatnonzero(multiword).tolist():
        start, end = spans[each]
        cells = [f"{numbers[start]}-{numbers[end - 1]}", written[each], *"_" * (WIDTH - 3)]
        lines[rows[start] - 1] = "\t".join([*cells, NO_SPACE if joined[each] else "_"])

    fields = [Column.missing(len(token))] * WIDTH
    fields[ID] = Column(list(map(str, range(numbers.max() + 1))), numbers)
    fields[FORM] = forms
    fields[MISC] = Column([NO_SPACE], np.where(joined & ~multiword, 0, MISSING)[token])
    columns = {"form": with_plain_brackets(normalized(forms))}
    corpus = Corpus(offsets, columns, tokens.files.take(token), tokens.lines[token])
    return ProseDocument(corpus, forms, preceding, lines, rows, fields)
