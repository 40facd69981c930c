"""What a call of a model returns: a text with its sentences, tokens and spans."""

from __future__ import annotations

import json
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from searncli.data import Spans
from searncli.data.chunks import span_layer
from searncli.data.trees import TREE
from searncli.io.formats.results import Results, Sentence, Span, Token


@dataclass(eq=False, repr=False)
class Document:
    """A document is a text with a model's predictions. It holds no reference to the model.

    It is a view of one document of the corpus that was decoded.
    """

    text: str
    _results: Results = field(repr=False)
    _number: int = field(repr=False)  # among the corpus's documents

    def __repr__(self) -> str:
        return f"Document(text={self.text!r}, spans={self.spans!r})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Document):
            return NotImplemented
        return (self.text, self.sentences, self.spans) == (other.text, other.sentences, other.spans)

    def __getstate__(self) -> dict[str, Any]:
        """Leave the other documents of its batch out of a pickle."""
        results, rows = self._results.part(self._number), self._rows
        vars(results)["sentences"] = self._results.sentences[rows.start : rows.stop]  # with any changes
        return {**vars(self), "_results": results, "_number": 0}

    @cached_property
    def sentences(self) -> list[Sentence]:
        """Its sentences, in order."""
        found: list[Sentence] = []
        for row in self._rows:
            output = self._results.sentences[row]
            if not output._place.words:
                continue
            if self._results.ranks[row] == 1:
                found.append(output if output.score is None else replace(output, nbest=[]))
            if output.score is not None:
                found[-1].nbest.append(output)
        return found

    @cached_property
    def spans(self) -> list[Span]:
        """The spans of all its sentences."""
        return self._results.best_spans(self._number)

    @cached_property
    def tokens(self) -> list[Token]:
        """The words of all its sentences."""
        return [token for sentence in self.sentences for token in sentence.tokens]

    @property
    def translation(self) -> str | None:
        """The translations of its sentences with spaces between them, or None if the task makes none.

        The output of a user's task counts as a translation if it is not one label for each word.
        """
        if self._results.answers.lines is None:
            return None
        return " ".join(sentence.translation or "" for sentence in self.sentences)

    def records(self) -> list[dict[str, Any]]:
        """Return rows for a table: one for each span if the model finds spans, and else for each token.

        A translated document has a row for each sentence. A field that nothing was predicted for is left out.
        """
        if self._results.has_spans or self._results.answers.label == TREE:
            return [_fields(span, "label", "confidence") for span in self.spans]
        if self.translation is not None:
            return [_fields(sentence, "translation", "confidence") for sentence in self.sentences]
        return [
            {"sentence": number, "id": token.id, **_fields(token, "head", "confidence"), **token.tags}
            for number, sentence in enumerate(self.sentences, 1)
            for token in sentence.tokens
        ]

    def as_json(self) -> dict[str, Any]:
        """Return the object that `decode` would write for the document, with any changes made to it since."""
        from searncli.io.formats.documents.json_writing import document_objects, span_object

        found = document_objects(self._results, self._number)[0]
        if self._results.has_spans:
            found["spans"] = list(map(span_object, self.spans))
        plain: dict[str, Any] = json.loads(json.dumps(found))  # This is a copy, with lists for any tuples.
        return plain

    @property
    def _rows(self) -> range:
        """Its outputs among those of the corpus."""
        return self._results.outputs_by_document[self._number]

    @property
    def _is_split(self) -> bool:
        """Whether the user gave the words."""
        return self._results.block.corpus.documents[self._number].sentences is not None

    def _repr_html_(self) -> str:
        """Draw the document in a notebook."""
        from searncli.report.sentences import sentences_html

        results = self._results
        best = [row for row in self._rows if results.ranks[row] == 1 and results.sentences[row]._place.words]
        if not best:
            return "<p>This document has no words.</p>"
        words = results.block.corpus.with_layers({"form": results.block.spellings})
        corpus = results.answers.outputs(words).take(np.array(best, np.int64))
        if results.has_spans:  # A program may have changed them.
            corpus = corpus.with_layers(
                {results.answers.label: span_layer(self._spans_over_words(), corpus.offsets)}
            )
        return sentences_html(corpus, results.answers.label)

    def _spans_over_words(self) -> Spans:
        starts, ends = [token.start for token in self.tokens], [token.end for token in self.tokens]
        rows = ((bisect_right(ends, x.start), bisect_left(starts, x.end), x.label) for x in self.spans)
        return Spans.of(row for row in rows if row[0] < row[1])


def _fields(item: Token | Span | Sentence, *optional: str) -> dict[str, Any]:
    """Return an item's text and offsets, and those of its `optional` fields that have a value."""
    values = {name: getattr(item, name) for name in ("text", "start", "end", *optional)}
    return {name: value for name, value in values.items() if value is not None}
