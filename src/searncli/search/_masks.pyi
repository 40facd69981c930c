from searncli.runtime.arrays import Bools, Ints

def set_columns(mask: Bools) -> tuple[Ints, Ints]:
    """The offsets and the values of a run for each row: the columns where it is true."""

def read_cells(values: Ints, first: Ints, places: Ints) -> Ints:
    """`values[first + places]`, and -1 where a place is negative."""
