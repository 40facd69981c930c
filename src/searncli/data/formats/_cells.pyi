from searncli.runtime.arrays import Ints

def number_cells(text: str, separator: str, width: int) -> tuple[list[list[str]], Ints]:
    """Each column's distinct cells in order of appearance, and [column, row] each cell's place among them.

    The ASCII separator or a line feed ends each cell, and cells are dealt to the columns in turn.
    """

def join_cells(values: list[str], ids: Ints) -> str:
    """The values that `ids[column, row]` names, a row after another."""
