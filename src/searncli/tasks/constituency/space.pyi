from searncli.search.space import Space

class ShiftCombine(Space):
    def __init__(self, chains: int) -> None:
        """`chains` counts the labels of a span, of which number 0 is no label. There are at least two."""
