from searncli.runtime.arrays import Bools, Ids, Ints
from searncli.structured.forest import Forest

class Cky(Forest):
    """All trees of a sentence under a grammar. The parts are the rules, followed by the tags [word, tag].

    The rules of a symbol are the lines of `children[rule, 2]` from `offsets[symbol]` to `offsets[symbol +
    1]`. `allowed[word, tag]` says which tags a word may take. `Grammar` states and checks the order of the
    symbols.
    """

    items: Ids  # [node, 3]; its start, its end and its symbol
    parses: bool  # whether there is any tree

    def __init__(self, offsets: Ints, children: Ints, allowed: Bools) -> None: ...
