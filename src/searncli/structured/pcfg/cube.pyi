from searncli.runtime.arrays import Floats, Ints, Reals
from searncli.structured.pcfg.pruning import Pruned

class Cube:
    """A searched chart. A tree scores the sum of `scores[edge]` and of its features' `weights[bucket]`."""

    combinations: int  # how many were scored: for each node, at most its edges and 2(k − 1) more

    def __init__(self, chart: Pruned, scores: Floats, weights: Reals, k: int) -> None: ...
    def best(self, count: int) -> list[tuple[float, Ints]]:
        """The score and the edges, parents first, of the best trees found; there are at most k."""

    def features(self, edges: Ints) -> Ints:
        """The buckets of any tree of the chart, once for each time that they fire."""
