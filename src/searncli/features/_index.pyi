from searncli.runtime.arrays import Hashes, Ids, Ints

def insert(table: Hashes, keys: Hashes, ids: Ints) -> None:
    """Put distinct keys and their ids into `table[bucket, 2]`, which must have room to spare."""

def look_up(
    table: Hashes, atoms: Ids, templates: Hashes, offsets: Ints, columns: Ints, strides: Hashes
) -> Ids:
    """Return [row, slot]: each slot's feature id, or -1. The last four arguments are a `KeyPlan`'s arrays."""

def count(
    atoms: Ids, sentence: Ints, min_count: int, template: int, offsets: Ints, columns: Ints, strides: Hashes
) -> Hashes:
    """Return the keys of one template that occur in at least `min_count` sentences, in order of first use.

    `offsets` delimits the terms of the template's slots. The rows of a sentence must be adjacent.
    """
