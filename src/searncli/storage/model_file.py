"""Save a model to its file, and load it with every part checked."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from searncli.config import Config
from searncli.data.copies import Fingerprints
from searncli.io.streams.files import ZIP_MAGIC, check_output, open_output
from searncli.io.streams.open_streams import Location
from searncli.io.streams.privacy import PUBLIC, Privacy
from searncli.pipeline.card import Card
from searncli.pipeline.model import Iteration, Pipeline, ProseStages
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.stage import Stage
from searncli.runtime.errors import SearnError
from searncli.runtime.lazy import Lazy, T
from searncli.search.task import Task
from searncli.storage.archive import read_archive, write_archive
from searncli.storage.array_store import ArrayStore
from searncli.storage.manifest import (
    IterationEntry,
    Manifest,
    ResourceEntry,
    SpanSplitterEntry,
    SplitterEntry,
    StageEntry,
    WordsEntry,
)
from searncli.storage.migrations import migrate_model
from searncli.storage.stages import load_stage, save_stage
from searncli.tasks import TASKS, UnknownTaskError, task_type
from searncli.text.known_words import KnownWords
from searncli.text.word_traits import SavedTraits
from searncli.version import __version__

if TYPE_CHECKING:
    from searncli.features.resources.resource import Resources
    from searncli.text.span_splitter import SpanSplitter

_SETS = "abbreviations", "folded_abbreviations"  # of a span splitter, which are saved as sorted lists


def check_destination(path: str, inputs: Iterable[str] = ()) -> None:
    """Refuse a path that holds anything but a model, so that a slip in a Makefile cannot destroy a corpus."""
    if path == "-":
        raise SearnError("a model cannot go to standard output; give --model a file")
    check_output(path, inputs, is_model=True)
    with suppress(OSError):
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                if not ZIP_MAGIC.startswith(file.read(len(ZIP_MAGIC))):
                    raise SearnError(f"{path}: this file is not a model; delete it, or give another --model")


def save_model(model: Pipeline, path: Location, privacy: Privacy = PUBLIC) -> None:
    """Write the file under a temporary name, and rename it into place."""
    store = ArrayStore()
    resources = {name: each for stage in model.stages for name, each in stage.features.resources.items()}
    manifest = Manifest(
        task=model.config.name,
        versions=dict(model.card.versions),
        saved_by=__version__,
        meta=dict(model.card.meta),
        data=dict(model.card.data),
        held_out=list(model.card.held_out),
        data_hashes=dict(model.data_hashes),
        iterations=[
            IterationEntry(row.stage, row.iteration, row.beta, row.examples, row.dev, row.kept, row.agreement)
            for row in model.iterations
        ],
        layout=list(model.layout),
        labels={role: list(values) for role, values in model.labels.items()},
        words=_words_entry(model.words, store),
        unknown_share=model.unknown_share,
        knows_stops=model.knows_stops,
        stops_in_spans=list(model.stops_in_spans),
        fingerprints=store.put("fingerprints", model.fingerprints),
        taggers=model.taggers,
        stages=[save_stage(stage, f"stage{n}", store) for n, stage in enumerate(model.stages)],
        resources={
            name: ResourceEntry(each.kind, store.put_tables(f"resource{n}", each.tables))
            for n, (name, each) in enumerate(resources.items())
        },
        splitter=None,
        span_splitter=_span_splitter_entry(model.span_splitter) if model.span_splitter else None,
    )
    if model.rules:
        from searncli.storage.rules import save_rules

        manifest.rules = save_rules(model.rules, store)
    if model.splitter:
        stages = [
            save_stage(stage, f"splitter{n}", store) for n, stage in enumerate(model.splitter.stages.value)
        ]
        manifest.splitter = SplitterEntry(stages, list(model.splitter.endings), list(model.splitter.typeset))
    with open_output(path, privacy, compress=False) as stream:
        written = msgspec.to_builtins(manifest, enc_hook=lambda number: number.item())
        write_archive(stream, written, store.arrays)


def load_model(path: str, own: type[Task[Any]] | None = None, contents: bytes | None = None) -> Pipeline:
    """Load a model, and check it so that decoding may trust it. `own` is a task that the user has named.

    If the file's `contents` are given, `path` only names them in messages.
    """
    written, arrays = read_archive(path, contents)
    if isinstance(task := written.get("task"), str) and task not in TASKS:
        own = own or _installed(path, task)
    with _refusing(path):
        store = ArrayStore(arrays)
        migrate_model(written, store)
        manifest = msgspec.convert(written, Manifest)
        configs = [ResolvedConfig.of(_settings(entry), own=own) for entry in manifest.stages]
        resources = _load_resources(manifest.resources, store) if manifest.resources else {}
        splitter = None
        if entry := manifest.splitter:
            splitter = ProseStages(
                entry.endings, _later(path, store, partial(_prose_stages, entry)), entry.typeset
            )
        model = Pipeline(
            stages=[
                _with_twin(
                    path, entry, config.with_kind(entry.kind) if entry.kind else config, store, resources
                )
                for entry, config in zip(manifest.stages, configs, strict=True)
            ],
            taggers=manifest.taggers,
            layout=tuple(manifest.layout),
            labels=manifest.labels,
            words=_known_words(manifest.words, store, configs[-1]),
            unknown_share=manifest.unknown_share,
            knows_stops=manifest.knows_stops,
            stops_in_spans=manifest.stops_in_spans,
            fingerprints=_fingerprints(store.take_array(manifest.fingerprints)),
            data_hashes=manifest.data_hashes,
            iterations=[Iteration(**msgspec.structs.asdict(row)) for row in manifest.iterations],
            splitter=splitter,
            span_splitter=_span_splitter(manifest.span_splitter) if manifest.span_splitter else None,
            card=Card(manifest.meta, manifest.versions, manifest.data, manifest.held_out, manifest.saved_by),
        )
        model.check(configs[-1])
        if manifest.rules and model.layers.label_is_spans:
            from searncli.storage.rules import load_rules

            model = replace(model, rules=load_rules(manifest.rules, store))
    return model


def _with_twin(
    path: str, entry: StageEntry, config: ResolvedConfig, store: ArrayStore, resources: Resources
) -> Stage:
    """Load a stage, and leave any twin of it for later."""
    stage = load_stage(entry.fit, entry.roles, config, store, resources)
    if entry.twin is None:
        return stage
    if not config.task.info.leans_on_case:
        raise ValueError("the stages are not the task's")
    twin = partial(load_stage, entry.twin, entry.roles, config, resources=resources)
    return replace(stage, twin=_later(path, store, twin))


def _later(path: str, store: ArrayStore, load: Callable[[ArrayStore], T]) -> Lazy[T]:
    """Return a part of the model that is built, and checked, when it is first used."""
    return Lazy(partial(_load_part, path, store, load))


def _load_part(path: str, store: ArrayStore, load: Callable[[ArrayStore], T]) -> T:
    with _refusing(path):
        return load(ArrayStore(dict(store.arrays)))  # a copy, so that a second try fails as the first did


def _prose_stages(entry: SplitterEntry, store: ArrayStore) -> Sequence[Stage]:
    from searncli.tasks.splitting.splitter import LearnedSplitter

    stages = [
        load_stage(each.fit, each.roles, ResolvedConfig.of_kind(each.kind, _settings(each)), store, {})
        for each in entry.stages
    ]
    LearnedSplitter(entry.endings, stages).check()
    return stages


def _fingerprints(hashes: NDArray[Any]) -> Fingerprints:
    if hashes.dtype != np.uint32 or hashes.ndim != 1:
        raise ValueError("the sentences' hashes have the wrong type or shape")
    return hashes


def _span_splitter(entry: SpanSplitterEntry) -> SpanSplitter:
    from searncli.text.span_splitter import SpanSplitter

    fields = msgspec.structs.asdict(entry)
    fields.update({name: frozenset(fields[name]) for name in _SETS})
    return SpanSplitter(**fields)


def _span_splitter_entry(splitter: SpanSplitter) -> SpanSplitterEntry:
    fields = {name: getattr(splitter, name) for name in SpanSplitterEntry.__struct_fields__}
    return msgspec.convert(fields | {name: sorted(fields[name]) for name in _SETS}, SpanSplitterEntry)


def _words_entry(known: KnownWords, store: ArrayStore) -> WordsEntry:
    words = store.put("words", known.words)
    if known.variants is None or not isinstance(known.traits, SavedTraits):
        return WordsEntry(words)
    return WordsEntry(words, store.put("variants", known.variants), known.traits)


def _known_words(entry: WordsEntry, store: ArrayStore, config: ResolvedConfig) -> KnownWords:
    words, patterns = store.take_lines(entry.words), config.features.patterns.values()
    if entry.variants is None or entry.traits is None:
        return KnownWords.of(words, list(patterns))
    if not set(entry.traits.whole_patterns) <= set(patterns):
        raise ValueError("the words' patterns are not those of the settings")
    return KnownWords(words, entry.traits, store.take_lines(entry.variants))


def _settings(entry: StageEntry) -> Config:
    return Config.of(entry.settings, "its settings")


def _load_resources(entries: Mapping[str, ResourceEntry], store: ArrayStore) -> Resources:
    from searncli.features.resources.kinds import KINDS

    return {name: KINDS[each.kind](name, store.take_tables(each.tables)) for name, each in entries.items()}


@contextmanager
def _refusing(path: str) -> Iterator[None]:
    """Turn the failure of a check into a message about the model."""
    try:
        yield
    except SearnError as error:  # a config's checks, whose remedies do not suit a model
        cause = str(error).partition("; ")[0]
        raise SearnError(f"{path}: cannot use the model ({cause}); upgrade searncli, or retrain") from None
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise SearnError(f"{path}: the model's parts do not fit together ({error}); retrain it") from None


def _installed(path: str, task: str) -> type[Task[Any]]:
    """Return the installed task that a model names. A model never causes any other code to be imported."""
    try:
        return task_type(task)
    except UnknownTaskError:
        if ":" in task:
            raise SearnError(
                f"{path}: this model needs the class {task!r}, and a model never imports code by itself; "
                "if you trust that code, name it with --task, or in Python with load(task=...)"
            ) from None
        raise SearnError(
            f"{path}: this version has no task {task!r}; upgrade searncli, or install the task's package"
        ) from None
