from searncli.runtime.arrays import Bools, Ids, Ints
from searncli.structured.forest import Forest

class Cky(Forest):
    """A sentence's trees under a grammar. Its parts are the rules, and then [word, tag].

    `offsets[symbol]` cuts `children[rule, 2]` by parent, and `allowed[word, tag]` says which tags a word may
    take. `Grammar` states and checks the order of the symbols.
    """

    items: Ids  # [node, 3]; its start, its end and its symbol
    parses: bool  # whether there is any tree

    def __init__(self, offsets: Ints, children: Ints, allowed: Bools) -> None: ...
