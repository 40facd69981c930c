"""Blocks of whole documents."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import numpy as np

from searncli.data.blanks import code_points, line_breaks
from searncli.data.chunks import Spans, within_depth
from searncli.data.corpus import Column
from searncli.data.documents import SEPARATOR, Document, Span
from searncli.data.formats.blocks import SentenceText
from searncli.data.formats.documents.split_block import SplitBlock, corpus_of
from searncli.data.formats.fields import cleaned
from searncli.data.split_text import SplitText
from searncli.runtime.arrays import Ints, offsets_of


@dataclass(frozen=True)
class DocumentBlock(SplitBlock):
    """A block of documents, whose texts are laid end to end as `laid_end_to_end` does it."""

    format = "jsonl"
    documents: Sequence[Document]

    @classmethod
    def of(cls, documents: Sequence[Document], split: SplitText) -> DocumentBlock:
        """Return the block of these documents, given their tokens."""
        origins = offsets_of(np.array([len(each.text) + len(SEPARATOR) for each in documents], np.int64))[:-1]
        document = np.searchsorted(origins, split.starts, "right") - 1  # [token]
        lines = np.array([each.line for each in documents], np.int64)[document]
        if any(fills_file := [each.fills_file for each in documents]):
            breaks = line_breaks(code_points(split.text))
            above = breaks.searchsorted(split.starts) - breaks.searchsorted(origins)[document]
            lines += above * np.array(fills_file)[document]
        corpus = corpus_of(split, Column.of([each.file for each in documents]).take(document), lines)
        return cls(corpus, split.words, split, [each.id for each in documents], origins, False, documents)

    @classmethod
    def as_given(cls, documents: Sequence[Document]) -> Iterator[DocumentBlock]:
        """Yield the block, if there is one, of documents that come with their words and perhaps labels."""
        if not documents:
            return
        block = cls.of(documents, SplitText.as_given(documents))
        sizes = [sum(map(len, each.sentences or ())) for each in documents]
        columns = {}
        for role in dict.fromkeys(role for each in documents for role in each.columns if role != "form"):
            values = (
                each.columns.get(role) or [None] * size for each, size in zip(documents, sizes, strict=True)
            )
            columns[role] = cleaned(Column.of(chain.from_iterable(values)), role)
        yield replace(block, corpus=block.corpus.with_columns(columns)) if columns else block

    @property
    def has_spans(self) -> bool:
        return any(each.spans is not None for each in self.documents)

    def own_spans(self) -> Spans:
        """Return the documents' spans over the words, less any that do not start and end with words."""
        spans = self.split.spans_at(
            (origin + span.start, origin + span.end, span.type)
            for origin, document in zip(self.origins.tolist(), self.documents, strict=True)
            for span in document.spans or ()
        )
        return within_depth(spans, self.corpus)

    def located(self, spans: Spans, words: Ints | None = None) -> Iterator[tuple[int, Span]]:
        """Yield each of these spans over the words as the index of its document, and its place there.

        `words` gives the block's index of each word that the spans count, if they count other words.
        """
        first, last = (each if words is None else words[each] for each in (spans.start, spans.end - 1))
        starts, ends = self.word_extents
        documents = self.document_of[self.corpus.offsets.searchsorted(first, "right") - 1].tolist()
        names = map(spans.types.__getitem__, spans.type.tolist())
        return zip(
            documents, map(Span.of_type, starts[first].tolist(), ends[last].tolist(), names), strict=True
        )

    def sentences(self) -> Iterator[SentenceText]:
        """A sentence's text is all of its document's."""
        extents = list(zip(*(side.tolist() for side in self.word_extents), strict=True))
        words = self.spellings.strings()
        rows = zip(self.document_of.tolist(), pairwise(self.corpus.offsets.tolist()), strict=True)
        for number, (index, (start, end)) in enumerate(rows, self.preceding + 1):
            document, own = self.documents[index], extents[start:end]
            yield SentenceText(document.text, words[start:end], own, document.id, str(number), own)

    def extras(self, format: str) -> Counter[str]:
        found = Counter[str]()
        for document in self.documents:
            if document.record and format != "jsonl":
                found["other keys of JSON objects"] += document.other_keys
            if format != "brat":
                found["relations, events and notes"] += sum(line[0] != "T" for line in document.annotations)
            found["ids of documents"] += document.is_named and format not in (
                "jsonl",
                "brat",
                "conllu",
                "csv",
            )
        return found
