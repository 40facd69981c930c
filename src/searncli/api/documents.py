"""What a call of a model returns: a text with its sentences, tokens and spans."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from searncli.data import Corpus, SentenceValues, Spans
from searncli.data.chunks import span_layer
from searncli.data.trees import TREE
from searncli.io.formats.results import AnswerKind, Results, Sentence, Span, Token
from searncli.io.in_memory import plain_copy


@dataclass
class Document:
    """A document is a text with a model's predictions. It holds no reference to the model."""

    text: str
    sentences: list[Sentence] = field(repr=False)
    spans: list[Span]  # those of all its sentences
    _kind: AnswerKind = field(repr=False)
    _is_split: bool = field(repr=False)  # whether the user gave the words

    @classmethod
    def _of(cls, results: Results, number: int) -> Document:
        """Return one document of a decoded corpus. It does not keep the others in memory."""
        source, sentences = results.block.corpus.documents[number], list[Sentence]()
        for row in results.outputs_by_document[number]:
            output = results.sentences[row]
            if not output._words:
                continue
            if results.ranks[row] == 1:
                sentences.append(output if output.score is None else replace(output, nbest=[]))
            if output.score is not None:
                sentences[-1].nbest.append(output)
        is_split = source.sentences is not None
        return cls(source.text, sentences, results.best_spans(number), results.kind, is_split)

    @cached_property
    def tokens(self) -> list[Token]:
        """The words of all its sentences."""
        return [token for sentence in self.sentences for token in sentence.tokens]

    @property
    def translation(self) -> str | None:
        """The translations of its sentences with spaces between them, or None if the task makes none.

        The output of a user's task counts as a translation if it is not one label for each word.
        """
        if not self._kind.is_a_line:
            return None
        return " ".join(sentence.translation or "" for sentence in self.sentences)

    def records(self) -> list[dict[str, Any]]:
        """Return rows for a table: one for each span if the model finds spans, and else for each token.

        A translated document has a row for each sentence. A field that nothing was predicted for is left out.
        """
        if self._kind.is_spans or self._kind.role == TREE:
            return [_fields(span, "label", "confidence") for span in self.spans]
        if self.translation is not None:
            return [_fields(sentence, "translation", "confidence") for sentence in self.sentences]
        return [
            {"sentence": number, "id": token.id, **_fields(token, "head", "confidence"), **token.tags}
            for number, sentence in enumerate(self.sentences, 1)
            for token in sentence.tokens
        ]

    def as_json(self) -> dict[str, Any]:
        """Return the document as an object of the format `jsonl`, with any changes that were made to it."""
        from searncli.io.formats.documents.json_writing import sentence_fields, span_object

        kind, found = self._kind, dict[str, Any](text=self.text)
        if kind.is_a_line:
            found[kind.role] = self.translation
        elif not kind.is_spans:
            found["sentences"] = plain_copy([sentence_fields(x._as_edited(), kind) for x in self.sentences])
        else:
            found |= {"tokens": [token.text for token in self.tokens]} if self._is_split else {}
            found["spans"] = list(map(span_object, self.spans))
        return found

    def _repr_html_(self) -> str:
        """Draw the document in a notebook."""
        from searncli.report.sentences import sentences_html

        kind, sentences = self._kind, [each._as_edited() for each in self.sentences]
        if not sentences:
            return "<p>This document has no words.</p>"
        columns = {role: [each._columns[role] for each in sentences] for role in sentences[0]._columns}
        corpus = Corpus.of(form=[each._words for each in sentences], **columns)
        if kind.is_spans:
            corpus = corpus.with_layers({kind.role: span_layer(self._spans_over_words(), corpus.offsets)})
        elif kind.is_a_line:
            corpus = corpus.with_layers({kind.role: SentenceValues.of([x.translation for x in sentences])})
        return sentences_html(corpus, kind.role)

    def _spans_over_words(self) -> Spans:
        starts, ends = [token.start for token in self.tokens], [token.end for token in self.tokens]
        rows = ((bisect_right(ends, x.start), bisect_left(starts, x.end), x.label) for x in self.spans)
        return Spans.of(row for row in rows if row[0] < row[1])


def _fields(item: Token | Span | Sentence, *optional: str) -> dict[str, Any]:
    """Return an item's text and offsets, and those of its `optional` fields that have a value."""
    values = {name: getattr(item, name) for name in ("text", "start", "end", *optional)}
    return {name: value for name, value in values.items() if value is not None}
