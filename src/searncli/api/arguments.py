"""The arguments that all public functions share."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from searncli.api.type_checks import check_path, is_stream
from searncli.config import Config
from searncli.io.formats.reading import Source
from searncli.io.streams.open_streams import Location, Stream
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.sections import GeneralSettings
from searncli.runtime.errors import SearnError
from searncli.tasks import own_task

if TYPE_CHECKING:
    from searncli.api.documents import Document

File: TypeAlias = str | os.PathLike[str]
Token: TypeAlias = str | Mapping[str, str | float | None]  # a word, or its `form`, `label` and features
Sentence: TypeAlias = Sequence[Token] | tuple[str, str | Sequence[str]]  # the latter is a translated pair
# Where labels are wanted, an item may also be a document, an object of `jsonl`, or a result of `predict`.
Sentences: TypeAlias = Iterable["Sentence | Document | Mapping[str, Any]"]
Settings: TypeAlias = Mapping[str, Any] | Config  # config keys, nested or dotted
TaskName: TypeAlias = str | type[Any]  # one of ours, an entry point, `module:Class`, or the class itself


def combine(config: File | None, settings: Settings | None, named: Mapping[str, Any] | None = None) -> Config:
    """Merge the sources of config keys. Named arguments override `settings`, which override the file."""
    given = settings if isinstance(settings, Config) else Config.of(settings or {}, "settings")
    return (
        (Config() if config is None else Config.load(config))
        | given
        | Config.of(named or {}, "the arguments")
    )


def resolve_config(task: TaskName | None, given: Config, preset: str = "default") -> ResolvedConfig:
    """Fill in the defaults for a task, and check every key.

    The task that `given` names is imported. So `given` must hold the user's own keys, and never a model's.
    """
    given |= Config.of({"task": task_name(task)}, "the arguments")
    return ResolvedConfig.of(given, preset, own_task(task or given.read(GeneralSettings).task))


def task_name(task: TaskName | None) -> str | None:
    """Return the name of a task that is given as a name or as a class."""
    if task is None or isinstance(task, str):
        return task
    from searncli.tasks.user.definition import name_of

    return name_of(task)


def source_of(name: str, data: File | Iterable[File] | Sentences, *, several: bool = False) -> Source:
    """Return the paths or the sentences that an argument holds.

    `name` is the argument's name, for messages. `several` allows a list of paths.
    """
    if isinstance(data, str | os.PathLike):
        return [os.fspath(data)]
    items: Any = data
    if is_stream(items):
        raise SearnError(f"{name}: only decode reads an open stream; give the file's path, or a list")
    if several and isinstance(items, Iterable) and not isinstance(items, Mapping):
        items = list(items)
        if all(isinstance(each, str | os.PathLike) for each in items):
            return paths_of(items)
    from searncli.api.labelled_objects import source_in_memory

    return source_in_memory(name, items)


def path_or_stream(name: str, file: File | IO[Any], *, writing: bool = False) -> Location:
    """Return the path or the open stream in the argument with this name."""
    if not isinstance(file, str | os.PathLike) and is_stream(file):
        return Stream.of(file, name, writing=writing)
    return paths_of([file])[0]  # type: ignore[list-item]


def paths_of(files: File | Sequence[File]) -> list[str]:
    listed = [files] if isinstance(files, str | os.PathLike) else list(files)
    for file in listed:
        check_path("a file", file)
    return [os.fspath(file) for file in listed]
