"""Load a model, and decode with it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from searncli.api.arguments import File, Sentences, Settings, TaskName, combine, paths_of, task_name
from searncli.config import Config
from searncli.data.corpus import Corpus
from searncli.data.formats.documents import JSONL
from searncli.data.formats.files import check_output, open_output
from searncli.data.formats.nbest import render_alternatives
from searncli.data.formats.reading import Document, Expected, Reading, stream
from searncli.pipeline.decoding.dispatch import dispatching
from searncli.pipeline.decoding.input_checks import warn_if_foreign, warn_if_prose
from searncli.pipeline.decoding.prediction import DecodingOptions, Prediction
from searncli.pipeline.model import Iteration, Pipeline
from searncli.pipeline.sections import DECODING_KEYS, DataSettings, GeneralSettings, check_keys
from searncli.runtime.errors import SearnError, log
from searncli.storage.model_file import check_destination, load_model, save_model
from searncli.tasks import own_task

if TYPE_CHECKING:
    from searncli.pipeline.decoding.explanation import Explanation
    from searncli.pipeline.decoding.inspection import Inspection

READING_KEYS = ("data.format", "data.columns", "data.encoding")
SCORING_KEYS = ("eval", "data.partial")


class Model:
    """A trained model, as `train` and `load` return it."""

    def __init__(self, pipeline: Pipeline, path: str) -> None:
        self._pipeline = pipeline
        self.path = path  # empty until it is saved

    @property
    def task(self) -> str:
        return self._pipeline.task_name

    @property
    def iterations(self) -> Sequence[Iteration]:
        """The learning curve of each stage."""
        return self._pipeline.iterations

    def save(self, path: File) -> None:
        """Write the file that `train` would have written.

        An existing file is replaced only if it is a model.
        """
        check_destination(os.fspath(path))
        save_model(self._pipeline, os.fspath(path))
        self.path = os.fspath(path)

    def predict(self, sentences: Sentences, *, beam: int | None = None) -> list[dict[str, list[str]]]:
        """Return a dict for each sentence, which maps each predicted column's name to its values.

        If the sentences already have labels, `predict` ignores them.
        """
        corpus = self._corpus_of(sentences)
        columns = self._pipeline.predict(corpus, DecodingOptions(beam)).all_columns
        decoded = corpus.with_columns(columns)
        found = {role: decoded.sentences(role) for role in columns}
        return [{role: found[role][n] for role in columns} for n in range(len(corpus))]

    def decode(
        self,
        source: File = "-",
        output: File = "-",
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

        With `raw`, the input is prose, which is split into sentences and words first. The format and columns
        in a `config` file are ignored, since they describe its labelled data.
        """
        pipeline, reading, expected = self._for_input(config, settings)
        source, output = os.fspath(source), os.fspath(output)
        formats = pipeline.task.info.output_formats
        if output_format not in (None, *formats, JSONL):
            names = " or ".join([*formats, JSONL])
            raise SearnError(f"the task {self.task} writes {names}; change --output-format")
        check_output(output, [source, self.path, *paths_of(config or ())])
        options, sentences = DecodingOptions(beam, nbest, retag, skip_long, confidence, keep_labels), 0
        expected = replace(expected, kept=tuple(pipeline.roles) if keep_labels else ())
        bare = pipeline.stages[-1].settings.get("data.scheme") == "bare"
        read = self._reader(source, reading, expected, raw)

        def write(document: Document, first: int, inputs: Corpus, found: Prediction) -> None:
            format = output_format or (document.format if document.format in formats else formats[0])
            sink.write(_rendered(document, first, found.without_given_tags(inputs), format, bare).encode())
            sink.flush()

        with (
            open_output(output) as sink,
            dispatching(partial(pipeline.run, options=options), jobs, cluster) as work,
        ):
            for document in _with_warning(pipeline, read(on_pause=work.drain)):
                inputs = pipeline.inputs(document.corpus, options)
                work.add(inputs, partial(write, document, sentences + 1, inputs))
                sentences += len(document.corpus)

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
        from searncli.pipeline.decoding.explanation import Explainer

        pipeline, reading, expected = self._for_input(config, settings)
        explainer = Explainer(pipeline, DecodingOptions(beam, retag=retag), rivals, features)
        if isinstance(source, str | os.PathLike):
            read = self._reader(os.fspath(source), reading, expected, raw)
            documents = _with_warning(pipeline, read(on_pause=lambda: None))
            return explainer.explain(each.corpus for each in documents)
        if raw:
            raise SearnError("these sentences are split already; leave out `raw`, or give a file of prose")
        warn_if_foreign(pipeline, corpus := self._corpus_of(source))
        return explainer.explain([corpus])

    def inspect(self, *, features: int = 5) -> Inspection:
        """Return the model's settings, data hashes, learning curve and strongest features.

        `features` is how many to list for each move.
        """
        from searncli.pipeline.decoding.inspection import inspect

        return inspect(self._pipeline, features)

    def _for_input(
        self, config: File | None, settings: Settings | None
    ) -> tuple[Pipeline, Reading, Expected]:
        """Return the pipeline under these settings, how to read its input, and what to expect there."""
        given = for_trained(config, settings, "data.encoding")
        reading, pipeline = reading_of(given, self.task), self._pipeline.with_settings(given)
        only = pipeline.task.info.reader.input_format
        if only != "auto":
            if reading.format not in ("auto", only):
                raise SearnError(f"the task {self.task} reads only {only}; leave out --format")
            reading = replace(reading, format=only)
        return pipeline, reading, Expected(pipeline.layout, frozenset().union(*pipeline.labels.values()))

    def _reader(
        self, source: str, reading: Reading, expected: Expected, raw: bool
    ) -> partial[Iterator[Document]]:
        """Return a function that reads the input a block at a time."""
        if raw:
            from searncli.pipeline.prose import prose_reader

            if expected.kept:
                log.warning("--raw reads prose, which has no labels to keep; leave it out, or --keep-labels")
            return prose_reader(self._pipeline, source, reading)
        return partial(stream, source, reading, expected)

    def _corpus_of(self, sentences: Sentences) -> Corpus:
        """Return sentences in memory as a corpus, without their labels."""
        from searncli.data.sentence_lists import SentenceList
        from searncli.pipeline.sentence_lists import for_model

        task, listed = self._pipeline.task, SentenceList.of("sentences", sentences)
        return task.info.reader.read_input(for_model(listed, self._pipeline)).without(["label"])


def _with_warning(pipeline: Pipeline, documents: Iterable[Document]) -> Iterator[Document]:
    """Yield the same blocks, and warn once, at the first that is unlike the training data."""
    warned = False
    for document in documents:
        warned = warned or warn_if_foreign(pipeline, document.corpus)
        warned = warned or (document.format == "text" and warn_if_prose(pipeline, document.corpus))
        yield document


def _rendered(document: Document, first: int, prediction: Prediction, format: str, bare: bool) -> str:
    """Return a block with its predictions as text. `first` is the number of its first sentence."""
    if format == JSONL:
        from searncli.data.formats.jsonl import render_jsonl

        return render_jsonl(document, first, prediction.columns, prediction.tags, prediction.ranking, bare)
    # A column file gains only the task's own columns; other formats have places for the tags.
    columns = {**({} if format == "columns" else prediction.tags), **prediction.columns}
    if prediction.ranking is None:
        return document.render(columns, format)
    return render_alternatives(document, first, *prediction.ranking, columns, format)


def load(path: File | None = None, *, task: TaskName | None = None, config: File | None = None) -> Model:
    """Load the model at `path`, else the config's `model`, else `$SEARN_MODEL`, else `./model.searn`.

    If the model's task is your own class, name that class as `task` or in the config. An installed entry
    point need not be named.
    """
    given = combine(config, None, {"model": path, "task": task_name(task)})
    if config is not None:
        check_keys(given, None)
    general = given.read(GeneralSettings)
    found = general.model_to_read()
    model = Model(load_model(found, own_task(task or general.task)), found)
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


def scoring_of(model: Model, settings: Config) -> Any:
    """Return the settings of the model's task, overridden by any of `SCORING_KEYS` that are given."""
    stage = model._pipeline.stages[-1]
    return (Config.of(stage.settings, model.path) | settings).read(stage.task.info.settings_type)


def reading_of(settings: Config, task: str, *keys: str) -> Reading:
    """Return how to read a trained model's input.

    Raise SearnError if `settings` has a key that cannot change after training. `keys` are further ones to
    allow.
    """
    check_keys(settings, task)
    for name in settings.keys() - settings.only(*READING_KEYS, *DECODING_KEYS, "model", "eval", *keys).keys():
        raise SearnError(f"{settings.where(name)}: {name} cannot change once a model is trained; remove it")
    return settings.read(DataSettings, "data").reading
