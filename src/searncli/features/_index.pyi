from searncli.features.index import KeyPlan
from searncli.runtime.arrays import Hashes, Ids, Ints

def insert(table: Hashes, keys: Hashes, ids: Ints) -> None:
    """Put distinct keys and their ids into `table[bucket, 2]`, which must have room to spare."""

def look_up(table: Hashes, key_plan: KeyPlan, atoms: Ids) -> Ids:
    """Return [row, slot]: each slot's feature id, or -1."""

class KeyCounter:
    def add(self, key_plan: KeyPlan, start: int, end: int, atoms: Ids, sentence: Ints) -> None:
        """Count the keys of the slots from `start` to before `end`. A sentence's rows must be adjacent."""

    def counts(self) -> tuple[Hashes, Hashes, Ints]:
        """Return the keys in order of first use, the template of each, and how many sentences have it."""
