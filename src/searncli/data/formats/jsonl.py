"""Write JSON Lines: an object for each sentence, or for each output of an n-best list."""

import json
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from searncli.data.chunks import read_spans
from searncli.data.confidences import CONFIDENCE, line_confidences
from searncli.data.corpus import Column, Corpus
from searncli.data.formats.documents import Document
from searncli.data.formats.plain_text import TextDocument
from searncli.data.formats.word_offsets import sentence_texts
from searncli.data.formats.writing import MISC_KEYS
from searncli.data.trees import TREE, read_brackets
from searncli.runtime.arrays import Floats, Ints, owners

# JSON allows these in a string, but some readers end a line at them.
_LINE_BREAKS = {ord(char): f"\\u{ord(char):04x}" for char in "\x85\u2028\u2029"}


def render_jsonl(
    document: Document,
    first: int,
    predicted: Mapping[str, Column],
    tags: Mapping[str, Column],
    ranking: tuple[Ints, Floats] | None,
    bare: bool,
) -> str:
    """Return a document's predictions as JSON Lines, with sentences numbered from `first`.

    `tags` holds the columns that the model's taggers made. For an n-best list, `ranking` holds each output's
    sentence and score. `bare` is as in `read_spans`.
    """
    sentence = np.arange(len(document.corpus)) if ranking is None else ranking[0]
    corpus = document.corpus.with_columns({"Spelling": document.spellings}).take(sentence)
    texts = list(sentence_texts(document))
    objects: list[dict[str, Any]] = []
    for number in sentence.tolist():
        own = texts[number]
        objects.append({"id": first + number, "text": own.text, "tokens": own.words, "offsets": own.offsets})

    def add(key: str, values: list[Any]) -> None:
        for each, value in zip(objects, values, strict=True):
            each[key] = value

    def by_sentence(column: Column, kind: type = str) -> list[list[Any]]:
        """Return the column as a list for each sentence, with None for a missing value."""
        values = np.array([*map(kind, column.values), None], object)[column.ids].tolist()
        return [values[start:end] for start, end in pairwise(corpus.offsets.tolist())]

    if ranking is not None:
        add("rank", (np.arange(len(sentence)) - np.searchsorted(sentence, sentence) + 1).tolist())
        add("score", [float(f"{score:.6g}") for score in ranking[1].tolist()])
    answers = {role: column for role, column in predicted.items() if role != CONFIDENCE}
    role = list(answers)[-1]  # the last stage's
    is_one_line = role == TREE or answers[role].per_sentence
    if is_one_line:
        plain = TextDocument(corpus, corpus.column("Spelling"), 0)
        lines = plain.render({**tags, **answers}, "ptb" if role == TREE else "text")
        add(role, lines.split("\n")[:-1])
    else:
        add("labels", by_sentence(answers[role]))
    if "head" in answers:
        add("heads", by_sentence(answers["head"], int))
    if others := {name: each for name, each in {**tags, **answers}.items() if name not in (role, "head")}:
        rows = zip(*map(by_sentence, others.values()), strict=True)
        add("tags", [dict(zip(others, row, strict=True)) for row in rows])
    if CONFIDENCE in predicted:
        if not answers[role].per_sentence:
            add("confidences", by_sentence(predicted[CONFIDENCE], float))
        if is_one_line:
            means = line_confidences(predicted, corpus.offsets)
            add("confidence", [None if mean in ("", "_") else float(mean) for mean in means])
    if role == TREE or role in MISC_KEYS:
        add("spans", [[] for _ in objects])
        _add_spans(objects, corpus.with_columns(answers), role, bare)
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in objects).translate(_LINE_BREAKS)


def _add_spans(objects: list[dict[str, Any]], corpus: Corpus, role: str, bare: bool) -> None:
    """Add each chunk or phrase of this column to its sentence's `spans`, with offsets in the text."""
    if role == TREE:  # a sentence that was skipped has no phrases
        cells = Column.of(corpus.column(TREE).strings("*"))
        phrases = read_brackets(corpus.with_columns({TREE: cells}))
        names, starts, ends, labels = phrases.labels, phrases.start, phrases.end, phrases.label
    else:
        chunks = read_spans(corpus, role, bare)
        names, starts, ends, labels = chunks.types, chunks.start, chunks.end, chunks.type
    rows = owners(corpus.offsets)[starts]
    table = np.stack([rows, starts - corpus.offsets[rows], ends - corpus.offsets[rows], labels], axis=1)
    for row, first, after, label in table.tolist():
        own = objects[row]
        start, end = own["offsets"][first][0], own["offsets"][after - 1][1]
        span = {"label": names[label], "start": start, "end": end, "text": own["text"][start:end]}
        span |= {"token_start": first, "token_end": after}
        if "confidences" in own and role != TREE:
            span["confidence"] = min(own["confidences"][first:after])
        own["spans"].append(span)
