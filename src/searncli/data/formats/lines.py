"""Bytes to lines: encodings, byte-order marks and line ends are settled here, for every format."""

import codecs
import re
import select
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from io import BufferedIOBase

from searncli.data.formats.backlog import MAX_CHARACTERS, Backlog
from searncli.data.formats.files import input_name, is_compressed, open_input
from searncli.runtime.arrays import Ints
from searncli.runtime.errors import SearnError

BATCH_BYTES = 1 << 19  # about 100,000 tokens of running text
BLOCK_LINES = 1 << 17  # where a token is a line, batches are gathered up to this many
_PATIENCE = 0.003  # seconds; a fast writer refills its pipe sooner, so its batches stay large

_BYTE_ORDER_MARKS = {  # UTF-32's first, since it starts with UTF-16's
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_SIGNATURES = {
    rb"(?s)PK\x03\x04.{0,4096}(\[Content_Types\]|opendocument|xl/)": (
        "a spreadsheet or office document; save it as tab-separated text"
    ),
    rb"PK\x03\x04": "a model (or another zip archive), not data; give a model with --model",
    rb"\x1f\x8b": "gzip data; unpack it, or give it a name that ends in .gz",
    rb"BZh[1-9]1AY&SY": "bzip2 data; unpack it, or give it a name that ends in .bz2",
    rb"\xfd7zXZ\x00": "xz data; unpack it, or give it a name that ends in .xz",
    rb'\{"id": \d+, "text": ".*"offsets": \[': (
        "decode's JSON Lines, which searn does not read; use another --output-format"
    ),
    rb"%PDF-\d": "a PDF document; extract its text first",
}
# `cat` leaves a mark at the start of a line. One that stands alone before a separator is a token.
_INNER_MARK = re.compile("^\ufeff+(?![ \t]+[^ \t\r\n])", re.MULTILINE)


@dataclass(frozen=True)
class Lines:
    """Consecutive lines of one input, without their ends and trailing blanks."""

    name: str
    first: int  # the number of `texts[0]` in its file, from 1
    texts: list[str]
    paused: bool = False  # nothing more was waiting: whoever writes may be waiting for an answer

    def where(self, index: int) -> str:
        """`file:line`, to open a message about `texts[index]`."""
        return f"{self.name}:{self.first + index}"

    def places(self, indices: Ints) -> Callable[[int], str]:
        """`where`, for a place in `indices`."""
        return lambda place: self.where(indices[place])


def read_lines(
    path: str, encoding: str, *, keep_tabs: bool = False, on_pause: Callable[[], None] | None = None
) -> Iterator[Lines]:
    """The input in batches, none empty. Only LF and CR end a line, unlike in `str.splitlines`."""
    name = input_name(path)
    with open_input(path) as stream:
        splitter = None
        for data, paused in _batches(stream, name, may_pause=not is_compressed(path)):
            splitter = splitter or _Splitter(name, _encoding_of(data, name, encoding), keep_tabs)
            first = splitter.line
            if texts := splitter.feed(data):
                yield Lines(name, first, texts, paused)
            if paused and on_pause:
                on_pause()


def whole_sentences(batches: Iterable[Lines]) -> Iterator[Lines]:
    """The same lines, cut only after blank ones."""
    held: list[str] = []
    complete = 0  # how many of the held lines belong to finished sentences
    backlog = Backlog("put a blank line between sentences")
    for batch in batches:
        name, end = batch.name, batch.first + len(batch.texts)
        held += batch.texts
        if "" in batch.texts:
            complete = len(held) - batch.texts[::-1].index("")
            backlog.clear()
        else:
            backlog.add(batch.texts, f"{name}:{end - len(held) + complete}")
        if complete and (batch.paused or complete >= BLOCK_LINES):
            yield Lines(name, end - len(held), held[:complete], batch.paused)
            held, complete = held[complete:], 0
    if held:
        yield Lines(name, end - len(held), held)


def _batches(stream: BufferedIOBase, name: str, may_pause: bool) -> Iterator[tuple[bytes, bool]]:
    """Runs of bytes, each with whether the input paused after it. The last run, and no other, is empty."""
    data = bytearray()
    while piece := _read(stream, name, BATCH_BYTES - len(data)):
        data += piece
        # A byte-order mark must arrive whole, and it never holds a line end.
        paused = may_pause and (len(data) >= 4 or b"\n" in data) and not _is_ready(stream)
        if paused or len(data) == BATCH_BYTES:
            yield bytes(data), paused
            data.clear()
    if data:
        yield bytes(data), False
    yield b"", False


def _read(stream: BufferedIOBase, name: str, size: int) -> bytes:
    try:
        return stream.read1(size)
    except Exception as error:  # each decompressor has exceptions of its own, with no common ancestor
        remedy = "check that it is whole, and packed as its name says" if is_compressed(name) else "try again"
        raise SearnError(f"{name}: cannot be read: {error}; {remedy}") from None


def _is_ready(stream: BufferedIOBase) -> bool:
    try:
        return bool(select.select([stream], [], [], _PATIENCE)[0])
    except (OSError, ValueError):  # a stream in memory has no descriptor, and never keeps us waiting
        return True


def _encoding_of(start: bytes, name: str, declared: str) -> str:
    """The encoding of an input that starts with these bytes, if it is text at all."""
    for signature, advice in _SIGNATURES.items():
        if re.match(signature, start):
            raise SearnError(f"{name}: this looks like {advice}")
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if start.startswith(mark):
            return encoding
    if b"\0" in start[:4096] and b"\0" not in "a".encode(declared):
        if re.match(rb"([^\0]\0){2}|(\0[^\0]){2}", start):
            order = "le" if start[0] else "be"
            raise SearnError(f"{name}: this looks like UTF-16 with no mark; give --encoding utf-16-{order}")
        raise SearnError(f"{name}: this looks like a binary file; give a text file")
    return declared


class _Splitter:
    """Decodes a stream piece by piece, and holds back a line until it is complete."""

    def __init__(self, name: str, encoding: str, keep_tabs: bool) -> None:
        self.name = name
        self.encoding = encoding
        self.line = 1  # the number of the next line
        self._decoder = codecs.getincrementaldecoder(encoding)()
        self._blanks = " \r" if keep_tabs else " \t\r"  # what is dropped from the end of a line
        self._held = ""
        self._cr_ends_lines: bool | None = None  # settled by the first text that has a line end

    def feed(self, data: bytes) -> list[str]:
        """The lines that these bytes complete. No bytes mean the end of the input."""
        text = self._with_lf_ends(self._held + self._decode(data), final=not data)
        if self.line == 1:
            text = text.lstrip("\ufeff")
        # Only a line that began in an earlier batch can be so long, and that is the first.
        if len(text) > MAX_CHARACTERS and text.find("\n", 0, MAX_CHARACTERS + 1) < 0:
            raise SearnError(
                f"{self.name}:{self.line}: this line has over {MAX_CHARACTERS:,} characters; "
                "split it into sentences, a line each"
            )
        if "\0" in text:
            line = self.line + text.count("\n", 0, text.index("\0"))
            raise SearnError(f"{self.name}:{line}: a NUL byte, as in a binary file; give a text file")
        if not data and text and not text.endswith("\n"):
            text += "\n"
        text, end, self._held = text.rpartition("\n")
        if "\ufeff" in text:
            text = _INNER_MARK.sub("", text)
        lines = [line.rstrip(self._blanks) for line in text.split("\n")] if end else []
        self.line += len(lines)
        return lines

    def _decode(self, data: bytes) -> str:
        try:
            return self._decoder.decode(data, final=not data)
        except UnicodeError as error:
            before = self._held
            if isinstance(error, UnicodeDecodeError):
                before += error.object[: error.start].decode(self.encoding, "ignore")
            line = self.line + self._with_lf_ends(before, final=True).count("\n")
            raise SearnError(
                f"{self.name}:{line}: these bytes are not {self.encoding}; "
                "name the file's encoding with --encoding (such as latin-1 or cp1252)"
            ) from None

    def _with_lf_ends(self, text: str, final: bool) -> str:
        """A lone CR ends a line only in a file where most lines end so; elsewhere it is part of a token."""
        if self._cr_ends_lines is None:
            settled = text if final else text.rstrip("\r")  # a last CR may be half of a CRLF
            if "\n" in settled or "\r" in settled:
                self._cr_ends_lines = len(re.findall(r"\r(?!\r{0,2}\n)", settled)) > settled.count("\n")
        if not self._cr_ends_lines:
            return text
        text = text.replace("\r\n", "\n")
        return text.replace("\r", "\n") if final else text[:-1].replace("\r", "\n") + text[-1:]
