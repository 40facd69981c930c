"""The labels of a corpus as marks to draw: a layer for each column of tags, spans, arcs or phrases."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from searncli.data.chunks import SPAN_ROLES, looks_like_chunks, outermost, read_all_spans
from searncli.data.corpus import MISSING, Corpus
from searncli.data.dependencies import UNKNOWN, read_heads
from searncli.data.gaps import with_gaps
from searncli.data.trees import TREE, read_brackets
from searncli.metrics.breakdown import Mark, Pair, pair_spans
from searncli.runtime.arrays import Ints

_USUAL_ROLES = ("upos", "xpos", "tag", "label", *SPAN_ROLES, TREE, "head")
_KINDS = ("tags", "spans", "phrases", "arcs")  # from the words outward


class Layer(NamedTuple):
    """A layer is the marks of one column, over the tokens of a whole corpus, in the order of their starts."""

    kind: Literal["tags", "spans", "phrases", "arcs"]
    start: Ints  # [mark]; its first token
    end: Ints  # [mark]; the token after its last
    labels: Sequence[str]  # [mark]
    heads: Ints | None = None  # [mark]; only arcs have them: a position in the sentence, ROOT or UNKNOWN

    def marks(self, first: int, last: int) -> list[Mark]:
        """Return the marks of the sentence with the tokens from `first` up to `last`, parents first."""
        found = []
        for index in range(*np.searchsorted(self.start, [first, last])):
            head = UNKNOWN if self.heads is None else int(self.heads[index])
            start, end = int(self.start[index]) - first, int(self.end[index]) - first
            found.append(Mark(start, end, self.labels[index], None if head == UNKNOWN else head))
        return found


def usual_roles(corpus: Corpus) -> list[str]:
    """Return the roles of the columns that are drawn unless others are asked for."""
    return [role for role in _USUAL_ROLES if role in corpus.columns]


def read_layers(corpus: Corpus, roles: Sequence[str], bare: bool = False) -> list[Layer]:
    """Return a layer for each of these columns, from the words outward. Arcs take their labels from `deprel`.

    With `bare`, the labels of spans have no markers such as `B-`.
    """
    layers = [_layer(corpus, role, bare) for role in roles if role != "deprel" or "head" not in roles]
    return sorted(layers, key=lambda layer: _KINDS.index(layer.kind))


def pair_layers(ours: Sequence[Layer], theirs: Sequence[Layer], first: int, last: int) -> list[Pair]:
    """Pair two labellings of the sentence with the tokens from `first` up to `last`, layer by layer."""
    pairs: list[Pair] = []
    for one, other in reversed(list(zip(ours, theirs, strict=True))):
        outer = len(pairs)  # a higher rank is drawn nearer to the words
        for pair in pair_spans(one.marks(first, last), other.marks(first, last)):
            pairs.append(pair._replace(ranks=(outer + pair.ranks[0], outer + pair.ranks[1])))
    return pairs


def _layer(corpus: Corpus, role: str, bare: bool) -> Layer:
    if role == TREE:
        phrases = read_brackets(corpus)
        return Layer("phrases", phrases.start, phrases.end, [phrases.labels[n] for n in phrases.label])
    corpus = with_gaps(corpus, [role])
    column = corpus.column(role)
    if role in SPAN_ROLES or (role == "label" and (bare or looks_like_chunks(outermost(column)))):
        spans = read_all_spans(corpus, role, bare)
        return Layer("spans", spans.start, spans.end, [spans.types[n] for n in spans.type])
    tokens = np.flatnonzero(column.ids != MISSING)
    if role == "head":
        relations = corpus.column("deprel").take(tokens).strings()
        return Layer("arcs", tokens, tokens + 1, relations, read_heads(corpus, partial=True)[tokens])
    return Layer("tags", tokens, tokens + 1, column.take(tokens).strings())
