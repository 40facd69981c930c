"""Blocks of sentences, as readers return them, and the answers that writers add to them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import pairwise
from typing import ClassVar, NamedTuple

from searncli.data.corpus import Column, Corpus
from searncli.data.documents import Extent, joined_words
from searncli.data.tokens import DOCUMENT
from searncli.runtime.arrays import Floats, Ints, owners


@dataclass(frozen=True)
class Answers:
    """The columns to write for a block: a model's predictions, or the labels of a file that is converted."""

    columns: Mapping[str, Column]  # the task's own, then any confidences
    tags: Mapping[str, Column] = field(default_factory=dict)  # those that the model's taggers made
    ranking: tuple[Ints, Floats] | None = None  # for n-best lists: each output's sentence and score
    first: int = 1  # the number of the block's first sentence, where empty ones count too
    bare: bool = False  # as in `read_spans`
    replacing: bool = False  # they take the place of the input's labels, and do not stand beside them

    @property
    def all_columns(self) -> dict[str, Column]:
        return {**self.tags, **self.columns}


class SentenceText(NamedTuple):
    """A sentence's text, with its words and where each of them lies."""

    text: str
    words: Sequence[str]
    offsets: Sequence[Extent]  # [word]; in `text`
    doc_id: str
    sent_id: str
    doc_offsets: Sequence[Extent] | None = None  # [word]; in the input, where that is prose


@dataclass(frozen=True)
class Block:
    """A block is some whole sentences. A format's own kind also has what is needed to write them back."""

    format: ClassVar[str] = ""  # the one that `annotated` writes
    has_offsets: ClassVar[bool] = False  # whether its sentences have `doc_offsets`
    corpus: Corpus
    spellings: Column  # the forms as the user wrote them, where `corpus` has NFC
    _: KW_ONLY
    preceding: int = 0  # how many sentences with tokens came in earlier blocks
    file_id: str = (
        ""  # the file's name, if it is one of several. Output does not depend on a lone file's name
    )

    def in_format(self, name: str) -> Block | None:
        """Return the block whose `annotated` writes this one in that format, if there is one."""
        return self if name == self.format else None

    def annotated(self, answers: Answers) -> str:
        """Return the block's own lines, with the answers put in."""
        raise NotImplementedError

    def repeated(self, sentences: Ints, format: str) -> Block:
        """Return a block of these sentences, for an n-best list in this format."""
        corpus = self.corpus.with_columns({"Spelling": self.spellings}).take(sentences)
        return Block(corpus.without(["Spelling"]), corpus.column("Spelling"))

    def sentences(self) -> Iterator[SentenceText]:
        """Yield the text of each sentence. Where the input has none, it is made by joining the words."""
        spellings, number = self.spellings.strings(), self.preceding
        for (start, end), doc_id in zip(pairwise(self.corpus.offsets.tolist()), self.doc_ids(), strict=True):
            words = spellings[start:end]
            text, offsets = joined_words(words)
            number += bool(words)
            yield SentenceText(text, words, offsets, doc_id, str(number) if words else "")

    def doc_ids(self) -> Sequence[str]:
        """Return [sentence]: the id of its document, which is `file_id` unless the file says more."""
        return [self.file_id] * len(self.corpus)

    def with_document_ids(self) -> Corpus:
        """Return the corpus with the column DOCUMENT, if the file marks its documents."""
        ids = Column.of(self.doc_ids())
        if not any(ids.values):
            return self.corpus
        return self.corpus.with_columns({DOCUMENT: ids.take(owners(self.corpus.offsets))})

    def extras(self, format: str) -> Counter[str]:
        """Count what the block has besides words and columns, and would lose in this format."""
        return Counter()
