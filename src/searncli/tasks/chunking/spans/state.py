"""A batch of the states of `TypeLast`, as the output and the oracles read it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from searncli.data import Spans
from searncli.runtime.arrays import Ints, ranges
from searncli.search.compiled_state import CompiledState, Field
from searncli.tasks.chunking.spans.space import FIELDS_PER_SPAN, TypeLast

# These fields hold a cell's first span. The word's label comes before them.
_START, _END, _TYPE, _PARENT = range(1, 5)


@dataclass
class TypedSpans(CompiledState):
    """The spans that have their types so far, and perhaps one that is open."""

    space: TypeLast
    position = Field()  # [row]; the word to open a span at, or the first word of the open one
    end = Field()  # [row]; the word after the open span, or else 0
    parent = Field()  # [row]; the typed span that the search is inside, counted from 1, or else 0
    count = Field()  # [row]; how many spans have their types

    def spans(self, types: Sequence[str]) -> Spans:
        """Return the typed spans of all rows, over their cells."""
        per_word = self.space.spans_per_word
        cell, place = np.divmod(ranges(self.cells[:-1] * per_word, self.count), per_word)
        start, end, kind = (
            self.word_cells[cell, FIELDS_PER_SPAN * place + field] for field in (_START, _END, _TYPE)
        )
        first = np.repeat(self.cells[:-1], self.count)
        return Spans(types, first + start, first + end, kind)

    def extents(self) -> tuple[Ints, Ints, Ints]:
        spans = self.spans([""] * self.space.types)
        return spans.start, spans.end, spans.depths()

    def depths(self, rows: Ints) -> Ints:
        """Return how many typed spans the search is inside, in each of these rows."""
        depths, parent = np.zeros(len(rows), np.int64), self.parent[rows]
        while len(inside := np.flatnonzero(parent)):
            cell, place = np.divmod(parent[inside] - 1, self.space.spans_per_word)
            parent[inside] = self.word_cells[
                self.cells[rows[inside]] + cell, FIELDS_PER_SPAN * place + _PARENT
            ]
            depths[inside] += 1
        return depths

    def writable_cells(self, rows: Ints) -> Ints:
        start = self.position[rows]
        labelled = ranges(start, np.maximum(self.end[rows] - start, 1))
        return np.append(labelled, self.count[rows] // self.space.spans_per_word)
