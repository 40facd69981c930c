from searncli.runtime.arrays import Floats, Ints

ROUNDING: float

class Forest:
    """All structures of one sentence. A structure is a bag of parts, and its score is the sum of theirs.

    A node is built only from earlier ones, and the last is the root. Each structure has one derivation.
    """

    nodes: int
    parts: int

    def ways(self, node: int) -> list[tuple[int, int, int]]:
        """A node's edges: the left node, the right node and the part, each -1 where there is none."""

    def inside(self, scores: Floats, summed: bool, negligible: float = ...) -> Floats:
        """[node]; the score of its best derivation, or the log of the sum of all their exponentials."""

    def best(self, scores: Floats) -> tuple[float, Ints]:
        """The best structure's score and its parts, parents first; -inf and none if there is no structure."""

    def marginals(self, scores: Floats, negligible: float = ...) -> tuple[float, Floats]:
        """The log of the partition function, and each part's expected count.

        Terms below this share of a sum are skipped; by default, those that rounding would lose.
        """
