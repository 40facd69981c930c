"""Put pairs of brat's files into a folder, without replacing any that a person has made or edited.

A hidden file in the folder has the SHA-256 of each file as it was written, in the format of `sha256sum`.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from searncli.io.streams.files import Replacements, unwritable
from searncli.io.streams.privacy import Privacy
from searncli.runtime.errors import SearnError

_CHECKSUMS = ".searn-checksums"


class BratFolder:
    """A folder, and the pairs that it is to get. None of them is in place before `commit`."""

    def __init__(self, path: Path, privacy: Privacy, files: Replacements) -> None:
        self._path, self._privacy, self._files = path, privacy, files
        self._earlier = self._recorded()
        self._written: dict[str, str | None] = {}  # each new file's checksum, or None for one to delete

    def add(self, name: str, text: bytes, annotations: bytes | None) -> None:
        """Add the pair with this name, which may have slashes. A text with no labels yet gets no `.ann`."""
        txt, ann = f"{name}.txt", f"{name}.ann"
        contents = {txt: text, ann: annotations}
        new = {file: None if each is None else _checksum_of(each) for file, each in contents.items()}
        if self._checksum(txt) == new[txt]:
            # A person's file that needs no change stays theirs, so it gets no checksum.
            needless = [txt, ann] if annotations is None or self._checksum(ann) == new[ann] else [txt]
            new = {
                file: each for file, each in new.items() if not (file in needless and self._is_edited(file))
            }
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
        checksums = {**self._recorded(), **self._written}
        lines = (f"{checksum}  {file}\n" for file, checksum in checksums.items() if checksum)
        self._files.add(self._path / _CHECKSUMS, "".join(lines).encode())
        self._files.commit()

    def _refuse_edited(self, files: Iterable[str]) -> None:
        for file in files:
            if self._is_edited(file):
                raise SearnError(
                    f"{self._path / file}: someone has edited this file, or searn has no record of writing "
                    "it, so nothing was written; choose another folder, or move the file away"
                )

    def _is_edited(self, file: str) -> bool:
        return self._checksum(file) not in (None, self._earlier.get(file))

    def _checksum(self, file: str) -> str | None:
        """Return the checksum of a file as it is now, or None if there is no such file."""
        with _reporting(path := self._path / file):
            return _checksum_of(path.read_bytes()) if path.exists() else None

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
        raise unwritable(path, error) from None


def _checksum_of(content: bytes) -> str:
    from hashlib import sha256  # This loads OpenSSL, which decoding does not otherwise need.

    return sha256(content).hexdigest()
