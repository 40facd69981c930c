"""Turn a tree into rules of at most two children, Markovised as in Klein and Manning (2003).

A symbol is a label annotated with its nearest ancestors. A longer rule is factored to the left, through
prefix symbols that remember only their last few children.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from operator import itemgetter
from typing import NamedTuple

from searncli.structured.pcfg.settings import PcfgSettings

Tree = Sequence[tuple[int, int, str]]  # each phrase's start, end and label; parents first


class Kind(IntEnum):
    """What a symbol stands for. Saved models hold these numbers."""

    TAG = 0
    PREFIX = 1  # the first children of a phrase, which binarisation groups
    ONLY_CHILD = 2  # a phrase that is the only child of its parent
    PHRASE = 3  # any other phrase
    ROOT = 4


BRACKETED = (Kind.ONLY_CHILD, Kind.PHRASE)  # the kinds that appear as brackets in the output


class Symbol(NamedTuple):
    """A nonterminal of the grammar: a label of the treebank, and its annotations."""

    kind: Kind
    label: str
    ancestors: tuple[str, ...] = ()  # from the parent up
    # For a prefix, these are the labels of its last children. For an only child, they are the labels of the
    # unary chain under it, which keeps unary rules from forming a cycle.
    context: tuple[str, ...] = ()

    @property
    def rank(self) -> tuple[int, int]:
        """A sort key that puts the child of every unary rule before its parent."""
        return self.kind, len(self.context)


Rule = tuple[Symbol, ...]  # the parent, then its children; a tag has none


@dataclass
class _Node:
    """A node of a tree that is being binarised."""

    symbol: Symbol
    children: list["_Node"] = field(default_factory=list)


def derivation(tree: Tree, tags: Sequence[str], settings: PcfgSettings) -> Iterator[Rule]:
    """Yield the rules of a tree's leftmost derivation. `A → B C D` becomes `A → A[C] D` and `A[C] → B C`."""
    pending = [_annotated(tree, tags, settings.vertical)]
    while pending:
        node = pending.pop()
        children = node.children
        if len(children) > 2:
            *earlier, last = children
            remembered = earlier[max(len(earlier) - settings.horizontal, 0) :]
            context = tuple(child.symbol.label for child in remembered)
            children = [_Node(node.symbol._replace(kind=Kind.PREFIX, context=context), earlier), last]
        yield (node.symbol, *(child.symbol for child in children))
        pending += reversed(children)


def _annotated(tree: Tree, tags: Sequence[str], vertical: int) -> _Node:
    """Return the root of the tree as linked nodes, with its tags as leaves and every symbol annotated."""
    root, phrases = _Node(Symbol(Kind.ROOT, "")), []
    words = [(word, word + 1, tag, Kind.TAG) for word, tag in enumerate(tags)]
    path = [(root, len(tags))]  # the open phrases, with their ends
    # The sort is stable, so the phrases that open at a word stay in order, and before its tag.
    spans = sorted([*((*phrase, Kind.PHRASE) for phrase in tree), *words], key=itemgetter(0))
    for start, end, label, kind in spans:
        while path[-1][1] <= start:
            path.pop()
        parent = path[-1][0]
        node = _Node(Symbol(kind, label, (parent.symbol.label, *parent.symbol.ancestors)[: vertical - 1]))
        parent.children.append(node)
        if kind == Kind.PHRASE:
            path.append((node, end))
            phrases.append((parent, node))
    # Children come first here, since an only child's context extends that of the one under it.
    for parent, node in reversed(phrases):
        if len(parent.children) == 1:
            below = node.children[0].symbol
            chain = (below.label, *below.context) if below.kind == Kind.ONLY_CHILD else ()
            node.symbol = node.symbol._replace(kind=Kind.ONLY_CHILD, context=chain)
    return root
