"""Load a model, and decode with it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import IO, TYPE_CHECKING, Any

from searncli.api.arguments import (
    File,
    Sentences,
    Settings,
    TaskName,
    Token,
    combine,
    path_or_stream,
    paths_of,
    task_name,
)
from searncli.api.predictions import PredictedColumns
from searncli.api.protected_files import ProtectedFiles
from searncli.api.type_checks import checked, is_stream
from searncli.config import Config, dump
from searncli.data import Answers, Corpus
from searncli.data.layers import RELATIONS
from searncli.io.formats.blocks import Block
from searncli.io.formats.output import TaskFormats, writing
from searncli.io.formats.reading import Reading
from searncli.io.formats.registry import FORMATS
from searncli.io.in_memory import InMemory
from searncli.io.streams.files import privacy_of
from searncli.io.streams.privacy import PUBLIC, Privacy
from searncli.pipeline.decoding.dispatch import dispatching
from searncli.pipeline.decoding.input_checks import warn_if_foreign
from searncli.pipeline.decoding.input_reader import InputReader
from searncli.pipeline.decoding.options import DecodingOptions
from searncli.pipeline.in_memory import for_model
from searncli.pipeline.model import Iteration, Pipeline
from searncli.pipeline.sections import DECODING_KEYS, DataSettings, GeneralSettings, check_keys
from searncli.pipeline.truth import TruthReader
from searncli.runtime.errors import SearnError
from searncli.search.protocols import nests
from searncli.storage.model_file import check_destination, load_model, save_model
from searncli.tasks import own_task

if TYPE_CHECKING:
    from searncli.api.documents import Document
    from searncli.workflows.annotation import Annotator
    from searncli.workflows.explanation import Explanation
    from searncli.workflows.inspection import Inspection

_INPUT_KEYS = ("data.encoding", "data.keys", "data.labels", "data.offsets", "data.rename", "data.drop")
READING_KEYS = ("data.format", "data.columns", *_INPUT_KEYS)  # The first two describe only labelled data.
SCORING_KEYS = ("eval", "data.partial", "data.unannotated")


class Model:
    """A trained model, as `train` and `load` return it. Threads may share one, and it can be pickled."""

    def __init__(
        self, pipeline: Pipeline, path: str, privacy: Privacy = PUBLIC, reading: Config | None = None
    ) -> None:
        self._pipeline = pipeline
        self.path = path  # empty until it is saved
        self._privacy = privacy  # that of its training data, or of the file that it was loaded from
        self._reading = reading or Config()  # those of `READING_KEYS` that `load` was given

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._pipeline, self.path, self._privacy, self._reading)

    def __repr__(self) -> str:
        return f"<searncli.Model for {self.task}{f' from {self.path}' if self.path else ''}>"

    @checked
    def __call__(
        self,
        text: str | Sequence[Token] | Document,
        *,
        beam: int | None = None,
        nbest: int | None = None,
        confidence: bool = False,
    ) -> Document:
        """Return a document with the model's predictions.

        A string is prose, which is split into sentences and words. A list of words is one sentence.
        """
        from searncli.api.texts import documents_of, text_of

        options = DecodingOptions(beam, nbest, confidence=confidence)
        return documents_of(self._annotator, [text_of(text, "text")], options)[0]

    @checked
    def pipe(
        self,
        texts: Iterable["str | Sequence[Token] | Document"],  # noqa: UP037 (`checked` reads the outer class)
        *,
        beam: int | None = None,
        nbest: int | None = None,
        confidence: bool = False,
        batch_size: int = 256,
    ) -> Iterator[Document]:
        """Yield the document that a call would return for each text, in order.

        It reads and decodes up to `batch_size` texts at a time, which is faster than a call for each.
        """
        if batch_size < 1:
            raise SearnError(f"batch_size cannot be {batch_size}; give at least 1")
        from searncli.api.texts import stream_documents

        options = DecodingOptions(beam, nbest, confidence=confidence)
        return stream_documents(self._annotator, texts, options, batch_size)

    @property
    def task(self) -> str:
        return self._pipeline.config.name

    @property
    def labels(self) -> list[str]:
        """The tags, types of span, relations and classes that it can write. `inspect` has them by stage."""
        by_stage = self._pipeline.output_labels.values()
        return list(dict.fromkeys(label for labels in by_stage for label in labels))

    @property
    def meta(self) -> dict[str, str]:
        """The `meta` of the config that trained it, such as its name, version and licence."""
        return dict(self._pipeline.card.meta)

    @property
    def iterations(self) -> Sequence[Iteration]:
        """The learning curve of each stage."""
        return self._pipeline.iterations

    @checked
    def save(self, path: File) -> None:
        """Write the file that `train` would have written, with any decoding keys that `load` was given.

        An existing file is replaced only if it is a model.
        """
        check_destination(os.fspath(path))
        save_model(self._pipeline, os.fspath(path), self._privacy)
        self.path = os.fspath(path)

    @checked
    def predict(self, sentences: Sentences, *, beam: int | None = None) -> list[dict[str, list[str]]]:
        """Return a dict for each sentence, which maps each predicted column's name to its values.

        If the sentences already have labels, `predict` ignores them. Of nested spans it gives the outermost.
        """
        listed = self._listed(sentences)
        corpus = self._corpus_of(listed)
        answers = self._pipeline.predict(corpus, DecodingOptions(beam))
        decoded = answers.outputs(corpus)
        line = answers.label if self._pipeline.layers.label_is_a_line else None
        found = {role: decoded.sentences(role) for role in answers.all_layers if role != RELATIONS}
        return [
            PredictedColumns.of({role: values[n] for role, values in found.items()}, tokens, line)
            for n, tokens in enumerate(listed.items)
        ]

    @checked
    def decode(
        self,
        source: File | Sequence[File] | IO[Any] = "-",
        output: File | IO[Any] = "-",
        *,
        output_format: str | None = None,
        raw: bool = False,
        beam: int | None = None,
        nbest: int | None = None,
        retag: bool = False,
        skip_long: bool = False,
        confidence: bool = False,
        keep_labels: bool = False,
        config: File | None = None,
        settings: Settings | None = None,
        jobs: int | None = None,
        cluster: str | None = None,
    ) -> None:
        """Read `source` and write it to `output` with predictions, a block of sentences at a time.

        `source` is a file, a folder, or a list of them. Either side may be an open stream of text or bytes,
        which stays open. With `raw`, text is prose, which is split into sentences and words first. The format
        and columns in a `config` file are ignored, since they describe its labelled data. Without an
        `output_format`, a suffix of `output` such as `.csv` chooses one.
        """
        pipeline, reading = self._for_input(config, settings)
        target = path_or_stream("output", output, writing=True)
        formats = TaskFormats(self.task, pipeline.task.info.output_formats)
        output_format = formats.asked(output_format, target)
        options = DecodingOptions(beam, nbest, retag, skip_long, confidence, keep_labels)
        is_folder = output_format is not None and FORMATS[output_format].open_folder is not None
        reader = InputReader(pipeline, reading, raw, keep_labels, is_folder)
        sources: Any = [source] if isinstance(source, str | os.PathLike) or is_stream(source) else source
        paths = [path_or_stream("source", each) for each in sources]
        protected = ProtectedFiles([*paths, self.path or None], config, settings)

        def deliver(block: Block, inputs: Corpus, answers: Answers) -> None:
            write(block, answers.without_given_tags(inputs))

        usual_format = partial(formats.usual, nested=nests(pipeline.label_task))
        with (
            writing(target, output_format, protected, usual_format) as write,
            dispatching(partial(pipeline.run, options=options), jobs, cluster, checked=False) as work,
        ):
            for block in reader.read(paths, on_pause=work.drain):
                inputs = pipeline.inputs(block.corpus, options)
                work.add(inputs, partial(deliver, block, inputs))
        work.check_failures()  # only now, so that the other sentences' output is kept

    @checked
    def explain(
        self,
        source: File | Sentences = "-",
        *,
        raw: bool = False,
        rivals: int = 2,
        features: int = 5,
        beam: int | None = None,
        retag: bool = False,
        config: File | None = None,
        settings: Settings | None = None,
    ) -> Iterator[Explanation]:
        """Yield, for each sentence, the moves that `decode` makes and the features that decide them."""
        from searncli.workflows.explanation import Explainer

        pipeline, reading = self._for_input(config, settings)
        explainer = Explainer(pipeline, DecodingOptions(beam, retag=retag), rivals, features)
        if isinstance(source, str | os.PathLike):
            return explainer.explain(
                each.corpus for each in InputReader(pipeline, reading, raw).read(paths_of(source))
            )
        if raw:
            raise SearnError("these sentences are split already; leave out `raw`, or give a file of prose")
        warn_if_foreign(pipeline, corpus := self._corpus_of(self._listed(source)))
        return explainer.explain([corpus])

    @checked
    def inspect(self, *, features: int = 5) -> Inspection:
        """Return what the model is and needs, how well it scored, how it was trained and what it learned.

        `features` is how many to list for each move.
        """
        from searncli.workflows.inspection import inspect

        return inspect(self._pipeline, features)

    def _for_input(self, config: File | None, settings: Settings | None) -> tuple[Pipeline, Reading]:
        """Return the pipeline under these settings, and how to read its input."""
        given = for_trained(config, settings, *_INPUT_KEYS)
        return self._pipeline.with_settings(given), reading_of(given, self)

    def _for_scoring(self, keys: Config) -> tuple[Pipeline, TruthReader]:
        """Return the pipeline under keys from `for_trained`, and the reader of the gold."""
        reading, saved = reading_of(keys, self, *SCORING_KEYS), self._pipeline.config.task_settings
        scoring = (Config.of(dump(saved), self.path) | keys).read(type(saved))
        return self._pipeline.with_settings(keys), TruthReader(type(self._pipeline.task), scoring, reading)

    @cached_property
    def _annotator(self) -> Annotator:
        from searncli.workflows.annotation import Annotator

        return Annotator(self._pipeline)

    def _listed(self, sentences: Sentences) -> InMemory:
        return for_model(InMemory.of("sentences", sentences), self._pipeline)

    def _corpus_of(self, listed: InMemory) -> Corpus:
        """Return sentences in memory as a corpus, without their labels."""
        return self._pipeline.task.info.reader.read_input(listed).without(["label"])


def load(
    path: File | None = None,
    *,
    task: TaskName | None = None,
    config: File | None = None,
    settings: Settings | None = None,
) -> Model:
    """Load the model at `path`, else the config's `model`, else `$SEARN_MODEL`, else `./model.searn`.

    The config's decoding keys, such as `bias`, hold for every use of the model. So do `settings`, which may
    be any keys that `decode` can change. If the model's task is your own class, name that class as `task` or
    in the config. An installed entry point need not be named.
    """
    keys = combine(config, None)  # A config that comes through a pipe can be read only once.
    given = keys.only(*DECODING_KEYS) | combine(None, settings)
    model = load_as_saved(given.read(GeneralSettings).model if path is None else path, task, keys)
    reading_of(given, model)  # refuses the keys that cannot change
    return Model(model._pipeline.with_settings(given), model.path, model._privacy, given.only(*READING_KEYS))


def load_as_saved(path: File | None, task: TaskName | None, config: File | Config | None) -> Model:
    """Find a model as `load` does, for a caller that applies the config itself, under keys of its own."""
    keys = config if isinstance(config, Config) else combine(config, None)
    given = combine(None, keys, {"model": path, "task": task_name(task)})
    if keys.keys():
        check_keys(given, None)
    general = given.read(GeneralSettings)
    found = general.model_to_read()
    model = Model(load_model(found, own_task(task or general.task)), found, privacy_of([found]))
    check_task(model, task)
    return model


def check_task(model: Model, task: TaskName | None) -> None:
    """Raise SearnError if the model is for another task. Two names for one class count as the same task."""
    name = task_name(task)
    if name not in (None, model.task) and own_task(task) is not type(model._pipeline.task):
        raise SearnError(
            f"{model.path or 'the model'}: this model's task is {model.task}, not {name}; leave out --task"
        )


def for_trained(config: File | None, settings: Settings | None, *keys: str) -> Config:
    """Return the keys to apply to a trained model.

    The config file may be the one that trained the model, so only `keys` and the decoding keys are taken from
    it. All of `settings` are kept.
    """
    return combine(config, None).only(*keys, *DECODING_KEYS) | combine(None, settings)


def reading_of(settings: Config, model: Model, *keys: str) -> Reading:
    """Return how to read a trained model's input.

    Raise SearnError if `settings` has a key that cannot change after training. `keys` are further ones to
    allow.
    """
    check_keys(settings, model.task)
    allowed = settings.only(*READING_KEYS, *DECODING_KEYS, "model", "eval", *keys)
    if name := min(settings.keys() - allowed.keys(), default=None):
        raise SearnError(f"{settings.where(name)}: {name} cannot change once a model is trained; remove it")
    pipeline = model._pipeline
    data = pipeline.config.data
    remembered = Config.of({"data.keys": data.keys, "data.labels": data.labels}, model.path)
    reading = (remembered | model._reading | settings).read(DataSettings, "data").reading
    return replace(reading, layout=pipeline.layout, renaming=data.reading.renaming.then(reading.renaming))
