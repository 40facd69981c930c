from searncli.runtime.arrays import Floats, Hashes, Ids, Ints, Reals

def sum_features(
    table: Hashes,
    atoms: Ids,
    templates: Hashes,
    offsets: Ints,
    columns: Ints,
    strides: Hashes,
    entries: Ids,
    width: int,
) -> Reals:
    """[row, column]; the sum of the runs of `entries` that start at the ids of a row's features."""

def pick_moves(totals: Reals, offsets: Ints, moves: Ints) -> Floats:
    """[move]; its column in its row of `totals`."""

def add_words(totals: Reals, atoms: Ids, types: Ints, sums: Reals) -> None:
    """`totals[row] += sums[word, atoms[row, types[word]]]` for each word, unless that atom is -1."""

def add_dense(totals: Reals, dense_values: Reals, weights: Reals) -> None:
    """`totals += measures @ weights`, rounded the same way whatever the batch."""
