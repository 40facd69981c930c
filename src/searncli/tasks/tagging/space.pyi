import numpy as np
from numpy.typing import NDArray

from searncli.runtime.arrays import Ints
from searncli.search.space import Space

class LeftToRight(Space):
    classes: int
    def __init__(self, classes: int) -> None: ...

class FromShortlists(LeftToRight):
    def __init__(self, classes: int, offsets: Ints, labels: Ints, ranks: NDArray[np.int8]) -> None:
        """Token n has the candidates from `offsets[n]` to the next, each with a label and a row of ranks."""
