from searncli.runtime.arrays import Bools
from searncli.tasks.tagging.space import LeftToRight

class PieceByPiece(LeftToRight):
    def __init__(self, allowed: Bools, spaced: Bools) -> None:
        """`allowed` is [piece, 3], and `spaced` tells for each piece whether a space follows it."""
