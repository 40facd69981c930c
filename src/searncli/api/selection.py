"""Choose what to label next."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

from searncli.api.arguments import File, Settings, TaskName, paths_of
from searncli.api.model import Model, check_task, load_as_saved
from searncli.api.protected_files import ProtectedFiles
from searncli.data.corpus import Column
from searncli.data.formats.blocks import Answers, Block
from searncli.data.formats.output import TaskFormats, writing
from searncli.data.formats.reading import Reading, expanded
from searncli.data.formats.registry import FORMATS
from searncli.data.streams.files import STANDARD, input_name
from searncli.pipeline.decoding.input_reader import InputReader
from searncli.pipeline.decoding.prediction import DecodingOptions
from searncli.pipeline.selection.excerpts import Excerpt
from searncli.pipeline.selection.pool import Choice, choose, known_texts
from searncli.runtime.errors import SearnError, log
from searncli.search.protocols import nests


@dataclass(frozen=True)
class Selected:
    """A sentence or a document that is worth labelling."""

    file: str
    line: int  # of its first word
    text: str
    words: int
    worth: float  # for each word, from 0 to 1, given that those before it are labelled


@dataclass(frozen=True)
class Selection:
    """What `select` chose, the best first, and the size of the pool."""

    selected: Sequence[Selected]
    unit: str  # "sentences" or "documents"
    pool_size: int  # in that unit
    pool_words: int

    def as_json(self) -> dict[str, Any]:
        return {**asdict(self), "selected": list(map(asdict, self.selected))}

    def __str__(self) -> str:
        words = sum(each.words for each in self.selected)
        return (
            f"selected {len(self.selected):,} of {self.pool_size:,} {self.unit}, "
            f"with {words:,} of {self.pool_words:,} words"
        )


def select(
    model: Model | File | None,
    pool: File | Sequence[File],
    count: int,
    output: File | None = None,
    *,
    output_format: str | None = None,
    exclude: File | Sequence[File] = (),
    raw: bool = False,
    beam: int | None = None,
    retag: bool = False,
    task: TaskName | None = None,
    config: File | None = None,
    settings: Settings | None = None,
    jobs: int | None = None,
) -> Selection:
    """Choose the `count` sentences or documents of `pool` that are most worth labelling for their length.

    `model` is a loaded model, or is found as `load` finds it. If there is an `output`, they are written there
    with the model's guesses, the best first. None nearly repeats another, or a text of the files `exclude`.
    """
    if isinstance(count, bool) or not isinstance(count, Integral) or count < 1:
        raise SearnError(f"--count cannot be {count!r}; give a whole number of at least 1")
    paths, known = _files("pool", pool), _files("exclude", exclude)
    if not paths:
        raise SearnError("no pool was given; name at least one file")
    if [*paths, *known].count(STANDARD) > 1:
        raise SearnError("standard input can be read only once; name files for the pool or for --exclude")
    if not isinstance(model, Model | str | os.PathLike | None):
        raise SearnError(f"model: this is of type {type(model).__name__}; give a loaded model, or its path")
    model = model if isinstance(model, Model) else load_as_saved(model, task, config)
    check_task(model, task)
    pipeline, reading = model._for_input(config, settings)
    formats = TaskFormats(model.task, pipeline.task.info.output_formats)
    output_format = formats.asked(output_format, os.fspath(output or STANDARD))
    if (
        output_format is None
        and "brat" in formats.own
        and _is_brat(paths, reading)
        and _may_be_folder(output)
    ):
        output_format = "brat"
    is_folder = output_format is not None and FORMATS[output_format].open_folder is not None
    # One text file is a pool of sentences. Several that become brat's files stay whole, as documents.
    whole_texts = is_folder and expanded(paths, reading) != paths[:1]
    reader = InputReader(pipeline, reading, raw, whole_texts=whole_texts)
    protected = ProtectedFiles([*paths, *known, model.path or None], config, settings)
    usual_format = partial(formats.usual, nested=nests(pipeline.task))

    def chosen() -> Choice:
        # The options for reading describe the pool. Labelled files are recognised by their content.
        labelled = InputReader(pipeline, replace(reading, format="auto", columns=()))
        excluded, options = known_texts(labelled, known), DecodingOptions(beam, retag=retag)
        choice = choose(reader, paths, int(count), excluded, options, jobs)
        if not choice.words:
            raise SearnError(f"{input_name(paths[0])}: the pool is empty of sentences; give one with text")
        return choice

    if output is None:
        return _summary(chosen(), count)
    with writing(os.fspath(output), output_format, protected, usual_format) as write:
        choice = chosen()
        for excerpt, _ in choice.excerpts:
            is_text = (output_format or usual_format(excerpt.block)) == "text"
            write(excerpt.block, _beside_sources(excerpt) if is_text else excerpt.answers)
    return _summary(choice, count)


def _files(name: str, files: File | Sequence[File]) -> list[str]:
    try:
        return paths_of(files)
    except TypeError:
        raise SearnError(f"{name}: this is not a path; give a file or a folder, or a list of them") from None


def _is_brat(paths: Sequence[str], reading: Reading) -> bool:
    return reading.format == "brat" or (reading.format == "auto" and all(map(FORMATS["brat"].claims, paths)))


def _may_be_folder(output: File | None) -> bool:
    """Return whether the output is a folder, or is a new name with no suffix."""
    if output is None or os.fspath(output) == STANDARD:
        return False
    path = Path(output)
    return path.is_dir() or not (path.exists() or path.suffix)


def _beside_sources(excerpt: Excerpt) -> Answers:
    """Put each translation after its source and a tab, as `train` reads them. Alone it cannot be checked."""
    sources = [" ".join(each.words) for each in excerpt.block.sentences()]
    columns = {
        role: Column.of(map("{}\t{}".format, sources, each.strings("")), per_sentence=True)
        for role, each in excerpt.answers.columns.items()
        if each.per_sentence
    }
    return replace(excerpt.answers, columns={**excerpt.answers.columns, **columns})


def _summary(choice: Choice, count: int) -> Selection:
    unit = "documents" if choice.has_documents else "sentences"
    if len(choice.excerpts) < count:
        log.warning(
            "the pool has only %d %s to choose; any others are near-duplicates, excluded or too long",
            len(choice.excerpts),
            unit,
        )
    selected = [_selected(excerpt.block, worth) for excerpt, worth in choice.excerpts]
    return Selection(selected, unit, choice.items, choice.words)


def _selected(block: Block, worth: float) -> Selected:
    corpus, text = block.corpus, next(block.sentences()).text
    return Selected(corpus.files.values[0], int(corpus.lines[0]), text, corpus.tokens, round(worth, 4))
