"""Read an output that is to be scored, whatever options `decode` wrote it under."""

import os
from collections.abc import Sequence
from io import StringIO

import numpy as np

from searncli.api.arguments import is_in_memory
from searncli.data.corpus import Column, Corpus
from searncli.data.documents import Document, joined_words
from searncli.data.formats.nbest_reading import first_outputs
from searncli.data.formats.reading import PLACE, Labelled
from searncli.data.streams.files import STANDARD, input_name
from searncli.data.streams.in_memory import StreamName
from searncli.data.streams.inputs import Input
from searncli.pipeline.truth import Source, TruthReader
from searncli.runtime.arrays import Ints
from searncli.runtime.errors import log
from searncli.search.protocols import has_bare_labels


def read_output(reader: TruthReader, source: Source, gold: Labelled | None = None) -> Labelled:
    """Read a prediction. Of an n-best list, the first output counts.

    A sentence of the `gold` that has no list gets no labels, as it would have without `--nbest`.
    """
    source, numbers = without_later_outputs(source, reader.reading.encoding)
    read = reader.read_labelled(source, "predicted")
    if isinstance(gold, list) and isinstance(read, Corpus) and len(read) == len(numbers):
        from searncli.text.common_tokens import with_skipped_text

        bare = has_bare_labels(reader.task, reader.settings)
        return with_skipped_text(read, numbers, gold, reader.roles[-1], bare)
    if isinstance(gold, Corpus) and PLACE in gold.columns:
        read, numbers = _without_unlabelled(read, numbers, gold)
    if isinstance(gold, Corpus) and len(read) == len(set(numbers) & set(range(1, len(gold) + 1))) < len(gold):
        return _with_skipped(read, np.array(numbers, np.int64) - 1, gold)
    return read


def without_later_outputs(source: Source, encoding: str) -> tuple[Source, list[int]]:
    """Return a source with one output for each sentence, and their numbers if it had n-best lists."""
    if not isinstance(source, Sequence) or is_in_memory(source):
        return source, []
    (path,) = source
    # Unlike those of Path, these functions never raise.
    is_file = path != STANDARD and os.path.isfile(path)  # noqa: PTH113
    if path != STANDARD and (os.path.isdir(path) or not os.path.exists(path)):  # noqa: PTH110, PTH112
        return source, []
    text = Input(path, encoding).text()
    firsts = first_outputs(text)
    if firsts is None and is_file:
        return source, []
    stream = StreamName(input_name(path))  # A pipe cannot be read again.
    stream.stream = StringIO(firsts.text if firsts else text, newline="")
    return [stream], firsts.numbers if firsts else []


def _without_unlabelled(read: Labelled, numbers: list[int], gold: Corpus) -> tuple[Labelled, list[int]]:
    """Drop the outputs for the objects that the gold's file has no labels for, and renumber the others."""
    places = [each.partition("/") for each in gold.columns[PLACE].strings("")]
    if len(gold.files.values) > 1 or _words(read) == _words(gold):
        return read, numbers
    own = list(range(1, len(read) + 1)) if len(read) == int(places[0][2]) else numbers
    if len(own) != len(read):
        return read, numbers
    in_gold = {int(place) + 1: number for number, (place, _, _) in enumerate(places, 1)}
    kept = [row for row, number in enumerate(own) if number in in_gold]
    outputs = read.take(np.array(kept, np.int64)) if isinstance(read, Corpus) else [read[row] for row in kept]
    return outputs, [in_gold[own[row]] for row in kept]


def _words(read: Labelled) -> Sequence[Sequence[str]]:
    return read.sentences("form") if isinstance(read, Corpus) else [each.text.split() for each in read]


def _with_skipped(read: Labelled, listed: Ints, gold: Corpus) -> Labelled:
    """Return the outputs, which are for the sentences `listed`, and the gold's others without labels."""
    absent = np.setdiff1d(np.arange(len(gold)), listed)
    order = np.argsort(np.concatenate([listed, absent]))
    skipped = gold.only(["form"]).take(absent)
    if isinstance(read, Corpus) and read.tokens:  # The scorer warns of these.
        return Corpus.concatenate([read, skipped]).take(order)
    log.warning("%d of %d sentences have no n-best list, and are scored as wrong", len(absent), len(gold))
    if isinstance(read, Corpus):
        lines = {
            role: Column.of([""] * len(absent), per_sentence=True) for role in read.without(["form"]).columns
        }
        return Corpus.concatenate([read, skipped.with_columns(lines)]).take(order)
    texts = (joined_words(words)[0] for words in skipped.sentences("form"))
    documents = [*read, *(Document("", text, gold.name, 1, spans=[]) for text in texts)]
    return [documents[n] for n in order.tolist()]
