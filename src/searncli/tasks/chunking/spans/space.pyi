from searncli.search.space import Space

FIELDS_PER_SPAN: int
INNER_WORDS: int
LENGTH_COUNT: int

class TypeLast(Space):
    longest: int
    spans_per_word: int
    types: int
    def __init__(self, types: int, longest: int, stacked: int, lookback: int) -> None:
        """A span has one of so many `types`, and at most `longest` words.

        `stacked` is the most types that the same words may have, or 0 if spans do not nest. After a drop, the
        search goes back at most `lookback` words.
        """
