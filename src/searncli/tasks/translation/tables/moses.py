"""Moses's phrase tables: `source ||| target ||| scores`, perhaps with `||| links ||| counts`."""

import math
from array import array
from collections.abc import Iterator

import numpy as np

from searncli.io.streams.files import input_name
from searncli.io.streams.inputs import read_lines
from searncli.runtime.arrays import offsets_of
from searncli.runtime.errors import SearnError
from searncli.tasks.translation.tables.phrases import PhraseTable
from searncli.tasks.translation.tables.text import Text, number, tokens_of

LOWEST_SCORE = -100.0  # the log that stands for a probability of 0, as in Moses
DEFAULT_COUNT = 2.0  # a pair that comes without a count is not marked as seen only once


def read_phrase_table(
    path: str, encoding: str, source_vocabulary: dict[str, int], target_vocabulary: dict[str, int]
) -> PhraseTable:
    """Read a table, and add its words to the vocabularies. All orientations are equally probable."""
    sources, targets = [], []
    probabilities, counts = array("d"), array("f")
    for entries in _batches(path, encoding):
        sources.append(number((tokens_of(fields[0]) for _, fields in entries), source_vocabulary))
        targets.append(number((tokens_of(fields[1]) for _, fields in entries), target_vocabulary))
        for where, fields in entries:
            probabilities.extend(_probabilities(fields, where))
            counts.append(_count(fields, where))
    if not counts:
        raise SearnError(f"{input_name(path)}: this phrase table is empty")
    scores = np.log(np.maximum(probabilities, math.exp(LOWEST_SCORE))).astype(np.float32).reshape(-1, 4)
    reordering = np.full((len(counts), 6), -math.log(3), np.float32)
    return PhraseTable(_joined(sources), _joined(targets), scores, reordering, np.array(counts, np.float32))


def _batches(path: str, encoding: str) -> Iterator[list[tuple[str, list[str]]]]:
    """Yield batches of the lines that are not blank, each line as its location and its fields."""
    for lines in read_lines(path, encoding):
        entries = [(lines.where(index), text.split("|||")) for index, text in enumerate(lines.texts) if text]
        for where, fields in entries:
            if len(fields) < 3 or not fields[0].strip(" \t"):
                raise SearnError(f"{where}: this is not a phrase pair; write source ||| target ||| scores")
        yield entries


def _probabilities(fields: list[str], where: str) -> list[float]:
    scores = _numbers(fields[2], where, "give probabilities, not their logarithms")
    if len(scores) not in (4, 5):  # older tables end with a constant, the phrase penalty
        raise SearnError(
            f"{where}: expected 4 or 5 scores, found {len(scores)}; give p(f|e) lex(f|e) p(e|f) lex(e|f)"
        )
    return scores[:4]


def _count(fields: list[str], where: str) -> float:
    """Return how often a line's phrase pair was seen, or DEFAULT_COUNT if the line does not say."""
    remedy = "the fifth field holds the counts of the target, the source and the pair"
    counts = _numbers(fields[4], where, remedy) if len(fields) > 4 else []
    return counts[2] if len(counts) > 2 and counts[2] else DEFAULT_COUNT


def _numbers(field: str, where: str, remedy: str) -> list[float]:
    try:
        numbers = [float(token) for token in field.split()]
    except ValueError:
        numbers = [math.nan]
    if not all(0 <= value < 1e38 for value in numbers):  # the range of a 32-bit float
        raise SearnError(f"{where}: expected numbers of 0 or more, found {field.strip()!r}; {remedy}")
    return numbers


def _joined(parts: list[Text]) -> Text:
    lengths = np.concatenate([part.lengths for part in parts])
    return Text(offsets_of(lengths), np.concatenate([part.words for part in parts]))
