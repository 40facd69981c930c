"""The text that a corpus's words were cut from: its documents, and where each word lies in them.

An offset counts code points from 0, and an end is exclusive, as in a Python slice.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from searncli.data.documents import SourceText, joined_words
from searncli.data.spans import Extent
from searncli.runtime.arrays import Ints, offsets_of


@dataclass(frozen=True)
class Text:
    """Some documents, with the places of a corpus's sentences and words. A document may have no sentence."""

    documents: Sequence[SourceText]
    document: Ints  # [sentence]; an index into `documents`
    starts: Ints  # [token]; in its own document. The words of a multiword token may share their place
    ends: Ints  # [token]
    is_split: bool = True  # False until its sentences have been found

    @classmethod
    def unsplit(cls, documents: Sequence[SourceText]) -> Text:
        nothing = np.zeros(0, np.int64)
        return cls(documents, nothing, nothing, nothing, is_split=False)

    @classmethod
    def of_words(cls, sentences: Sequence[Sequence[str]], places: Iterable[tuple[str, int]]) -> Text:
        """Make a document of each sentence, with spaces between its words. A place is a file and a line."""
        documents, extents = [], list[Extent]()
        for number, (words, place) in enumerate(zip(sentences, places, strict=True), 1):
            text, own = joined_words(words)
            documents.append(SourceText(str(number), text, *place, sentences=[own]))
            extents += own
        starts, ends = np.fromiter(chain.from_iterable(extents), np.int64).reshape(-1, 2).T
        return cls(documents, np.arange(len(documents)), starts, ends)

    @classmethod
    def concatenate(cls, texts: Sequence[Text]) -> Text:
        firsts = offsets_of(np.array([len(text.documents) for text in texts], np.int64))
        return cls(
            [document for text in texts for document in text.documents],
            np.concatenate([text.document + first for text, first in zip(texts, firsts, strict=False)]),
            np.concatenate([text.starts for text in texts]),
            np.concatenate([text.ends for text in texts]),
            texts[0].is_split,
        )

    def of_sentences(self, sentences: Ints, tokens: Ints) -> Text:
        """Return the places of these sentences. All the documents stay."""
        return Text(self.documents, self.document[sentences], self.starts[tokens], self.ends[tokens])

    def compacted(self) -> Text:
        """Return the text without the documents that have no sentence."""
        used, document = np.unique(self.document, return_inverse=True)
        return Text([self.documents[number] for number in used.tolist()], document, self.starts, self.ends)
