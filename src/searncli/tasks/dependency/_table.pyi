from searncli.runtime.arrays import Ints

def reachable_arcs(
    stack: Ints, cells: Ints, depth: Ints, front: Ints, tokens: Ints, heads: Ints, undirected: bool
) -> Ints:
    """[row]; the most true arcs, the root's included, that can still be made after at least one move.

    A row's sentence starts at `tokens[row]` in `heads`, the true ones.
    """
