"""Read word vectors from text or from word2vec's binary form, and pass over words that are badly encoded."""

import re
from collections.abc import Iterator

import numpy as np

from searncli.features.resources.vector_text import read_text_vectors
from searncli.io.streams.inputs import Input
from searncli.runtime.arrays import LARGEST, Floats
from searncli.runtime.errors import SearnError, log

Batches = Iterator[tuple[list[str], Floats]]  # words, and their vectors as [word, dimension]

_HEADER = re.compile(rb"([0-9]{1,11}) ([1-9][0-9]{0,4}) *\r?\n")
_NOT_IN_TEXT = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_NUMBERS = re.compile(rb"[-+.0-9eE \t\r]*")
_UNDECODED = re.compile("[\udc80-\udcff]")  # what `surrogateescape` makes of a byte that is no character
_LONGEST_WORD = 10_000  # bytes


def read_vectors(path: str, encoding: str) -> Batches:
    """Yield a file's words and vectors in batches.

    word2vec cuts long words after so many bytes, even within a character, so real files have some bad ones.
    """
    source = Input(path, encoding, errors="surrogateescape")
    header = _HEADER.match(source.start)
    is_binary = header and _is_binary(source.start[header.end() :], int(header[2]))
    kept = skipped = 0
    for words, vectors in _read_binary(source, header) if header and is_binary else read_text_vectors(source):
        sound = [place for place, word in enumerate(words) if word.isascii() or not _UNDECODED.search(word)]
        kept, skipped = kept + len(sound), skipped + len(words) - len(sound)
        if sound:
            yield [words[place] for place in sound], vectors[sound]
    if not kept:
        raise SearnError(f"{source.name}: no word is in {encoding}; convert the file to that, as iconv does")
    if skipped:
        log.warning(
            "%s: skipped %d of %d words, whose bytes are not %s",
            source.name,
            skipped,
            kept + skipped,
            encoding,
        )


def _is_binary(body: bytes, size: int) -> bool:
    """Return whether the first word after the header has bytes after it that no text of numbers has."""
    numbers = re.split(rb"[ \t]", body[: _LONGEST_WORD + 4 * size], maxsplit=1)[-1][: 4 * size]
    if _NOT_IN_TEXT.search(body[:4096]):
        return True
    return not numbers.isascii() and not _NUMBERS.fullmatch(numbers.partition(b"\n")[0].rpartition(b" ")[2])


def _read_binary(source: Input, header: re.Match[bytes]) -> Batches:
    """After the header, each word is followed by a space and its numbers as little-endian 32-bit floats.

    word2vec also ends each vector with a line feed, and gensim may not. A line feed that is missing or
    misplaced shows that bytes were lost or added.
    """
    promised, size, count = int(header[1]), 4 * int(header[2]), 0
    data, place, has_line_ends = b"", header.end(), False
    for chunk in source.chunks():
        data += chunk
        words, vectors = list[str](), []
        while 0 <= (space := data.find(b" ", place)) < len(data) - size:
            word, follows_line_end = data[place:space].strip(b"\r\n"), data[place] in b"\r\n"
            if count + len(words) == 1:
                has_line_ends = follows_line_end and bool(word)
            if b"\n" in word or (has_line_ends and not follows_line_end):
                raise SearnError(
                    f"{source.name}: the binary vectors are out of step at word {count + len(words) + 1:,}; "
                    "check that the file is whole, and that no word holds a line break"
                )
            words.append(word.decode("utf-8", "surrogateescape"))
            place = space + 1 + size
            vectors.append(data[space + 1 : place])
        data, place = data[place:], 0
        if len(data) > _LONGEST_WORD + size:
            break
        if words:
            with np.errstate(invalid="ignore"):
                values = np.frombuffer(b"".join(vectors), "<f4").reshape(len(words), -1).astype(np.float64)
            is_sound = (np.abs(values) <= LARGEST).all(axis=1)
            if not is_sound.all():
                raise SearnError(
                    f"{source.name}: word {count + is_sound.argmin() + 1:,} has a number that no vector "
                    "can hold; check that the file is word2vec's binary form, and is whole"
                )
            count += len(words)
            yield words, values
    if data.strip() or not count:
        raise SearnError(
            f"{source.name}: the binary vectors break off after word {count:,}; check that the file is whole"
        )
    if promised != count:
        log.warning("%s: the header promises %d words, and there are %d", source.name, promised, count)
