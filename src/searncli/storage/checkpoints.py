"""The folder from which `train --resume` goes on: an archive for each stage that training has begun."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from searncli.config import JSON
from searncli.data.formats.files import open_output
from searncli.features.templates import Template
from searncli.runtime.errors import SearnError, log
from searncli.search.checkpointer import IterationResult, Progress
from searncli.search.predictor import SavedPredictor
from searncli.storage.archive import read_archive, write_archive
from searncli.storage.records import Arrays, flatten, rebuild

SUFFIX = ".checkpoint"
_AFRESH = "leave out --resume to start afresh"


@dataclass(frozen=True)
class Finished:
    policy: SavedPredictor
    kept: int  # the iteration that it comes from


@dataclass(frozen=True)
class _Entry:
    """One stage's archive."""

    settings: Mapping[str, Any]  # of the whole run
    data_hashes: Mapping[str, str]
    templates: Sequence[Sequence[Template]]  # so that a release with other defaults goes on with these
    rounds: Sequence[IterationResult]
    finished: bool
    state: Any  # a `Finished`, or the learner's progress


class Checkpoint:
    def __init__(self, model: str, resume: bool) -> None:
        """With no path for the model, no folder is looked at or written."""
        self._named, self._folder = bool(model), Path(model + SUFFIX)
        self._resume = resume
        self._stale = not resume  # an earlier run's files stay until this run has something to save
        self._writable = Path(model).is_file() or not Path(model).exists()  # neither a device nor empty
        self._stages, self._lock = count(1), threading.Lock()
        self._run: tuple[Mapping[str, JSON], Mapping[str, str]] = {}, {}

    def begin(self, settings: Mapping[str, JSON], data_hashes: Mapping[str, str]) -> None:
        """Refuse to resume a run with other settings or data."""
        self._run = settings, data_hashes
        first = min(self._folder.glob("stage*.zip"), default=None) if self._named else None
        if first is None:
            if self._resume:
                log.info("%s: no checkpoint, so training starts afresh", self._folder)
        elif self._resume:
            self._read(first)
        else:
            log.info("%s: this run will replace that checkpoint; --resume would go on from it", self._folder)

    def next_stage(self, report: Callable[[IterationResult], None]) -> StageCheckpointer:
        """Stages are numbered in the order of training, which the settings and the data decide."""
        path = self._folder / f"stage{next(self._stages)}.zip"
        return StageCheckpointer(
            self, path, self._read(path) if self._resume and path.exists() else None, report
        )

    def remove(self) -> None:
        """Only the files that a run writes: anything else in the folder is the user's."""
        with suppress(OSError):
            for path in [*self._folder.glob("stage*.zip"), *self._folder.glob(".stage*.tmp")]:
                path.unlink()
            self._folder.rmdir()

    def write(self, path: Path, *content: Any) -> None:
        """Training is worth more than its checkpoint, so a failure is only a warning."""
        with self._lock:
            if self._writable:
                self._write(path, content)

    def _write(self, path: Path, content: Sequence[Any]) -> None:
        if self._stale:
            self.remove()
            self._stale = False
        flat, arrays = flatten(_Entry(*self._run, *content))
        try:
            self._folder.mkdir(exist_ok=True)
            with open_output(str(path), compress=False) as stream:
                write_archive(stream, {"checkpoint": flat}, arrays)
        except (OSError, SearnError) as error:
            self._writable = False
            log.warning("training goes on without checkpoints: %s", error)

    def close(self) -> None:
        """After a failure, a stage in another thread may run on for a moment. It must write no more."""
        with self._lock:
            self._writable = False

    def _read(self, path: Path) -> tuple[_Entry, Arrays]:
        with _refusing(path):
            manifest, arrays = read_archive(path)
            entry = rebuild(_Entry, manifest["checkpoint"], arrays)
        settings, data_hashes = self._run
        if entry.data_hashes != data_hashes:
            raise SearnError(f"{self._folder}: this checkpoint is from other data; give that, or {_AFRESH}")
        for name, value in entry.settings.items():
            if flatten(settings.get(name))[0] != value:
                shown = " unset" if value is None else f"={value}"
                raise SearnError(
                    f"{self._folder}: this checkpoint is from other settings, with {name}{shown}; "
                    f"give those, or {_AFRESH}"
                )
        return entry, arrays


class StageCheckpointer:
    """It saves a stage's progress before it reports an iteration, so a row that was shown is never lost."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        path: Path,
        found: tuple[_Entry, Arrays] | None,
        report: Callable[[IterationResult], None],
    ) -> None:
        self._checkpoint, self._path, self._found, self._report = checkpoint, path, found, report
        self.rounds = list(found[0].rounds) if found else []
        self.templates = found[0].templates if found else ()
        self.finished = bool(found and found[0].finished)

    @classmethod
    def unsaved(cls) -> StageCheckpointer:
        """One that neither saves nor reports."""
        return Checkpoint("", resume=False).next_stage(lambda _: None)

    def record(self, done: IterationResult, progress: object = None) -> None:
        self.rounds.append(done)
        if progress is not None:
            self._checkpoint.write(self._path, self.templates, self.rounds, False, progress)
        self._report(done)

    def finish(self, result: Finished) -> None:
        self._checkpoint.write(self._path, self.templates, self.rounds, True, result)

    def recall(self, kind: type[Progress], check: Callable[[Progress], None]) -> Progress | None:
        if self._found is None:
            return None
        (entry, arrays), self._found = self._found, None
        with _refusing(self._path):
            progress = rebuild(kind, entry.state, arrays)
            check(progress)
            log.info("%s: going on after iteration %d", self._path, self.rounds[-1].iteration)
        return progress


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except SearnError as error:
        raise SearnError(f"{error}. Or {_AFRESH}") from None
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        raise SearnError(f"{path}: this checkpoint is damaged; {_AFRESH}") from None
