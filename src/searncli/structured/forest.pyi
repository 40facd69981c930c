from searncli.runtime.arrays import Floats, Ints

ROUNDING: float  # the share of a sum below which double precision loses a term

class Forest:
    """All structures of one sentence. A structure is a bag of parts, and its score is the sum of theirs.

    A node is built only from earlier nodes, and the last node is the root. Each structure has exactly one
    derivation. The methods take `scores[part]`.
    """

    nodes: int  # the number of nodes
    parts: int  # the number of parts

    def edges_of(self, node: int) -> list[tuple[int, int, int]]:
        """Return a node's edges, each a left node, a right node and a part. Any of these is -1 if absent."""

    def inside(self, scores: Floats, summed: bool, negligible: float = ...) -> Floats:
        """Return [node]: the best score of the node's derivations, or their log-sum-exp if `summed`."""

    def best(self, scores: Floats) -> tuple[float, Ints]:
        """Return the best structure's score and parts, parents first, or -inf and no parts if none exists."""

    def marginals(self, scores: Floats, negligible: float = ...) -> tuple[float, Floats]:
        """Return the log of the partition function, and the expected count of each part.

        Terms whose share of a sum is below `negligible` are skipped, which saves time.
        """
