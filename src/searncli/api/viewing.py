"""Write a page that shows the sentences of a file, or where two labellings of them differ."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

from searncli.api.arguments import File, Settings, TaskName, combine, paths_of
from searncli.api.protected_files import ProtectedFiles
from searncli.api.viewed_files import Viewed, read_viewed
from searncli.data.streams.files import check_output, input_name, open_output, privacy_of
from searncli.report.view import render_differences, render_sentences
from searncli.runtime.errors import SearnError, log

_RANGE = re.compile(r"([0-9]{1,18})(?:(-)([0-9]{1,18})?)?")
_MANY_SENTENCES = 3000  # a browser takes seconds to open a page with more


@dataclass(frozen=True)
class Viewing:
    """The counts of the page that `view` wrote."""

    sentences: int  # in the file
    shown: int  # on the page
    different: int | None  # how many of those shown differ between two files; None for one file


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
    given_paths = [source] if other is None else [source, other]
    if not all(isinstance(each, str | os.PathLike) for each in (*given_paths, output)):
        raise SearnError("view reads and writes files; give a path for the source, the other and the output")
    paths, ranges = paths_of(given_paths), _ranges(sentences)
    protected = ProtectedFiles(paths, config, settings)
    check_output(os.fspath(output), protected)
    viewed = read_viewed(paths, task, combine(config, settings))
    names, total = list(map(input_name, paths)), len(viewed.corpus)
    chosen = _chosen(ranges, total, names[0])
    if sentences is None and total > _MANY_SENTENCES:
        log.warning(
            "%s: a page of %s sentences is slow to open; choose some with --sentences", names[0], total
        )
    page, different = _render(viewed, names, chosen)
    with open_output(os.fspath(output), privacy_of(protected)) as file:
        file.write(page.encode(errors="backslashreplace"))  # a file's name need not be UTF-8
    return Viewing(total, len(chosen), different)


def _render(viewed: Viewed, names: Sequence[str], chosen: Sequence[int]) -> tuple[str, int | None]:
    """Return the page, and how many of its sentences differ if there are two files."""
    if viewed.diff is None:
        return render_sentences(names[0], viewed.corpus, viewed.layers, chosen), None
    diffs = {sentence: viewed.diff(sentence) for sentence in chosen}
    return render_differences(names, diffs, len(viewed.corpus)), sum(d.errors > 0 for d in diffs.values())


def _ranges(sentences: str | Iterable[int] | None) -> list[tuple[int, int | None]]:
    """Return the first and last number of each range that is asked for. None stands for the file's end."""
    if sentences is None:
        return [(1, None)]
    if isinstance(sentences, str):
        parts = "".join(sentences.split()).split(",")
    else:
        numbers = list(sentences) if isinstance(sentences, Iterable) else [sentences]
        parts = [str(each) if isinstance(each, Integral) else repr(each) for each in numbers]
    ranges = []
    for part in parts or [""]:
        found = _RANGE.fullmatch(part)
        if not found or not 1 <= int(found[1]) <= int(found[3] or found[1]):
            raise SearnError(
                f"--sentences has {part!r}; give numbers from 1 and rising ranges, as in 3,10-20"
            )
        ranges.append((int(found[1]), int(found[3]) if found[3] else None if found[2] else int(found[1])))
    return ranges


def _chosen(ranges: Sequence[tuple[int, int | None]], total: int, name: str) -> list[int]:
    """Return the indices of the sentences to show, each once. A range may run past the end of the file."""
    chosen: list[int] = []
    for first, last in ranges:
        if first > total:
            raise SearnError(f"{name}: there is no sentence {first}; give --sentences from 1 to {total}")
        chosen += range(first - 1, min(last or total, total))
    return list(dict.fromkeys(chosen))
