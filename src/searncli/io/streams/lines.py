"""Cut text into batches of lines. Only LF and CR end a line, unlike in `str.splitlines`."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from searncli.io.streams.size_limits import MAX_CHARACTERS, SizeGuard
from searncli.runtime.arrays import Ints
from searncli.runtime.errors import SearnError

BLOCK_LINES = 1 << 17  # where a token is a line, batches are gathered up to this many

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


class LineCutter:
    """A line cutter takes text piece by piece, and holds back each line until it is complete."""

    def __init__(self, name: str, keep_tabs: bool = False) -> None:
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

    def _check(self, text: str) -> None:
        """Refuse a line with no end in sight."""
        # Only a line that began in an earlier batch can be so long, and that is the first.
        if len(text) > MAX_CHARACTERS and text.find("\n", 0, MAX_CHARACTERS + 1) < 0:
            raise SearnError(
                f"{self.name}:{self.line}: this line has over {MAX_CHARACTERS:,} characters; "
                "split it into sentences, a line each"
            )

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
