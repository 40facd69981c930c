"""Read and write a stream that a program has opened, in place of a file."""

import io
from dataclasses import dataclass
from typing import IO, Any, TypeAlias

from searncli.runtime.errors import SearnError


@dataclass(frozen=True, eq=False)
class Stream:
    """A stream that is open already, and stays open."""

    name: str  # for messages
    stream: IO[Any]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def of(cls, stream: IO[Any], name: str, *, writing: bool = False) -> "Stream":
        """Wrap the argument with this name, or raise SearnError if it cannot be read or written."""
        method, check = ("write", "writable") if writing else ("read", "readable")
        if getattr(stream, "closed", False):
            raise SearnError(f"{name}: this stream is closed; give an open one")
        if not hasattr(stream, method) or not getattr(stream, check, lambda: True)():
            raise SearnError(f"{name}: this stream is not {check}; open it to {method}")
        return cls(f"<{name}>", stream)

    @property
    def is_text(self) -> bool:
        """Whether the stream holds strings. They pass through the package as UTF-8."""
        if isinstance(self.stream, io.RawIOBase | io.BufferedIOBase):
            return False
        return hasattr(self.stream, "encoding") or "b" not in str(getattr(self.stream, "mode", ""))


Location: TypeAlias = str | Stream  # where bytes are read or written: a path, `-`, or an open stream


class StreamReader(io.BufferedIOBase):
    """A stream reader gives the bytes of a binary stream, or the UTF-8 of a text stream."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream.stream
        self._held = b""  # a text's UTF-8 may be longer than what was asked for
        self._is_live = hasattr(self._stream, "seekable") and not self._stream.seekable()

    def read1(self, size: int = -1, /) -> bytes:
        if not self._held:
            # A pipe of text has no `read1`, and its `read` would wait for more than has been written.
            usual = self._stream.readline if self._is_live else self._stream.read
            data = getattr(self._stream, "read1", usual)(size)
            self._held = data.encode() if isinstance(data, str) else data
        data, self._held = self._held[:size], self._held[size:]
        return data

    def fileno(self) -> int:
        if not self._is_live:
            raise io.UnsupportedOperation("this stream never keeps its reader waiting")
        return self._stream.fileno()


class StreamWriter(io.BufferedIOBase):
    """A stream writer hands whole characters of UTF-8 to a text stream, or any bytes to a binary one."""

    def __init__(self, stream: Stream) -> None:
        self._target = stream

    def write(self, data: Any, /) -> int:
        try:
            self._target.stream.write(bytes(data).decode() if self._target.is_text else data)
        except UnicodeEncodeError as error:
            raise SearnError(
                f"{self._target}: {error.encoding} cannot hold {error.object[error.start]!r}; "
                "open the stream with encoding='utf-8'"
            ) from None
        getattr(self._target.stream, "flush", lambda: None)()
        return len(data)
