from searncli.runtime.arrays import Floats, Ints, Reals
from searncli.structured.pcfg.pruning import PrunedChart

class Cube:
    """The result of cube pruning on a chart, which the constructor runs.

    A tree's score is the sum of `scores[edge]` over its edges, and of `weights[bucket]` over its features.
    """

    combinations: int  # the derivations scored; for each node, at most its edges plus 2(k − 1)

    def __init__(self, chart: PrunedChart, scores: Floats, weights: Reals, k: int) -> None: ...
    def best(self, count: int) -> list[tuple[float, Ints]]:
        """Return up to `count` of the k best trees found, each as its score and its edges, parents first."""

    def features(self, edges: Ints) -> Ints:
        """Return the bucket of each feature of a tree of the chart, repeated as often as it fires."""
