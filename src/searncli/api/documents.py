"""What `model(text)` returns: a document with its sentences, tokens and spans.

An offset counts code points in the document's text from 0, and an end is exclusive, as in a Python slice.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from typing import Any

from searncli.data.chunks import SPAN_ROLES
from searncli.data.formats.writing import FIELDS
from searncli.data.trees import TREE


@dataclass(slots=True)
class Token:
    """A token is one word of a sentence, with all that the model says of it."""

    text: str
    start: int
    end: int
    id: int  # its place in its sentence, counted from 1
    tags: dict[str, str]  # by column, such as `upos`, `deprel` or `ner`
    head: int | None = None  # the `id` of its head, or 0 for a root. None unless the model is a parser
    confidence: float | None = None


@dataclass(slots=True)
class Span:
    """A span is an entity, a chunk, or a phrase of a tree."""

    text: str
    start: int
    end: int
    label: str
    confidence: float | None = None  # the least of its words'


@dataclass(frozen=True)
class Words:
    """The words of one sentence and the predictions for them. Each list is [word]."""

    texts: Sequence[str]
    starts: Sequence[int]
    ends: Sequence[int]
    columns: Mapping[str, Sequence[str]]  # by role
    confidences: Sequence[float] | None


@dataclass
class Sentence:
    """A sentence has one output of the model. Any others are in `nbest`."""

    text: str
    start: int
    end: int
    _words: Words = field(repr=False)
    spans: list[Span] = field(default_factory=list)  # by their starts; a span precedes those inside it
    tree: str | None = None  # in Penn Treebank brackets
    translation: str | None = None
    confidence: float | None = None  # the mean of its words'
    score: float | None = None  # the output's score in an n-best list
    nbest: list[Sentence] = field(default_factory=list, repr=False)  # from the best down

    @cached_property
    def tokens(self) -> list[Token]:
        """The sentence's words, in order."""
        words = self._words
        tags: list[dict[str, str]] = [{} for _ in words.texts]
        for role, values in words.columns.items():
            if role not in ("head", TREE):
                for own, value in zip(tags, values, strict=True):
                    own[role] = value
        heads = map(int, words.columns["head"]) if "head" in words.columns else repeat(None)
        ids, confidences = range(1, len(tags) + 1), words.confidences or repeat(None)
        return list(map(Token, words.texts, words.starts, words.ends, ids, tags, heads, confidences))


@dataclass
class Document:
    """A document is a text with a model's predictions. It holds no reference to the model."""

    text: str
    sentences: list[Sentence] = field(repr=False)
    spans: list[Span]  # those of all its sentences
    _role: str = field(repr=False)  # the last column that the model predicts
    _is_split: bool = field(repr=False)  # whether the user gave the words
    _translates: bool = field(repr=False)  # whether a sentence's output is a line of text

    @cached_property
    def tokens(self) -> list[Token]:
        """The words of all its sentences."""
        return [token for sentence in self.sentences for token in sentence.tokens]

    @property
    def translation(self) -> str | None:
        """The translations of its sentences with spaces between them, or None if the task makes none.

        The output of a user's task counts as a translation if it is not one label for each word.
        """
        if not self._translates:
            return None
        return " ".join(sentence.translation or "" for sentence in self.sentences)

    def records(self) -> list[dict[str, Any]]:
        """Return rows for a table: one for each span if the model finds spans, and else for each token.

        A translated document has a row for each sentence. A field that nothing was predicted for is left out.
        """
        rows: list[dict[str, Any]]
        if self._role in (*SPAN_ROLES, TREE):
            rows = [_fields(span, "label", "confidence") for span in self.spans]
        elif self.translation is not None:
            rows = [_fields(sentence, "translation", "confidence") for sentence in self.sentences]
        else:
            rows = [
                {"sentence": number, "id": token.id, **_fields(token, "head", "confidence"), **token.tags}
                for number, sentence in enumerate(self.sentences, 1)
                for token in sentence.tokens
            ]
        return rows

    def as_json(self) -> dict[str, Any]:
        """Return the document as an object of the format `jsonl`, which `train` and `eval` read."""
        if self.translation is not None:
            return {"text": self.text, self._role: self.translation}
        if self._role not in SPAN_ROLES:
            return {"text": self.text, "sentences": list(map(self._sentence_object, self.sentences))}
        words = {"tokens": [token.text for token in self.tokens]} if self._is_split else {}
        return {"text": self.text, **words, "spans": self.records()}

    def _sentence_object(self, sentence: Sentence) -> dict[str, Any]:
        tokens = sentence.tokens
        found: dict[str, Any] = {
            "tokens": [token.text for token in tokens],
            "offsets": [[token.start, token.end] for token in tokens],
        }
        if sentence.tree is not None:
            return {**found, TREE: sentence.tree}
        for role in sentence._words.columns:
            key = "labels" if role == self._role and role not in FIELDS else role
            found[key] = [token.head if role == "head" else token.tags[role] for token in tokens]
        return found

    def _repr_html_(self) -> str:
        """Draw the document in a notebook."""
        from searncli.api.notebook import document_html

        return document_html(self)


def _fields(item: Token | Span | Sentence, *optional: str) -> dict[str, Any]:
    """Return an item's text and offsets, and those of its `optional` fields that have a value."""
    values = {name: getattr(item, name) for name in ("text", "start", "end", *optional)}
    return {name: value for name, value in values.items() if value is not None}
