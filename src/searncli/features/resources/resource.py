"""What every kind of resource gives to templates, and to a model's file."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from searncli.data.corpus import Column, Corpus
from searncli.runtime.arrays import Reals
from searncli.runtime.tables import Tables

UNKNOWN = "?"  # the value of a word that a resource has nothing on


class Resource(ABC):
    """It is built from its tables, and raises ValueError unless they fit together."""

    kind: ClassVar[str]  # as a model's file names it
    # The spellings of its column that default templates read: at the words that a decision is about, at
    # their neighbours, and at two words together. An empty one reads the whole value.
    at_focus: ClassVar[Sequence[str]]
    beside_focus: ClassVar[Sequence[str]]
    in_pairs: ClassVar[Sequence[str]]
    width = 0  # how many numbers it has for each token
    reads_input = False  # its numbers are in the input's column of the same name

    def __init__(self, name: str, tables: Tables) -> None:
        self.name, self.tables = name, tables

    @abstractmethod
    def column(self, corpus: Corpus) -> Column: ...

    def reals(self, corpus: Corpus) -> Reals:
        """[token, width]; about 1 in size, and 0 where nothing is known."""
        return np.zeros((corpus.tokens, 0), np.float32)


Resources = Mapping[str, Resource]  # by the name of the column that each gives
