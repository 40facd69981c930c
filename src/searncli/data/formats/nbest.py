"""Write n-best lists: several outputs for each sentence, each with its score."""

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
    """Return the outputs as text, each with its sentence's number, counted from `first`, and its score.

    `sentence` and `score` are [output], sorted by sentence and then best first. `predicted` covers the tokens
    of all the outputs. An output that is one line becomes `number ||| output ||| score`. Any other gets
    comments before it.
    """
    corpus = document.corpus.with_columns({"spelling": document.spellings}).take(sentence)
    suffixes = [""] * len(sentence)
    if format in ("text", "ptb") and CONFIDENCE in predicted:
        suffixes = [f" ||| {mean or '_'}" for mean in line_confidences(predicted, corpus.offsets)]
        predicted = {role: column for role, column in predicted.items() if role != CONFIDENCE}
    if format == "conllu" and isinstance(document, ConlluDocument) and len(sentence):
        repeated: Document = _take_sentences(document, sentence)
    else:
        repeated = TextDocument(corpus.without(["spelling"]), corpus.column("spelling"), 0)
    text = repeated.render(predicted, format)
    numbers = sentence + first
    ranks = np.arange(len(sentence)) - np.searchsorted(sentence, sentence) + 1
    if format in ("text", "ptb"):
        lines = zip(numbers, text.split("\n")[:-1], score, suffixes, strict=True)
        return "".join(f"{number} ||| {line} ||| {total:.6g}{end}\n" for number, line, total, end in lines)
    rows = np.flatnonzero(corpus.lengths)  # an empty sentence has no block
    blocks = text.split("\n\n")[:-1]
    if format == "conllu":
        blocks = [
            _REPLACED.sub("", block if rank == 1 else _OPENING.sub("", block))
            for rank, block in zip(ranks[rows], blocks, strict=True)
        ]
    return "".join(
        f"# sent_id = {numbers[row]}.{ranks[row]}\n# score = {score[row]:.6g}\n{block}\n\n"
        for row, block in zip(rows, blocks, strict=True)
    )


def _take_sentences(document: ConlluDocument, sentences: Ints) -> ConlluDocument:
    """Return a document of these sentences, each with all its lines: comments, ranges and empty nodes too."""
    # In prose, a word's line is empty until it is written.
    empty = [row for row, line in enumerate(document.lines) if not line]
    blanks = np.setdiff1d([-1, *empty, len(document.lines)], document.rows)
    after = np.searchsorted(blanks, document.rows[document.corpus.offsets[sentences]])
    starts = blanks[after - 1] + 1  # [sentence]; its first line
    ends = blanks[after]
    offsets, tokens = select_runs(document.corpus.offsets, sentences)
    shifts = offsets_of(ends - starts + 1)[:-1] - starts  # [sentence]; how far its lines move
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
