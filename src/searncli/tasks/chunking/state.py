"""A batch of the states of `ChunkAtATime`, as oracles read it."""

from searncli.runtime.arrays import Ints, ranges
from searncli.search.compiled_state import Field
from searncli.tasks.tagging.state import Labelling

LENGTH, LABEL = range(2)  # the decisions


class ChunkByChunk(Labelling):
    """The chunks at the start of each sentence, the last of which may have only its length."""

    length = Field()  # [row]; 0 unless a chunk awaits its label

    def writable_cells(self, rows: Ints) -> Ints:
        return ranges(self.position[rows], self.length[rows])
