from searncli.runtime.arrays import Ints

def number_cells(text: str, separator: str, width: int) -> tuple[list[list[str]], Ints]:
    """Return each column's distinct cells in order of appearance, and each cell's index among them.

    The indices are [column, row]. The separator, which must be ASCII, or a line feed ends each cell, and
    cells go to the `width` columns in turn.
    """

def join_cells(values: list[str], ids: Ints) -> str:
    """Return the concatenation of the values that `ids[column, row]` names, one row after another."""
