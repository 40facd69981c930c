"""Make the sides of an evaluation comparable: the gold, the prediction, and perhaps a baseline."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from searncli.data.corpus import Corpus
from searncli.data.formats.columns.layouts import IGNORE, LABEL
from searncli.data.formats.reading import Labelled, read_labelled, with_class_names
from searncli.metrics.report import Report
from searncli.metrics.skipped import relabelled, skipped_chunk_words, warn_of_skipped
from searncli.pipeline.truth import Source, TruthReader
from searncli.runtime.errors import SearnError, log
from searncli.search.protocols import FindsSpans


def comparable(reader: TruthReader, sides: Sequence[Labelled]) -> tuple[Any, list[Corpus]]:
    """Return the task's settings to score with, and the sides as corpora.

    If any side is documents, all are put on the same tokens.
    """
    corpora, task, settings = (
        [side for side in sides if isinstance(side, Corpus)],
        reader.task,
        reader.settings,
    )
    if len(corpora) == len(sides) or not issubclass(task, FindsSpans):
        return settings, corpora
    from searncli.text.common_tokens import on_common_tokens

    gold, *outputs = sides
    role = reader.roles[-1]
    return task.for_documents(settings), on_common_tokens(
        [gold, *(_with_skipped_outside(each, role) for each in outputs)], role, task.has_bare_labels(settings)
    )


def _with_skipped_outside(output: Labelled, role: str) -> Labelled:
    """Return an output in which the sentences that `decode` skipped have no spans."""
    if not isinstance(output, Corpus):
        return output
    skipped = skipped_chunk_words(output.only([]), output, role)
    warn_of_skipped(output, skipped)
    return relabelled(output, role, skipped, None)


def read_last_two_columns(reader: TruthReader, source: Source) -> list[Labelled]:
    """Return the gold and the prediction of a file such as conlleval reads, which has both on each line."""
    if len(reader.roles) > 1 or not isinstance(source, Sequence) or reader.reading.columns:
        raise SearnError(
            "--last-two-columns is for a file, a task with one label for each word, and no --columns"
        )
    reading = reader.reading
    both = read_labelled(source, replace(reading, last_two=True))
    if not isinstance(both, Corpus) or not both.layout:
        raise SearnError(
            f"{source[0]}: --last-two-columns is for a column file or a table; give two files instead"
        )
    words, *others = (role for role in both.layout if role != IGNORE)
    if len(others) < 2:
        raise SearnError(
            f"{both.where(0)}: there is one column of labels; give each word its gold label and a prediction"
        )
    sides = (both.only([words]).with_columns({LABEL: both.columns[role]}) for role in others[-2:])
    return [reader.with_roles(with_class_names(side, reader.reading.labels)) for side in sides]


def warn_if_same_file(gold: Source, predicted: Source, read: Labelled) -> None:
    """Warn if one file is both sides. `read` is what it holds."""
    if not isinstance(gold, Sequence) or not isinstance(predicted, Sequence):
        return
    has_columns = isinstance(read, Corpus) and len(read.layout) > 2
    remedy = "if it ends in a gold and a predicted column, give it once, with --last-two-columns"
    with suppress(OSError):
        if Path(gold[0]).samefile(predicted[0]):
            log.warning(
                "%s: the gold and the prediction are the same file; %s",
                gold[0],
                remedy if has_columns else "give a model's output as the second",
            )


def warn_if_no_spans(report: Report, gold: Corpus) -> None:
    if report.metrics.get("gold") == 0:
        log.warning(
            "%s: the gold has no span, so F1 is 0 whatever is predicted; give the gold first",
            gold.name,
        )
