from searncli.runtime.arrays import Bools
from searncli.structured.forest import Forest

class Chain(Forest):
    """Its parts are [word, label], and then the pairs [word, before, label]. `before` is 0 at the start, else
    a label plus 1. `shared` pairs stand once for all words. `allowed[before, label]` says which may be used.
    """

    def __init__(self, length: int, allowed: Bools, shared: bool) -> None: ...

class Eisner(Forest):
    """Projective trees with one root. Its parts are [word, head]; the root is its own head."""

    def __init__(self, length: int) -> None: ...

class FreeHeads(Forest):
    """Any head for each word, whether or not that makes a tree. The parts are those of `Eisner`."""

    def __init__(self, length: int) -> None: ...
