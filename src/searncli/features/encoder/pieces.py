"""Cut words into an encoder's pieces, and a long sentence's pieces into windows."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import regex

_LONGEST_WORD = 200  # A word is cut after this many characters. The rest would only add time.
_SPACE_PIECES = ("▁", "Ġ")  # a space alone, in SentencePiece and in byte-level BPE
_UNKNOWN_PIECES = ("[UNK]", "<unk>")
# Text has no space before these, so the encoder has seldom seen one there.
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}\p{Po}\p{Pe}\p{East_Asian_Width=F}]"
)


class PieceTokenizer:
    """An encoder's tokenizer. Each word is cut by itself, so no piece belongs to two words."""

    def __init__(self, definition: bytes, pieces: int) -> None:
        """Raise ValueError unless `definition` is a `tokenizer.json` with at most so many pieces."""
        from tokenizers import Tokenizer

        with _as_value_error():
            self._tokenizer = tokenizer = Tokenizer.from_buffer(definition)
            tokenizer.no_padding()
            tokenizer.no_truncation()
            tokenizer.encode_special_tokens = True  # A word such as `[SEP]` is text like any other.
            framed = tokenizer.encode("a").ids
        if len(framed) < 3:
            raise ValueError("the tokenizer puts no special pieces around a sentence")
        self.first: int = framed[0]  # the special pieces that open and close a window
        self.last: int = framed[-1]
        self._pieces = pieces
        self._spaces = set(map(tokenizer.token_to_id, _SPACE_PIECES))
        unknown = [each for each in map(tokenizer.token_to_id, _UNKNOWN_PIECES) if each is not None]
        self._unknown = unknown[:1] or [self.last]
        self._checked([self.first, self.last, *self._unknown])

    def pieces(self, word: str) -> list[int]:
        """Return a word's pieces. One with none, such as a zero-width space, gets the unknown piece."""
        with _as_value_error():
            found: list[int] = self._tokenizer.encode(
                f" {word[:_LONGEST_WORD]}", add_special_tokens=False
            ).ids
        if len(found) > 1 and found[0] in self._spaces and _UNSPACED.match(word):
            del found[0]
        # A SentencePiece vocabulary matches the text `</s>` too, which would end the sentence.
        found = [self._unknown[0] if each in (self.first, self.last) else each for each in found]
        return self._checked(found or self._unknown)

    def _checked(self, pieces: list[int]) -> list[int]:
        if max(pieces) >= self._pieces:
            raise ValueError("the tokenizer has pieces that the encoder lacks")
        return pieces


class Window(NamedTuple):
    """A run of a sentence's pieces that is encoded together, and the part of it whose vectors are kept."""

    start: int
    end: int
    kept_start: int
    kept_end: int


def windows_of(pieces: int, size: int) -> list[Window]:
    """Cover so many pieces by windows of at most `size`, such that each piece is kept from exactly one.

    A kept piece has an eighth of a window on either side, unless the sentence ends sooner.
    """
    margin, windows, done = size // 8, [], 0
    while done < pieces:
        start = max(min(done - margin, pieces - size), 0)
        end = min(start + size, pieces)
        windows.append(Window(start, end, done, end if end == pieces else end - margin))
        done = windows[-1].kept_end
    return windows


@contextmanager
def _as_value_error() -> Iterator[None]:
    """Turn a failure of the `tokenizers` library, which is a bare Exception or a panic, into a ValueError."""
    try:
        yield
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise ValueError(f"the tokenizer is damaged: {error}") from None
