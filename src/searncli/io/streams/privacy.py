"""Keep a new file from anyone who may not read the files that it is made from."""

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_EVERYONE = 0o777


class _Barrier(NamedTuple):
    """A file that others may not read, or a folder that they may not enter."""

    folder: Path | None  # None for a file
    group: int | None  # the id of the group that it does admit, if there is one


@dataclass(frozen=True)
class Privacy:
    """All that keeps other users from some data. The default is that of data which anyone may read."""

    barriers: frozenset[_Barrier] = frozenset()

    @classmethod
    def of(cls, files: Iterable[tuple[str | None, os.stat_result]]) -> "Privacy":
        """Return the privacy of some files together. Each comes as its path, or None, and its status."""
        statuses: list[tuple[Path | None, os.stat_result]] = []
        folders = set[Path]()
        for path, status in files:
            statuses.append((None, status))
            folders.update(Path(os.path.realpath(path)).parents if path else ())
        for folder in folders:
            with suppress(OSError):
                statuses.append((folder, folder.stat()))
        barriers = set()
        for place, status in statuses:
            group, others = (stat.S_IXGRP, stat.S_IXOTH) if place else (stat.S_IRGRP, stat.S_IROTH)
            if not status.st_mode & others:
                barriers.add(_Barrier(place, status.st_gid if status.st_mode & group else None))
        return cls(frozenset(barriers))

    def permissions(self, target: Path) -> int:
        """Return the most permissions that a new file or folder at this path may have.

        A folder that holds both the data and the target guards the target too, and so takes nothing away.
        """
        folders = Path(os.path.realpath(target)).parents
        groups = {each.group for each in self.barriers if each.folder not in folders}
        if not groups:
            return _EVERYONE
        return stat.S_IRWXU | (stat.S_IRWXG if groups == {_group_of_new_files(folders[0])} else 0)


PUBLIC = Privacy()


def _group_of_new_files(folder: Path) -> int:
    status = folder.stat()
    # macOS and the BSDs always give a new file its folder's group.
    inherits = sys.platform != "linux" or status.st_mode & stat.S_ISGID
    return status.st_gid if inherits else os.getegid()
