"""Write JSON Lines: an object for each document, or else for each sentence or each of its n best outputs."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from searncli.data.chunks import SPAN_ROLES, Spans, is_layered, layers_of, outermost, read_all_spans
from searncli.data.confidences import CONFIDENCE, line_confidences, read_confidences
from searncli.data.corpus import Column, Corpus
from searncli.data.documents import Document, Span
from searncli.data.formats.blocks import Answers, Block, SentenceText
from searncli.data.formats.documents.block import DocumentBlock
from searncli.data.formats.documents.json_objects import own_text
from searncli.data.formats.documents.json_relations import with_relations_moved
from searncli.data.formats.escapes import escaped
from searncli.data.formats.nbest import ranks_of
from searncli.data.formats.plain_text import TEXT
from searncli.data.formats.ptb import PTB
from searncli.data.trees import TREE, read_brackets
from searncli.runtime.arrays import Ints, owners, select_runs
from searncli.runtime.errors import log

Object = dict[str, Any]
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)
_LINE_BREAKS = "\x85\u2028\u2029"  # JSON allows these in a string, but some readers end a line at them


def write_objects(block: Block, answers: Answers) -> str:
    """Return a block with its answers as JSON Lines."""
    objects = _documents(block, answers) if isinstance(block, DocumentBlock) else _sentences(block, answers)
    text = "\n".join([*map(_ENCODER.encode, objects), ""])
    for character in _LINE_BREAKS:
        text = text.replace(character, f"\\u{ord(character):04x}")
    return text


def _sentences(block: Block, answers: Answers) -> Iterator[Object]:
    texts = list(block.sentences())
    for sentence, fields in zip(
        _sentence_of(block, answers).tolist(), _outputs(block, texts, answers), strict=True
    ):
        own = texts[sentence]
        yield {
            "id": answers.first + sentence,
            "text": own.text,
            **fields,
            "doc_id": own.doc_id or None,
            "sent_id": own.sent_id or None,
        }


def _documents(block: DocumentBlock, answers: Answers) -> Iterator[Object]:
    """Yield each document's own object, with the answers added."""
    role = _last_role(answers)
    spans = _spans_of_documents(block, answers, role) if role in SPAN_ROLES else None
    outputs: list[list[Object]] = [[] for _ in block.documents]
    is_tokenised = [
        len(each.sentences or ()) == 1 and "sentences" not in (each.record or ()) for each in block.documents
    ]
    if role and (spans is None or answers.ranking is not None or any(is_tokenised)):
        texts = [each._replace(doc_offsets=None) for each in block.sentences()]
        documents = block.document_of[_sentence_of(block, answers)].tolist()
        for index, fields in zip(documents, _outputs(block, texts, answers), strict=True):
            outputs[index].append(fields)
    for index, document in enumerate(block.documents):
        record = document.record or {"id": document.id, "text": document.text}
        if is_tokenised[index]:
            yield from (
                _related(document, _with_fields(record, document.text, fields, document.file))
                for fields in outputs[index] or [_no_output(document, answers)]
            )
            continue
        if role and (spans is None or answers.ranking is not None):
            record = {**record, "sentences": outputs[index]}
        if role and answers.columns[role].per_sentence:
            record = {
                **record,
                role: " ".join(each[role] for each in outputs[index] if each.get("rank", 1) == 1),
            }
        yield record if spans is None else _related(document, {**record, "spans": spans[index]})


def _no_output(document: Document, answers: Answers) -> Object:
    """Return the fields of a sentence that has no n-best list. They hide any answers that its object had."""
    role, nothing = _last_role(answers), [None] * sum(map(len, document.sentences or ()))
    fields: Object = {"labels": nothing} if role not in ("", TREE) else {}
    if "head" in answers.columns:
        fields["heads"] = nothing
    if role in SPAN_ROLES:
        fields["spans"] = []
    elif role == TREE:
        words = (escaped(document.text[start:end]) for start, end in chain(*document.sentences or ()))
        fields |= {TREE: f"(ROOT{''.join(f' (XX {word})' for word in words)})", "spans": []}
    return fields


def _related(document: Document, written: Object) -> Object:
    """Return the object to write for a document, with its relations moved onto the new spans."""
    written, lost = with_relations_moved(document.record or {}, written)
    if lost:
        log.warning("%s: left out the relations whose spans are gone", document.file)
    return written


def _with_fields(record: Object, text: str, fields: Object, file: str) -> Object:
    """Return an object that came with its tokens, with the fields of its one sentence added."""
    fields = {key: value for key, value in fields.items() if key != "tokens"}
    if "labels" in fields or TREE in fields:  # These were an earlier model's, of other answers.
        record = {key: value for key, value in record.items() if key != "confidences"}
    if "tags" in fields and not isinstance(record.get("tags", {}), dict):
        del fields["tags"]  # the object has its own list under that key
    given = text if text in record.values() else own_text(record, {})
    if given is None:
        return {**record, "text": text, **fields}
    if given == text:
        return {**record, **fields}
    log.warning("%s: an object's tokens do not spell its text, so it gets labels and no offsets", file)
    return {key: value for key, value in {**record, **fields}.items() if key not in ("offsets", "spans")}


def _spans_of_documents(block: DocumentBlock, answers: Answers, role: str) -> list[list[Object]]:
    """Return [document]: the spans of its sentences' best outputs."""
    sentence = _sentence_of(block, answers)
    outputs = block.corpus.only([]).take(sentence).with_columns(answers.columns)
    best = np.flatnonzero(ranks_of(sentence) == 1)
    outputs = outputs.take(best) if answers.ranking is not None else outputs
    spans = read_all_spans(outputs, role, answers.bare)
    located = block.located(spans, select_runs(block.corpus.offsets, sentence[best])[1])
    found: list[list[Object]] = [[] for _ in block.documents]
    for (index, span), more in zip(located, _span_confidences(outputs, spans), strict=True):
        found[index].append(_span_object(span, block.documents[index].text) | more)
    return found


def _span_object(span: Span, text: str) -> Object:
    start, end, label, parts = span
    if not parts:
        return {"label": label, "start": start, "end": end, "text": text[start:end]}
    covered = " ".join(text[first:last] for first, last in span.extents)
    return {"label": label, "start": start, "end": end, "text": covered, "parts": span.extents}


def _span_confidences(outputs: Corpus, spans: Spans) -> list[Object]:
    """Return [span]: its confidence, the least of its words' in its layer, as an object to add to it."""
    if CONFIDENCE not in outputs.columns:
        return [{}] * len(spans)
    column = outputs.columns[CONFIDENCE]
    layers = layers_of(spans).tolist() if is_layered(column) else [0] * len(spans)
    words = {layer: read_confidences(column, layer).tolist() for layer in set(layers)}
    rows = zip(layers, spans.rows(), strict=True)
    return [{"confidence": min(words[layer][start:end])} for layer, (start, end, _) in rows]


def _sentence_of(block: Block, answers: Answers) -> Ints:
    """Return [output]: its sentence."""
    return np.arange(len(block.corpus)) if answers.ranking is None else answers.ranking[0]


def _last_role(answers: Answers) -> str:
    """Return the role of the last stage's answers, or "" if there are none."""
    return next((role for role in reversed(list(answers.columns)) if role != CONFIDENCE), "")


def _outputs(block: Block, texts: Sequence[SentenceText], answers: Answers) -> list[Object]:
    """Return the fields of each output: its words, their offsets, and all that was predicted for them."""
    sentence, role = _sentence_of(block, answers), _last_role(answers)
    repeated = block.repeated(sentence, "jsonl")
    corpus = repeated.corpus.with_columns(answers.all_columns)
    texts = [texts[number] for number in sentence.tolist()]
    objects: list[Object] = [{"tokens": each.words, "offsets": each.offsets} for each in texts]

    def add(key: str, values: Sequence[Any]) -> None:
        for each, value in zip(objects, values, strict=True):
            each[key] = value

    def by_sentence(column: Column, kind: type = str) -> list[list[Any]]:
        """Return the column as a list for each sentence, with None for a missing value."""
        values = np.array([*map(kind, column.values), None], object)[column.ids].tolist()
        return [values[start:end] for start, end in pairwise(corpus.offsets.tolist())]

    if not role:
        return objects
    if answers.ranking is not None:
        add("rank", ranks_of(sentence).tolist())
        add("score", [float(f"{score:.6g}") for score in answers.ranking[1].tolist()])
    columns = {name: each for name, each in answers.all_columns.items() if name != CONFIDENCE}
    is_one_line = role == TREE or columns[role].per_sentence
    if is_one_line:
        write = (PTB if role == TREE else TEXT).write
        assert write is not None
        add(role, write(repeated, replace(answers, columns=columns)).split("\n")[:-1])
    elif role != "head":
        add("labels", by_sentence(outermost(columns[role])))
    if "head" in columns:
        add("heads", by_sentence(columns["head"].map(lambda head: head if head.isdecimal() else None), int))
    if others := {name: each for name, each in columns.items() if name not in (role, "head")}:
        rows = zip(*map(by_sentence, others.values()), strict=True)
        add("tags", [dict(zip(others, row, strict=True)) for row in rows])
    if CONFIDENCE in answers.columns:
        if not columns[role].per_sentence:
            add("confidences", by_sentence(outermost(answers.columns[CONFIDENCE]), float))
        if is_one_line:
            means = line_confidences(answers.columns, corpus.offsets)
            add("confidence", [None if mean in ("", "_") else float(mean) for mean in means])
    if role == TREE or role in SPAN_ROLES:
        add("spans", _spans_of_sentences(corpus, texts, role, answers.bare))
    return objects


def _spans_of_sentences(
    outputs: Corpus, texts: Sequence[SentenceText], role: str, bare: bool
) -> list[list[Object]]:
    """Return [output]: its chunks or phrases, with their offsets in its text and among its tokens."""
    if role == TREE:  # a sentence that was skipped has no phrases
        outputs = outputs.without([CONFIDENCE]).with_columns(
            {TREE: Column.of(outputs.column(TREE).strings("*"))}
        )
        phrases = read_brackets(outputs)
        spans = Spans(phrases.labels, phrases.start, phrases.end, phrases.label)
    else:
        spans = read_all_spans(outputs, role, bare)
    found: list[list[Object]] = [[] for _ in texts]
    rows, offsets = owners(outputs.offsets)[spans.start].tolist(), outputs.offsets.tolist()
    for row, (start, end, name), more in zip(
        rows, spans.rows(), _span_confidences(outputs, spans), strict=True
    ):
        own, first, after = texts[row], start - offsets[row], end - offsets[row]
        span = _span_object(Span.of_type(own.offsets[first][0], own.offsets[after - 1][1], name), own.text)
        span |= {"token_start": first, "token_end": after, **more}
        if own.doc_offsets is not None:
            span |= {"doc_start": own.doc_offsets[first][0], "doc_end": own.doc_offsets[after - 1][1]}
        found[row].append(span)
    return found
