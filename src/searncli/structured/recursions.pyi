from searncli.runtime.arrays import Bools
from searncli.structured.forest import Forest

class Chain(Forest):
    """All labellings of a sentence under a first-order linear chain.

    The parts are the labels [word, label], followed by the transitions [word, before, label]. `before` is 0
    at the start of the sentence, and otherwise the previous label plus 1. If `shared`, one table [before,
    label] of transitions serves all words. `allowed[before, label]` says which transitions may be used.
    """

    def __init__(self, length: int, allowed: Bools, shared: bool) -> None: ...

class Eisner(Forest):
    """All projective trees with one root. The parts are [word, head], and the root is its own head."""

    def __init__(self, length: int) -> None: ...

class FreeHeads(Forest):
    """All choices of a head for each word, whether or not they make a tree. The parts are as in `Eisner`."""

    def __init__(self, length: int) -> None: ...
