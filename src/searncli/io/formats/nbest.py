"""Write n-best lists: several outputs for each sentence, each with its score."""

import re
from dataclasses import replace

import numpy as np

from searncli.data import Answers
from searncli.data.confidences import line_confidences
from searncli.io.formats.blocks import Block
from searncli.io.formats.contract import Format
from searncli.runtime.arrays import Ints

_REPLACED = re.compile(r"(?m)^# *(?:sent_id|score) *=.*\n")
_OPENING = re.compile(r"(?m)^# *new(?:doc|par)\b.*\n")  # a document or paragraph starts only once
_BARS = re.compile(r"\|{3,}")  # which would be taken for the end of a field


def ranks_of(sentence: Ints) -> Ints:
    """Return each output's rank from 1, given its sentence. Outputs are sorted by sentence, best first."""
    return np.arange(len(sentence)) - np.searchsorted(sentence, sentence) + 1


def render_alternatives(block: Block, answers: Answers, format: Format) -> str:
    """Return the outputs as text, each with its sentence's number and its score.

    An output that is one line becomes `number ||| output ||| score`. Any other gets comments before it.
    """
    assert answers.ranking is not None
    assert format.write is not None
    sentence, score = answers.ranking
    repeated, numbers = block.repeated(sentence, format.name), sentence + block.first
    if format.sentence == "line":
        suffixes = [""] * len(sentence)
        if answers.confidences:
            means = line_confidences(answers.confidences, repeated.corpus.offsets)
            suffixes = [f" ||| {mean or '_'}" for mean in means]
        text = format.write(repeated, replace(answers, confidences=None, ranking=None))
        text = _BARS.sub(lambda bars: "&#124;" * len(bars[0]), text)
        lines = zip(numbers, text.split("\n")[:-1], score, suffixes, strict=True)
        return "".join(f"{number} ||| {line} ||| {total:.6g}{end}\n" for number, line, total, end in lines)
    ranks, rows = ranks_of(sentence), np.flatnonzero(repeated.corpus.lengths)  # an empty sentence has no rows
    outputs = [
        _REPLACED.sub("", output if rank == 1 else _OPENING.sub("", output))
        for rank, output in zip(
            ranks[rows],
            format.write(repeated, replace(answers, ranking=None)).split("\n\n")[:-1],
            strict=True,
        )
    ]
    return "".join(
        f"# sent_id = {numbers[row]}.{ranks[row]}\n# score = {score[row]:.6g}\n{output}\n\n"
        for row, output in zip(rows, outputs, strict=True)
    )
