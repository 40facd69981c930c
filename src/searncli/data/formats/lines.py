"""Read an input as batches of lines, for every format.

The steps are separate: `files` opens and unpacks the input, `foreign` refuses what is not data,
`text_encoding` turns the bytes into text, and `_LineCutter` cuts the text into lines.
"""

import codecs
import re
import select
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from itertools import chain

from searncli.data.formats.files import input_name, is_compressed, open_input
from searncli.data.formats.foreign import refuse_foreign
from searncli.data.formats.size_limits import MAX_CHARACTERS, SizeGuard
from searncli.data.formats.text_encoding import UndecodableError, decode_chunk, encoding_of
from searncli.runtime.arrays import Ints
from searncli.runtime.errors import SearnError

BATCH_BYTES = 1 << 19  # about 100,000 tokens of running text
BLOCK_LINES = 1 << 17  # where a token is a line, batches are gathered up to this many
_PAUSE_SECONDS = 0.003  # a fast writer refills its pipe sooner than this, so its batches stay large

# `cat` leaves a byte-order mark at the start of a line. One that stands alone before a separator is a token.
_INNER_MARK = re.compile("^\ufeff+(?![ \t]+[^ \t\r\n])", re.MULTILINE)
_LONE_CR = re.compile(r"\r(?!\r{0,2}\n)")  # a file that was converted twice ends its lines with CR CR LF


@dataclass(frozen=True)
class Lines:
    """A batch of consecutive lines of one input, without their line ends and trailing blanks."""

    name: str  # what messages call the input
    first: int  # the number of `texts[0]` in its file, from 1
    texts: list[str]
    paused: bool = False  # nothing more was waiting: whoever writes may be waiting for an answer

    def where(self, index: int) -> str:
        """Return `file:line`, to open a message about `texts[index]`."""
        return f"{self.name}:{self.first + index}"

    def places(self, indices: Ints) -> Callable[[int], str]:
        """Return a function that gives `file:line` for the nth of these lines."""
        return lambda place: self.where(indices[place])


def read_lines(
    path: str, encoding: str, *, keep_tabs: bool = False, on_pause: Callable[[], None] | None = None
) -> Iterator[Lines]:
    """Yield the input's lines in batches, none empty. Only LF and CR end a line, unlike in `str.splitlines`.

    A byte-order mark overrides `encoding`. `keep_tabs` keeps the tabs at the end of a line. `on_pause` is
    called whenever a pipe has nothing more to read for now.
    """
    name = input_name(path)
    with open_input(path) as stream:
        chunks = _read_chunks(stream, name, may_pause=not is_compressed(path))
        opening = next(chunks)
        start, _ = opening
        encoding = encoding_of(start, encoding)
        refuse_foreign(start, name, encoding)
        decoder = codecs.getincrementaldecoder(encoding)()
        cutter = _LineCutter(name, keep_tabs)
        for data, paused in chain([opening], chunks):
            try:
                text = decode_chunk(decoder, data)
            except UndecodableError as error:
                raise SearnError(
                    f"{name}:{cutter.line_after(error.before)}: these bytes are not "
                    f"{encoding.removesuffix('-sig')}; "
                    "name the file's encoding with --encoding (such as latin-1 or cp1252)"
                ) from None
            first = cutter.line
            if texts := cutter.feed(text, final=not data):
                yield Lines(name, first, texts, paused)
            if paused and on_pause:
                on_pause()


def whole_sentences(batches: Iterable[Lines]) -> Iterator[Lines]:
    """Yield the same lines in blocks that end only after a blank line, so that no sentence is cut in two."""
    held: list[str] = []
    complete = 0  # how many of the held lines belong to finished sentences
    guard = SizeGuard("put a blank line between sentences")
    for batch in batches:
        name = batch.name
        held += batch.texts
        first = batch.first + len(batch.texts) - len(held)  # the number of `held[0]`
        if "" in batch.texts:
            complete = len(held) - batch.texts[::-1].index("")
            guard.clear()
        else:
            guard.add(batch.texts, f"{name}:{first + complete}")
        if complete and (batch.paused or complete >= BLOCK_LINES):
            yield Lines(name, first, held[:complete], batch.paused)
            held = held[complete:]
            first += complete
            complete = 0
    if held:
        yield Lines(name, first, held)


def _read_chunks(stream: BufferedIOBase, name: str, may_pause: bool) -> Iterator[tuple[bytes, bool]]:
    """Yield chunks of bytes, each with whether the input paused after it. Only the last chunk is empty."""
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
    """Return up to `size` bytes, without waiting for more once some have come."""
    try:
        return stream.read1(size)
    except Exception as error:  # each decompressor has exceptions of its own, with no common ancestor
        remedy = "check that it is whole, and packed as its name says" if is_compressed(name) else "try again"
        raise SearnError(f"{name}: cannot be read: {error}; {remedy}") from None


def _is_ready(stream: BufferedIOBase) -> bool:
    """Return whether the stream has more to read, or gets more within a moment."""
    try:
        return bool(select.select([stream], [], [], _PAUSE_SECONDS)[0])
    except (OSError, ValueError):  # a stream in memory has no descriptor, and never keeps us waiting
        return True


class _LineCutter:
    """A line cutter takes text piece by piece, and holds back each line until it is complete."""

    def __init__(self, name: str, keep_tabs: bool) -> None:
        self.name = name
        self.line = 1  # the number of the next line
        self._blanks = " \r" if keep_tabs else " \t\r"  # what is dropped from the end of a line
        self._held = ""
        self._cr_ends_lines: bool | None = None  # settled by the first text that has a line end

    def feed(self, text: str, final: bool) -> list[str]:
        """Return the lines that this text completes. `final` says that the input ends with it."""
        text = self._with_lf_ends(self._held + text, final)
        if self.line == 1:
            text = text.lstrip("\ufeff")
        self._check(text)
        if final and text and not text.endswith("\n"):
            text += "\n"
        text, end, self._held = text.rpartition("\n")
        if "\ufeff" in text:
            text = _INNER_MARK.sub("", text)
        lines = [line.rstrip(self._blanks) for line in text.split("\n")] if end else []
        self.line += len(lines)
        return lines

    def line_after(self, text: str) -> int:
        """Return the number of the line that the input would be on after this further text."""
        return self.line + self._with_lf_ends(self._held + text, final=True).count("\n")

    def _check(self, text: str) -> None:
        """Refuse a line with no end in sight, and a NUL, which no text has."""
        # Only a line that began in an earlier batch can be so long, and that is the first.
        if len(text) > MAX_CHARACTERS and text.find("\n", 0, MAX_CHARACTERS + 1) < 0:
            raise SearnError(
                f"{self.name}:{self.line}: this line has over {MAX_CHARACTERS:,} characters; "
                "split it into sentences, a line each"
            )
        if "\0" in text:
            line = self.line + text.count("\n", 0, text.index("\0"))
            raise SearnError(f"{self.name}:{line}: a NUL byte, as in a binary file; give a text file")

    def _with_lf_ends(self, text: str, final: bool) -> str:
        """Return the text with LF for each lone CR, in a file where most lines end so.

        In any other file, a lone CR is a part of its token. The CR of a CRLF goes with the trailing blanks.
        """
        if self._cr_ends_lines is None:
            settled = text if final else text.rstrip("\r")  # a last CR may be half of a CRLF
            if "\n" in settled or "\r" in settled:
                self._cr_ends_lines = len(_LONE_CR.findall(settled)) > settled.count("\n")
        if not self._cr_ends_lines:
            return text
        text = text.replace("\r\n", "\n")
        return text.replace("\r", "\n") if final else text[:-1].replace("\r", "\n") + text[-1:]
