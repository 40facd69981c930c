from searncli.runtime.arrays import Floats, Ints
from searncli.tasks.translation._moves import Moves
from searncli.tasks.translation.oracle import Grams

class Completer:
    def __init__(
        self, moves: Moves, grams: Grams, copies: Ints, nist: bool, slack: float, budget: int, shortcuts: bool
    ) -> None:
        """`copies[token]` is a source word's id as a word of the output."""

    def complete(
        self, front: Ints, cells: Ints, phrases: Ints, entry: Ints, origin: Ints
    ) -> tuple[Floats, Ints]:
        """For each row of a `Prefix`, the best score that it can reach, and the first move towards it."""
