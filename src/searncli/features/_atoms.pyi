from searncli.runtime.arrays import Ids, Ints

def read_words(
    values: Ids,
    types: Ints,
    starts: Ints,
    lengths: Ints,
    places: Ints,
    words: Ints,
    attributes: Ints,
    atoms: Ids,
) -> None:
    """Fill `atoms[row, atom]` from `values[types[token], attributes[atom]]`.

    A row's sentence has `lengths[row]` tokens from `starts[row]`, and points at `places[place, row]`.
    Each line of `words` is a place, an offset from it, and the range of atoms that read that word.
    """

def read_marks(marks: Ints, first_cells: Ints, lengths: Ints, places: Ints, plan: Ints, atoms: Ids) -> None:
    """The same from `marks[cell]`. Each line of `plan` is a place, an offset and an atom."""
