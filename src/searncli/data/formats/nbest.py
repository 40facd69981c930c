"""Writing several outputs for each sentence."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from searncli.data.confidences import CONFIDENCE, line_confidences
from searncli.data.corpus import Column
from searncli.data.formats.conllu import ConlluDocument
from searncli.data.formats.documents import Document
from searncli.data.formats.plain_text import TextDocument
from searncli.runtime.arrays import Floats, Ints, offsets_of, select_runs

_REPLACED = re.compile(r"(?m)^# *(?:sent_id|score) *=.*\n")
_OPENING = re.compile(r"(?m)^# *new(?:doc|par)\b.*\n")  # a document or paragraph starts only once


def render_alternatives(
    document: Document,
    first: int,
    sentence: Ints,
    score: Floats,
    predicted: Mapping[str, Column],
    format: str,
) -> str:
    """Each output with its sentence's number, counted from `first`, and its score.

    An output that is a line becomes `number ||| output ||| score`. Any other gets comments before it.
    """
    corpus = document.corpus.with_columns({"spelling": document.spellings}).take(sentence)
    ends = [""] * len(sentence)
    if format in ("text", "ptb") and CONFIDENCE in predicted:
        ends = [f" ||| {mean or '_'}" for mean in line_confidences(predicted, corpus.offsets)]
        predicted = {role: column for role, column in predicted.items() if role != CONFIDENCE}
    if format == "conllu" and isinstance(document, ConlluDocument) and len(sentence):
        repeated: Document = _taken(document, sentence)
    else:
        repeated = TextDocument(corpus.without(["spelling"]), corpus.column("spelling"), 0)
    text = repeated.render(predicted, format)
    numbers, ranks = sentence + first, np.arange(len(sentence)) - np.searchsorted(sentence, sentence) + 1
    if format in ("text", "ptb"):
        lines = zip(numbers, text.split("\n")[:-1], score, ends, strict=True)
        return "".join(f"{number} ||| {line} ||| {total:.6g}{end}\n" for number, line, total, end in lines)
    rows, blocks = np.flatnonzero(corpus.lengths), text.split("\n\n")[:-1]
    if format == "conllu":
        blocks = [
            _REPLACED.sub("", block if rank == 1 else _OPENING.sub("", block))
            for rank, block in zip(ranks[rows], blocks, strict=True)
        ]
    return "".join(
        f"# sent_id = {numbers[row]}.{ranks[row]}\n# score = {score[row]:.6g}\n{block}\n\n"
        for row, block in zip(rows, blocks, strict=True)
    )


def _taken(document: ConlluDocument, sentences: Ints) -> ConlluDocument:
    """These sentences, each with all its lines: comments, ranges and empty nodes too."""
    # In prose, a word's line is empty until it is written.
    empty = [row for row, line in enumerate(document.lines) if not line]
    blanks = np.setdiff1d([-1, *empty, len(document.lines)], document.rows)
    after = np.searchsorted(blanks, document.rows[document.corpus.offsets[sentences]])
    starts, ends = blanks[after - 1] + 1, blanks[after]
    offsets, tokens = select_runs(document.corpus.offsets, sentences)
    shifts = offsets_of(ends - starts + 1)[:-1] - starts
    return replace(
        document,
        corpus=document.corpus.take(sentences),
        spellings=document.spellings.take(tokens),
        lines=[
            line for start, end in zip(starts, ends, strict=True) for line in (*document.lines[start:end], "")
        ],
        rows=document.rows[tokens] + np.repeat(shifts, np.diff(offsets)),
        fields=[field.take(tokens) for field in document.fields],
    )
