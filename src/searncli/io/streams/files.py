"""Open paths as byte streams. `-` is a standard stream, and a suffix such as `.gz` means compression.

An output file appears whole or not at all.
"""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import IO, BinaryIO, Literal, cast

from searncli.io.streams.open_streams import Location, Stream, StreamReader, StreamWriter
from searncli.io.streams.privacy import PUBLIC, Privacy
from searncli.runtime.errors import SearnError

STANDARD = "-"  # standard input or output
ZIP_MAGIC = b"PK\x03\x04"  # how a model begins
COMPRESSED = (".gz", ".bz2", ".xz")
# Names of streams that are open already. Renaming over the file behind one would undo a shell's `>>`.
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")


def input_name(path: Location) -> str:
    """Return the name by which messages call this input."""
    return "<stdin>" if path == STANDARD else str(path)


def is_compressed(path: Location) -> bool:
    return isinstance(path, str) and Path(path).suffix.lower() in COMPRESSED


def files_in(folder: str) -> list[str]:
    """Return the files in a folder and its subfolders, in order of their names, without hidden ones."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return list(map(str, sorted(found)))


@contextmanager
def open_input(path: Location) -> Iterator[BufferedIOBase]:
    """Open a path for reading bytes, and unpack them if its suffix says so."""
    if isinstance(path, Stream):
        yield StreamReader(path)
        return
    if path == STANDARD:
        if sys.stdin is None:
            raise SearnError("standard input is closed; name an input file")
        yield cast(BufferedIOBase, sys.stdin.buffer)
        return
    try:
        file = Path(path).open("rb")  # noqa: SIM115 (only the opening belongs under these handlers)
    except FileNotFoundError:
        raise SearnError(f"{path}: no such file; check the path") from None
    except IsADirectoryError:
        raise SearnError(f"{path}: this is a folder; name a file in it") from None
    except OSError as error:
        raise SearnError(f"{path}: cannot be read: {error.strerror}") from None
    with file, _with_compression(file, path, "rb") as stream:
        yield cast(BufferedIOBase, stream)


def privacy_of(inputs: Iterable[Location]) -> Privacy:
    """Return the privacy of the regular files among these inputs, or behind their streams."""
    return Privacy.of(
        (path if path != STANDARD and not isinstance(path, Stream) else None, status)
        for path in inputs
        if (status := _regular_status(path, sys.stdin))
    )


@contextmanager
def open_output(path: Location, privacy: Privacy = PUBLIC, *, compress: bool = True) -> Iterator[BinaryIO]:
    """Open a path for writing bytes, and pack them if its suffix says so and `compress` is true.

    A regular file changes only if the `with` block succeeds, and is then at least as private as `privacy`.
    """
    try:
        with (
            _open_destination(path, privacy) as file,
            _with_compression(file, str(path), "wb") if compress else nullcontext(file) as stream,
        ):
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise unwritable(path, error) from None


class Replacements:
    """New contents for several files, which change together or not at all."""

    def __init__(self, privacy: Privacy) -> None:
        self._privacy = privacy
        self._temporaries: dict[Path, Path] = {}  # by the file that each is to replace
        self._deleted: list[Path] = []

    def add(self, path: Path, content: bytes | None) -> None:
        """Write a file's new content beside it, under a hidden name. With None, the file is to be deleted."""
        if content is None:
            self._deleted.append(path)
            return
        target = Path(os.path.realpath(path))
        temporary = self._temporaries[target] = _temporary_beside(target)
        try:
            if target.is_dir():
                raise IsADirectoryError("it is a folder")
            with _creating(temporary, target, self._privacy) as file:
                file.write(content)
        except OSError as error:
            raise unwritable(str(path), error) from None

    def commit(self) -> None:
        """Put the new files in place, or on any failure put the old ones back.

        All the old files step aside first, so that not even a power cut leaves an old one beside a new one.
        """
        old = {
            target: _temporary_beside(target)
            for target in (*self._temporaries, *self._deleted)
            if target.exists()
        }
        try:
            with ExitStack() as undo:
                for source, destination in [
                    *old.items(),
                    *((new, own) for own, new in self._temporaries.items()),
                ]:
                    source.rename(destination)
                    undo.callback(destination.rename, source)
                undo.pop_all()
        except OSError as error:
            raise unwritable(str(source.parent), error) from None
        for each in old.values():
            each.unlink()

    def close(self) -> None:
        """Delete any new content that was not committed."""
        for temporary in self._temporaries.values():
            temporary.unlink(missing_ok=True)


def check_output(path: Location, inputs: Iterable[Location], *, is_model: bool = False) -> None:
    """Raise now, before any long work, the error that `open_output` would raise later.

    Also refuse to replace one of the inputs, or to replace a model by anything but a model.
    """
    _refuse_input(path, inputs)
    if path == STANDARD or isinstance(path, Stream):
        return
    try:
        if Path(path).is_dir() or path.endswith(os.sep):
            raise SearnError(f"{path}: this is a folder; name a file to write")
        if Path(path).exists() and not os.access(path, os.W_OK):
            raise SearnError(f"{path}: cannot be written: it is read-only; choose another path")
        if _is_stream(path):
            return
        target = Path(os.path.realpath(path))
        if not is_model and os.access(target, os.R_OK):
            with target.open("rb") as file:
                if file.read(len(ZIP_MAGIC)) == ZIP_MAGIC:
                    raise SearnError(f"{path}: this looks like a model; delete it, or choose another path")
        if not target.parent.is_dir():
            raise SearnError(f"{path}: there is no folder {target.parent}; create it first")
        probe = _temporary_beside(target)
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError as error:
        raise unwritable(path, error) from None


def check_output_folder(path: Location, inputs: Iterable[Location], format: str) -> None:
    """Refuse a path that cannot be a folder of output, or whose files could replace one of the inputs."""
    if path == STANDARD or isinstance(path, Stream):
        raise SearnError(f"{format} is a folder of files; name the folder with --output")
    if Path(path).exists() and not Path(path).is_dir():
        raise SearnError(f"{path}: this is a file, and {format} is a folder of files; name a folder")
    folder = Path(os.path.realpath(path))
    for source in (
        Path(os.path.realpath(each)) for each in inputs if isinstance(each, str) and each != STANDARD
    ):
        if source.is_dir():
            overlaps = folder.is_relative_to(source) or source.is_relative_to(folder)
        else:
            overlaps = source.parent == folder and source.suffix in (".txt", ".ann")
        if overlaps:
            raise SearnError(f"{path}: this output overlaps an input; choose another folder")


def _with_compression(
    file: BinaryIO, path: str, mode: Literal["rb", "wb"]
) -> AbstractContextManager[BinaryIO]:
    """Wrap the file in the compression that the path's suffix names, if it names one."""
    match Path(path).suffix.lower():
        case ".gz":
            import gzip

            # With no name and no time in the header, the same content gives the same bytes.
            return cast(BinaryIO, gzip.GzipFile("", mode, compresslevel=6, fileobj=file, mtime=0))
        case ".bz2":
            import bz2

            return cast(BinaryIO, bz2.BZ2File(file, mode))
        case ".xz":
            import lzma

            return cast(BinaryIO, lzma.LZMAFile(file, mode))
    return nullcontext(file)


@contextmanager
def _open_destination(path: Location, privacy: Privacy) -> Iterator[BinaryIO]:
    """Open a standard stream, device or pipe in place, and a regular file for replacement."""
    if isinstance(path, Stream):
        yield cast(BinaryIO, StreamWriter(path))
    elif path == STANDARD:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif _is_stream(path):
        with Path(path).open("ab") as file:
            yield file
    else:
        target = Path(os.path.realpath(path))  # a link stays a link
        temporary = _temporary_beside(target)
        try:
            with _creating(temporary, target, privacy) as file:
                yield file
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


@contextmanager
def _creating(temporary: Path, target: Path, privacy: Privacy) -> Iterator[BinaryIO]:
    """Open a new file to replace the target, with those of its permissions that `privacy` allows."""
    allowed = privacy.permissions(target)
    kept = target.stat().st_mode & allowed if target.exists() else None
    mode = 0o666 & allowed if kept is None else kept
    with open(temporary, "xb", opener=partial(os.open, mode=mode)) as file:
        if kept is not None:
            temporary.chmod(kept)  # which the umask may have narrowed
        yield file
        file.flush()
        os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file


def _temporary_beside(target: Path) -> Path:
    return target.parent / f".{target.name[:40]}.{os.urandom(6).hex()}.tmp"


def _is_stream(path: str) -> bool:
    """Return whether this is a device, pipe or open descriptor, which is written in place."""
    return path.startswith(_DESCRIPTORS) or (Path(path).exists() and not Path(path).is_file())


def _refuse_input(output: Location, inputs: Iterable[Location]) -> None:
    """Raise SearnError if the output is one of the inputs, under any name or behind any stream."""
    status = _regular_status(output, sys.stdout)
    if status is None and not isinstance(output, Stream):
        return
    for source in inputs:
        other = _regular_status(source, sys.stdin)
        is_one_stream = isinstance(output, Stream) and output.stream is getattr(source, "stream", None)
        if is_one_stream or (status and other and os.path.samestat(status, other)):
            name = f"<stdout> ({input_name(source)})" if output == STANDARD else output
            raise SearnError(
                f"{name}: this output is also an input (named by an argument, a folder or the config); "
                "write elsewhere"
            )


def _regular_status(path: Location, standard: IO[str]) -> os.stat_result | None:
    """Return the status of the regular file behind a path or a stream, if any. `-` stands for `standard`."""
    try:
        if isinstance(path, Stream):
            status = os.fstat(path.stream.fileno())
        else:
            status = os.fstat(standard.fileno()) if path == STANDARD else Path(path).stat()
    except (OSError, ValueError, AttributeError):  # the output is new, or the input's reader will report it
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def unwritable(path: Location | Path, error: OSError) -> SearnError:
    """Return the error to raise when the system refuses to write there."""
    name = "<stdout>" if path == STANDARD else path
    return SearnError(f"{name}: cannot be written: {error.strerror or error}; choose another path")


def write_page(path: str, page: str, inputs: Iterable[Location]) -> None:
    """Write a page of HTML that is as private as the files that it shows."""
    with open_output(path, privacy_of(inputs)) as file:
        file.write(page.encode(errors="backslashreplace"))  # A file's name need not be UTF-8.
