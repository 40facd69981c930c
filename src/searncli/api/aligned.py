"""Score a prediction whose tokens and sentences are not the gold's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from searncli.api.arguments import File, Settings, TaskName, combine, resolve_config
from searncli.api.model import READING_KEYS, Model, check_task, for_trained, reading_of, scoring_of
from searncli.api.scored_outputs import without_later_outputs
from searncli.config import Config
from searncli.data.corpus import Corpus
from searncli.data.formats.reading import Reading, read_labelled
from searncli.data.formats.writing import FIELDS
from searncli.data.tokens import TOKEN, running_text
from searncli.metrics.conll2018 import score_aligned
from searncli.metrics.report import Report
from searncli.pipeline.sections import DECODING_KEYS
from searncli.pipeline.truth import Source, TruthReader
from searncli.runtime.errors import SearnError
from searncli.search.protocols import is_partial


def evaluate_aligned(
    gold: Source,
    predicted: Source | Model,
    task: TaskName | None,
    beam: int | None,
    jobs: int | None,
    config: File | None,
    settings: Settings | None,
) -> Report:
    """Score a file or a model as the CoNLL 2018 shared task does, by aligning its words with the gold's."""
    if isinstance(predicted, Model):
        check_task(predicted, task)
        return _evaluate_model(
            gold, predicted, beam, jobs, for_trained(config, settings, *READING_KEYS, "data.partial")
        )
    resolved = resolve_config(task, combine(config, settings))
    _check(resolved.name, resolved.roles, combine(None, settings), resolved.is_partial)
    reader = TruthReader.of(resolved, tokens=True)
    predicted, _ = without_later_outputs(predicted, reader.reading.encoding)
    return score_aligned(reader.read(gold, "gold"), reader.read(predicted, "predicted"), resolved.roles)


def _evaluate_model(
    gold: Source, model: Model, beam: int | None, jobs: int | None, settings: Config
) -> Report:
    """Have the model decode the gold's text as one paragraph of prose, and score its output."""
    pipeline = model._pipeline
    reading = reading_of(settings, model, "data.partial")
    reader = TruthReader(type(pipeline.task), scoring_of(model, settings), reading)
    _check(model.task, pipeline.roles, settings, is_partial(reader.task, reader.settings))
    truth = reader.with_roles(_with_text(gold, reading))
    with TemporaryDirectory(prefix="searn-") as folder:
        source, output = Path(folder, "text"), Path(folder, "output")
        source.write_text(running_text(truth)[0], encoding="utf-8")
        search = settings.only(*DECODING_KEYS)
        model.decode(source, output, output_format="conllu", raw=True, beam=beam, settings=search, jobs=jobs)
        return score_aligned(truth, _with_text([str(output)], Reading("conllu")), pipeline.roles)


def _with_text(source: Source, reading: Reading) -> Corpus:
    """Read a CoNLL-U file with its tokens and spacing. Raise SearnError for any other source."""
    if isinstance(source, Sequence):
        corpus = read_labelled(source, replace(reading, tokens=True))
        if isinstance(corpus, Corpus) and TOKEN in corpus.columns:
            return corpus
    name = source[0] if isinstance(source, Sequence) else source.name
    raise SearnError(f"{name}: only a CoNLL-U file has a text to decode; leave out --align")


def _check(task: str, roles: list[str], settings: Config, partial: bool) -> None:
    """Raise SearnError if `--align` cannot be used with this task or these settings."""
    if not set(FIELDS).issuperset(roles):
        raise SearnError(f"--align scores the fields of CoNLL-U, and {task} fills none; leave it out")
    if partial:
        raise SearnError(
            "--align scores every word, and so cannot pass over the gaps of data.partial; "
            "leave it out, or give --set data.partial=false if the gold has no gaps"
        )
    for name in settings.only("eval").keys():  # noqa: SIM118
        raise SearnError(f"{settings.where(name)}: --align has the CoNLL 2018 task's settings; remove {name}")
