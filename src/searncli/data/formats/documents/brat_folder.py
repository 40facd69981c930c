"""Put pairs of brat's files into a folder, without replacing any that a person has made or edited.

A hidden file in the folder has the SHA-256 of each file as it was written, in the format of `sha256sum`.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path

from searncli.data.streams.files import Replacements
from searncli.data.streams.privacy import Privacy
from searncli.runtime.errors import SearnError

_CHECKSUMS = ".searn-checksums"


class BratFolder:
    """A folder, and the pairs that it is to get. None of them is in place before `commit`."""

    def __init__(self, path: Path, privacy: Privacy, files: Replacements) -> None:
        self._path, self._privacy, self._files = path, privacy, files
        self._earlier = self._recorded()
        self._written: dict[str, str] = {}  # the checksum of each new file, by its path in the folder

    def add(self, name: str, text: bytes, annotations: bytes) -> None:
        """Add the pair with this name, which may have slashes."""
        contents = {f"{name}.txt": text, f"{name}.ann": annotations}
        new = {file: sha256(content).hexdigest() for file, content in contents.items()}
        same = {file for file, checksum in new.items() if self._checksum(file) == checksum}
        if same == new.keys() and not new.items() <= self._earlier.items():
            return  # The pair needs no change, and stays a person's work.
        if (own := f"{name}.txt") in same and self._earlier.get(own) != new[own]:
            del new[own]  # It is a person's text, which needs no change.
        self._refuse_edited(new)
        with _reporting(self._path):
            (self._path / name).parent.mkdir(
                self._privacy.permissions(self._path), parents=True, exist_ok=True
            )
        for file in new:
            self._files.add(self._path / file, contents[file])
        self._written |= new

    def commit(self) -> None:
        """Put all the pairs in place."""
        self._refuse_edited(self._written)  # again, since someone may be at work in the folder
        lines = (f"{checksum}  {file}\n" for file, checksum in (self._recorded() | self._written).items())
        self._files.add(self._path / _CHECKSUMS, "".join(lines).encode())
        self._files.commit()

    def _refuse_edited(self, files: Iterable[str]) -> None:
        for file in files:
            if self._checksum(file) not in (None, self._earlier.get(file)):
                raise SearnError(
                    f"{self._path / file}: someone has edited this file, or searn has no record of writing "
                    "it, so nothing was written; choose another folder, or move the file away"
                )

    def _checksum(self, file: str) -> str | None:
        """Return the checksum of a file as it is now, or None if there is no such file."""
        with _reporting(path := self._path / file):
            return sha256(path.read_bytes()).hexdigest() if path.exists() else None

    def _recorded(self) -> dict[str, str]:
        with _reporting(path := self._path / _CHECKSUMS):
            lines = path.read_text("utf-8", "replace").splitlines() if path.exists() else []
        return {file: checksum for checksum, _, file in (line.partition("  ") for line in lines)}


@contextmanager
def filling(path: str, privacy: Privacy) -> Iterator[BratFolder]:
    """Yield the folder, which is made if need be. Its files change only if the `with` block succeeds."""
    with _reporting(folder := Path(path)):
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.mkdir(privacy.permissions(folder), exist_ok=True)
    with closing(Replacements(privacy)) as files:
        yield (found := BratFolder(folder, privacy, files))
        found.commit()


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SearnError(f"{path}: cannot be written: {error.strerror}; choose another path") from None
