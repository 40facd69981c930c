"""The things that can be chosen from a block: its documents, or else its sentences."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from searncli.data import Answers
from searncli.io.formats.blocks import Block
from searncli.runtime.arrays import Ints


class Excerpt(NamedTuple):
    """An excerpt is a block of one item, with the model's answers for it."""

    block: Block
    answers: Answers


@dataclass(frozen=True)
class Items:
    """The items of one block."""

    block: Block

    @cached_property
    def first_sentences(self) -> Ints:
        """[item + 1]; where each starts among the sentences."""
        text = self.block.corpus.text
        if text is None:
            return np.arange(len(self.block.corpus) + 1)
        return text.document.searchsorted(np.arange(len(text.documents) + 1))

    @cached_property
    def offsets(self) -> Ints:
        """[item + 1]; where each starts among the tokens."""
        return self.block.corpus.offsets[self.first_sentences]

    @cached_property
    def forms(self) -> list[str]:
        """[token]; the word as the model sees it."""
        return self.block.corpus.column("form").strings()

    def tokens(self, item: int) -> slice:
        return slice(int(self.offsets[item]), int(self.offsets[item + 1]))

    def excerpt(self, item: int, answers: Answers) -> Excerpt:
        """Return an item that has words, with its part of the block's answers and nothing of the rest."""
        first, end = self.first_sentences[item : item + 2].tolist()
        own = answers.take(np.arange(first, end), self.block.corpus.offsets)
        return Excerpt(self.block.part(first, end), own.compacted())
