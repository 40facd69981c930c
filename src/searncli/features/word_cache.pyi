from collections.abc import Callable, Sequence

from searncli.runtime.arrays import Ids, Ints

class WordCache:
    width: int
    def __init__(self, width: int, analyse: Callable[[str], Sequence[int]]) -> None: ...
    def __len__(self) -> int: ...
    def fill(self, values: Sequence[str], ids: Ints, table: Ids, start: int) -> None:
        """Write the integers of the word `values[ids[n]]` into row n of the table, from column `start` on.

        Where the id is MISSING, so are all its integers.
        """
