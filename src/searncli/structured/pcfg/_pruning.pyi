from searncli.runtime.arrays import Floats, Ids, Ints
from searncli.structured.forest import Forest

def near_best(forest: Forest, scores: Floats, threshold: float, most: int) -> Ints:
    """Return the edges that some structure within `threshold` of the best uses, in order of their nodes.

    The result is [edge, 4]: the node, the left child, the right child and the part. Edges are kept from the
    root down, and once there are `most`, each further node keeps only its best edge.
    """

class ExplicitForest(Forest):
    """A forest whose edges are stored, and in which each edge is its own part.

    The edges of a node are the lines of `children[edge, 2]` from `offsets[node]` to `offsets[node + 1]`.
    """

    def __init__(self, offsets: Ints, children: Ids) -> None: ...
