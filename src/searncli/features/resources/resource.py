"""The interface that every kind of resource offers to templates and to the model file."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from searncli.config import JSON
from searncli.data import Column, Corpus
from searncli.data.word_vectors import blank_vectors
from searncli.runtime.arrays import Reals
from searncli.runtime.tables import Tables

UNKNOWN = "?"  # the value of a word that a resource does not list


class Resource:
    """A source of one more attribute for each word, as a category and perhaps also as real numbers.

    A resource is built from the tables that a model file saves. Its constructor raises ValueError if they are
    inconsistent.
    """

    kind: ClassVar[str] = ""  # its name in a model file
    # These list the spellings of the attribute that default templates read: at the words that a decision is
    # about, at their neighbours, and at pairs of words. An empty spelling reads the whole value.
    at_focus: ClassVar[Sequence[str]]
    beside_focus: ClassVar[Sequence[str]]
    in_pairs: ClassVar[Sequence[str]]
    width = 0  # how many numbers it has for each token
    vector_width = 0  # how many numbers it puts into `Corpus.vectors`, if it is an encoder
    reads_input = False  # whether its numbers come from the input column of the same name

    def __init__(self, name: str, tables: Tables) -> None:
        self.name, self.tables = name, tables

    @property
    def fingerprint(self) -> str:
        """A hash of its content, if that is not simply the content of the file that the config names."""
        return ""

    @property
    def settings(self) -> dict[str, JSON]:
        """The config keys that its tables record, and a model's settings may not."""
        return {}

    @property
    def packages(self) -> Sequence[str]:
        """The packages of an extra that it needs in decoding."""
        return ()

    def column(self, corpus: Corpus) -> Column:
        """Return each token's value as a category. A resource that has only vectors gives all the same."""
        return Column([self.kind], np.zeros(corpus.tokens, np.int64))

    def reals(self, corpus: Corpus) -> Reals:
        """Return [token, width]: numbers of about 1 in size, which are 0 where nothing is known."""
        return np.zeros((corpus.tokens, 0), np.float32)

    def encoded(self, corpus: Corpus) -> Corpus:
        """Return the corpus with its words' vectors, if this is an encoder and it has none yet."""
        return corpus


class PendingVectors(Resource):
    """Stands in for an encoder, so that templates can be chosen before it exists."""

    vector_width = 1

    def encoded(self, corpus: Corpus) -> Corpus:
        return corpus.with_vectors(blank_vectors(corpus.tokens))


class PendingContextLayer(PendingVectors):
    """Stands in for a context layer."""


Resources = Mapping[str, Resource]  # by the name of the column that each gives
