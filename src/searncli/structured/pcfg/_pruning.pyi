from searncli.runtime.arrays import Floats, Ids, Ints
from searncli.structured.forest import Forest

def near_best(forest: Forest, scores: Floats, threshold: float, most: int) -> Ints:
    """[edge, 4]; the node, children and part of each edge of a structure within `threshold` of the best.

    Once `most` are kept, from the root down, each further node keeps only its best edge.
    """

class Listed(Forest):
    """A forest given edge by edge: `offsets[node]` cuts `children[edge, 2]`. Its parts are its edges."""

    def __init__(self, offsets: Ints, children: Ids) -> None: ...
