"""A pipe's reader notices that the writer has paused, wherever `select` does not take the pipe."""

import fcntl
import os
import resource
import select
import sys
import termios
from pathlib import Path
from types import SimpleNamespace

import pytest

from searncli.io.streams import readiness
from searncli.io.streams.readiness import is_ready


@pytest.fixture
def pipe():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb", buffering=0) as reader, os.fdopen(writing, "wb", buffering=0) as writer:
        yield reader, writer


@pytest.fixture
def windows(monkeypatch):
    """`select` takes only sockets. `PeekNamedPipe` counts waiting bytes, and fails at the pipe's end."""

    def only_sockets(*_):
        raise OSError(10038, "An operation was attempted on something that is not a socket")

    def peek(handle, real_select=select.select):
        waiting = int.from_bytes(fcntl.ioctl(-handle, termios.FIONREAD, bytes(4)), sys.byteorder)
        if not waiting and real_select([-handle], [], [], 0)[0]:
            raise BrokenPipeError
        return waiting, 0

    monkeypatch.setattr(readiness, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(readiness, "select", SimpleNamespace(select=only_sockets))
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(get_osfhandle=lambda descriptor: -descriptor))
    monkeypatch.setitem(sys.modules, "_winapi", SimpleNamespace(PeekNamedPipe=peek))


def readiness_when_empty_filled_and_closed(reader, writer):
    found = [is_ready(reader)]
    writer.write(b"a\n")
    found.append(is_ready(reader))
    reader.read(2)
    writer.close()
    return [*found, is_ready(reader)]


@pytest.mark.usefixtures("windows")
def test_on_windows_only_an_open_and_empty_pipe_has_paused(pipe):
    assert readiness_when_empty_filled_and_closed(*pipe) == [False, True, True]


@pytest.mark.usefixtures("windows")
def test_on_windows_a_file_never_pauses_and_a_console_always_does(write):
    with Path(write("a\n")).open("rb") as file:
        assert is_ready(file)
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard, "wb"), os.fdopen(terminal, "rb") as console:
        assert not is_ready(console)


def test_a_pipe_pauses_in_a_process_with_over_a_thousand_open_files(pipe):
    if resource.getrlimit(resource.RLIMIT_NOFILE)[0] <= 1024:
        pytest.skip("this process may not open so many files")
    with os.fdopen(fcntl.fcntl(pipe[0], fcntl.F_DUPFD, 1024), "rb", buffering=0) as reader:
        assert readiness_when_empty_filled_and_closed(reader, pipe[1]) == [False, True, True]
