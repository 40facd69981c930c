from searncli.runtime.arrays import Ints, Reals
from searncli.tasks.translation.phrasebook import Phrasebook
from searncli.tasks.translation.tables.language_model import LanguageModel

class Moves:
    """`rows` is a `Prefix.front`. A move is the number `entry << 12 | (start - gap) << 6 | words`."""

    def __init__(
        self,
        book: Phrasebook,
        model: LanguageModel,
        source: Ints,
        sentences: Ints,
        longest: int,
        jump: int,
        most: int,
        distortion: float,
    ) -> None:
        """`source[token]` is a word's id or -1, cut by the offsets `sentences`.

        A phrase has at most `longest` words, a jump `jump` words, and a state `most` moves.
        """

    def actions(self, rows: Ints) -> tuple[Ints, Ints]:
        """Offsets, and each row's moves."""

    def dense_values(self, rows: Ints, offsets: Ints, numbers: Ints) -> Reals:
        """[move, measure]."""

    def step(self, rows: Ints, numbers: Ints) -> None: ...
