from searncli.runtime.arrays import Bools
from searncli.search.space import Space

class Transitions(Space):
    def __init__(self, legal_labels: Bools) -> None:
        """`legal_labels` is [2, label]: those that other words may get, and those that the root may."""

class ArcHybrid(Transitions): ...
class ShiftReduce(Transitions): ...
