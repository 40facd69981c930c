"""Write a page that shows the sentences of a file, or where two labellings of them differ."""

import os
from collections.abc import Iterable, Sequence

from searncli.api.arguments import File, Settings, TaskName, combine, paths_of, resolve_config
from searncli.api.protected_files import ProtectedFiles
from searncli.config import Config
from searncli.io.streams.files import STANDARD, check_output, input_name, write_page
from searncli.pipeline.sections import DataSettings, GeneralSettings, check_keys
from searncli.runtime.errors import SearnError
from searncli.workflows.view.files import Viewed, kind_of_text, read_for_task, read_guessing
from searncli.workflows.view.page import Viewing, page_of, ranges_of


def view(
    source: File,
    other: File | None = None,
    *,
    output: File,
    sentences: str | Iterable[int] | None = None,
    task: TaskName | None = None,
    config: File | None = None,
    settings: Settings | None = None,
) -> Viewing:
    """Write an HTML page of a file's sentences, with their tags, spans, arcs, trees or translations.

    `other` is a second labelling of the same text, whose differences are marked. `sentences` chooses some by
    their numbers from 1, as in `[3, 10]` or `"3,10-20"`. `task` limits the page to that task's labels.
    """
    paths, ranges = paths_of([source] if other is None else [source, other]), ranges_of(sentences)
    protected = ProtectedFiles(paths, config, settings)
    check_output(os.fspath(output), protected)
    page, counts = page_of(
        _read(paths, task, combine(config, settings)), list(map(input_name, paths)), ranges
    )
    write_page(os.fspath(output), page, protected)
    return counts


def _read(paths: Sequence[str], task: TaskName | None, given: Config) -> Viewed:
    if list(paths).count(STANDARD) > 1:
        raise SearnError("standard input can be only one of the two files; name a file for the other")
    if task is None and given.read(GeneralSettings).task is None:
        reading = given.read(DataSettings, "data").reading
        if kind_of_text(paths[0], reading) is None:
            check_keys(given, None)
            return read_guessing(paths, reading)
        task = "mt"
    return read_for_task(paths, resolve_config(task, given))
