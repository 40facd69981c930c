"""Turn bytes into text with Python's own codecs. Nothing is guessed, and no byte is replaced."""

import codecs
import json
import re
from contextlib import suppress

# What `json.detect_encoding` answers for the byte-order marks of UTF-8, -16 and -32. Its other answers are
# guesses, and are not used. Libraries made for the web will not do: they take UTF-32's mark for UTF-16's.
_MARKED = ("utf-8-sig", "utf-16", "utf-32")
SURROGATE = re.compile(r"[\ud800-\udfff]")  # half a character, which UTF-8 cannot hold


def encoding_of(start: bytes, declared: str) -> str:
    """Return the encoding that the input's byte-order mark names, or the declared one if it has no mark."""
    marked = json.detect_encoding(start)
    return marked if marked in _MARKED else declared


class UndecodableError(Exception):
    """A chunk holds bytes that are not in the encoding. `before` is its text up to them."""

    def __init__(self, before: str) -> None:
        self.before = before


def decode_chunk(decoder: codecs.IncrementalDecoder, data: bytes) -> str:
    """Return the text that the next chunk completes. An empty chunk ends the input."""
    state = decoder.getstate()
    try:
        return decoder.decode(data, final=not data)
    except UnicodeError as error:
        before = ""
        if isinstance(error, UnicodeDecodeError):
            decoder.setstate(state)
            with suppress(UnicodeError):
                before = decoder.decode(data[: error.start - len(error.object)])
        raise UndecodableError(before) from None
