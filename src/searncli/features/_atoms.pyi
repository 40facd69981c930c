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
    """Fill columns of `atoms[row, atom]` with the attributes of words.

    The sentence of a row has `lengths[row]` tokens, starting at `starts[row]`. Its state points at the
    positions `places[place, row]`. Each line of `words` holds a place, an offset from it, and the start and
    end of the range of atoms that read that word. An atom's value is `values[types[token],
    attributes[atom]]`.
    """

def read_marks(marks: Ints, first_cells: Ints, lengths: Ints, places: Ints, plan: Ints, atoms: Ids) -> None:
    """Fill columns of `atoms[row, atom]` with `marks[first_cells[row] + word] + 1`.

    Each line of `plan` holds a place, an offset from it, and an atom. The rest is as in `read_words`.
    """
