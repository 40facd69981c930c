from searncli.features.context import StateContext
from searncli.features.extractor import ReaderTables
from searncli.features.lexicon import Tokens
from searncli.runtime.arrays import Ids, Ints, Reals

class Views:
    def __init__(self, context: StateContext, slots: Ints, first_tokens: Ints) -> None:
        """`slots` is [row, slot], and `first_tokens` are the offsets of the input's sentences."""

class Reader:
    def __init__(self, tables: ReaderTables, tokens: Tokens) -> None: ...
    def rows(self, views: Views) -> tuple[Ids, Reals]:
        """Return the atoms as [row, atom], and the dense features as [row, feature]."""
