"""A reader of word vectors in the text format of word2vec, fastText and GloVe.

Each line holds a word and its numbers. An optional header gives the number of words and of dimensions.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from searncli.features.resources.numeric import number_in
from searncli.features.resources.words import fields_of, filled_lines
from searncli.io.streams.inputs import Input
from searncli.io.streams.lines import Lines
from searncli.runtime.arrays import LARGEST, Floats, is_within
from searncli.runtime.errors import SearnError, log

_FORMAT = "a word and its numbers on each line, as in `Lisbon 0.12 -0.5 0.07`"


def read_text_vectors(source: Input) -> Iterator[tuple[list[str], Floats]]:
    """Yield the file in batches, each a list of words and their vectors [word, dimension]."""
    size, promised, count = 0, None, 0
    for batch in filled_lines(source, _FORMAT):
        rows = [index for index, text in enumerate(batch.texts) if text]
        if not size:
            first = fields_of(batch.texts[rows[0]])
            if len(first) == 2 and all(each.isdecimal() and len(each) < 12 for each in first):
                promised, size = map(int, first)
            elif "\t" in (text := batch.texts[rows[0]]):  # then the word may hold spaces
                size = len(fields_of(text.partition("\t")[2]))
            else:
                size = len(first) - 1
            if not size or number_in(first[-1]) is None:
                text = batch.texts[rows[0]]
                raise SearnError(f"{batch.where(rows[0])}: {text[:60]!r} is not a vector; give {_FORMAT}")
            rows = rows if promised is None else rows[1:]
        if rows:
            count += len(rows)
            yield _vectors(batch, rows, size)
    if not count:
        raise SearnError(f"{batch.name}: there is a header and no vector; give {_FORMAT}")
    if promised not in (None, count):
        log.warning("%s: the header promises %d words, and there are %d", batch.name, promised, count)


def _vectors(batch: Lines, rows: Sequence[int], size: int) -> tuple[list[str], Floats]:
    """Parse these lines of a batch: all at once if they are regular, and otherwise one at a time."""
    parts = (batch.texts[row].replace("\t", " ").partition(" ") for row in rows)
    words, _, numbers = zip(*parts, strict=True)
    with suppress(ValueError):  # The slow path below finds and reports the line at fault.
        if all(map(str.strip, numbers)):
            values = np.loadtxt(numbers, comments=None, ndmin=2)
            if values.shape == (len(rows), size) and is_within(values):
                return list(words), values
    found = [_vector(batch.texts[row], batch.where(row), size) for row in rows]
    return [word for word, _ in found], np.array([vector for _, vector in found])


def _vector(text: str, where: str, size: int) -> tuple[str, list[float]]:
    """Parse one line. A few of GloVe's words hold spaces, so the numbers are counted from the line's end."""
    fields = fields_of(text)
    word, values = fields[:-size], []
    if not word or (len(word) > 1 and number_in(word[-1]) is not None):
        raise SearnError(
            f"{where}: this word has {len(fields) - 1} numbers, and the first line says {size}; "
            "give every word the same number"
        )
    for field in fields[-size:]:
        if (value := number_in(field)) is None or abs(value) > LARGEST:
            raise SearnError(
                f"{where}: {field[:40]!r} is not a number that a vector can hold; give {_FORMAT}"
            )
        values.append(value)
    return " ".join(word), values
