from searncli.features.reader import Views
from searncli.runtime.arrays import Floats, Ints, Reals

class Scorer:
    def totals(self, views: Views) -> Reals:
        """Return [row, column]: a score for each class in each state, or one score for each candidate."""

def scores_of_moves(totals: Reals, offsets: Ints, moves: Ints) -> Floats:
    """Pick each legal move's score from such totals. State n's moves lie from `offsets[n]` to the next."""
