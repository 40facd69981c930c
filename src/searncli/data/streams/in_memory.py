"""Let a program's open stream, or its objects, stand where a path does."""

import io
from typing import IO, Any

from searncli.runtime.errors import SearnError


class StreamName(str):
    """A StreamName takes the place of a path for a stream that is open already, and stays open."""

    stream: IO[Any]

    @classmethod
    def of(cls, stream: IO[Any], name: str, *, writing: bool = False) -> "StreamName":
        """Wrap the argument with this name, or raise SearnError if it cannot be read or written."""
        method, check = ("write", "writable") if writing else ("read", "readable")
        if getattr(stream, "closed", False):
            raise SearnError(f"{name}: this stream is closed; give an open one")
        if not hasattr(stream, method) or not getattr(stream, check, lambda: True)():
            raise SearnError(f"{name}: this stream is not {check}; open it to {method}")
        found = cls(f"<{name}>")
        found.stream = stream
        return found

    @property
    def is_text(self) -> bool:
        """Whether the stream holds strings. They pass through the package as UTF-8."""
        if isinstance(self.stream, io.RawIOBase | io.BufferedIOBase):
            return False
        return hasattr(self.stream, "encoding") or "b" not in str(getattr(self.stream, "mode", ""))


class ObjectsName(str):
    """An ObjectsName takes the place of a path for JSON Lines that were made of a program's objects."""

    data: bytes


class StreamReader(io.BufferedIOBase):
    """A stream reader gives the bytes of a binary stream, or the UTF-8 of a text stream."""

    def __init__(self, name: StreamName) -> None:
        self._stream = name.stream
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

    def __init__(self, name: StreamName) -> None:
        self._name = name

    def write(self, data: Any, /) -> int:
        try:
            self._name.stream.write(bytes(data).decode() if self._name.is_text else data)
        except UnicodeEncodeError as error:
            raise SearnError(
                f"{self._name}: {error.encoding} cannot hold {error.object[error.start]!r}; "
                "open the stream with encoding='utf-8'"
            ) from None
        getattr(self._name.stream, "flush", lambda: None)()
        return len(data)
