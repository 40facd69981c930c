"""Score a prediction whose tokens and sentences are not the gold's, as the CoNLL 2018 shared task does."""

from dataclasses import replace

from searncli.config import Config
from searncli.data import SourceText
from searncli.data.tokens import TOKEN, running_text
from searncli.io.formats.reading import Source
from searncli.io.formats.writing import FIELDS
from searncli.io.in_memory import InMemory
from searncli.metrics.conll2018 import score_aligned
from searncli.metrics.report import Report
from searncli.pipeline.decoding.options import DecodingOptions
from searncli.pipeline.model import Pipeline
from searncli.pipeline.prose import splitting_of
from searncli.pipeline.truth import TruthReader
from searncli.runtime.errors import SearnError
from searncli.search.protocols import is_partial
from searncli.workflows.evaluation.outputs import without_later_outputs
from searncli.workflows.evaluation.scoring import predicted


def align_output(reader: TruthReader, gold: Source, output: Source) -> Report:
    reader = _with_tokens(reader)
    output, _ = without_later_outputs(output, reader.reading.encoding)
    return score_aligned(reader.read(gold, "gold"), reader.read(output, "predicted"), reader.roles)


def align_model(
    reader: TruthReader, gold: Source, model: Pipeline, beam: int | None, jobs: int | None
) -> Report:
    """Have the model decode the gold's text as one paragraph of prose, and score its output."""
    truth = _with_tokens(reader).read(gold, "test")
    if TOKEN not in truth.layers:
        name = gold.name if isinstance(gold, InMemory) else gold[0]
        raise SearnError(f"{name}: only a CoNLL-U file has a text to decode; leave out --align")
    (block,) = splitting_of(model, raw=True).blocks([SourceText("", running_text(truth)[0], truth.name, 1)])
    answers = predicted(model, block.corpus, DecodingOptions(beam), jobs)
    return score_aligned(truth, answers.outputs(block.as_written()), model.roles)


def check_alignable(task: str, reader: TruthReader, settings: Config) -> None:
    """Raise SearnError if `--align` cannot be used with this task, or with the keys that the user set."""
    if not set(FIELDS).issuperset(reader.roles):
        raise SearnError(f"--align scores the fields of CoNLL-U, and {task} fills none; leave it out")
    if is_partial(reader.task, reader.settings):
        raise SearnError(
            "--align scores every word, and so cannot pass over the gaps of data.partial; "
            "leave it out, or give --set data.partial=false if the gold has no gaps"
        )
    if name := next(iter(settings.only("eval").keys()), None):
        raise SearnError(f"{settings.where(name)}: --align has the CoNLL 2018 task's settings; remove {name}")


def _with_tokens(reader: TruthReader) -> TruthReader:
    return replace(reader, reading=replace(reader.reading, tokens=True))
