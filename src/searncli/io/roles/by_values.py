"""Tell from its values what a column holds, where no name, task or model says."""

from collections.abc import Sequence

from searncli.data import Column, Corpus
from searncli.data.chunk_labels import BRACKET
from searncli.data.chunks import looks_like_chunks
from searncli.data.dependencies import holds_trees
from searncli.data.gaps import with_gaps
from searncli.data.trees import TREE, is_tree_column

# The order in which columns are written, so that the likeliest answers come last.
_ORDER = ("lemma", "feats", "xpos", "upos", "head", "deprel", TREE, "chunk", "ner")
_UNIVERSAL_TAGS = {*"ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()}  # noqa: SIM905


def guessed_roles(corpus: Corpus, label: str = "") -> dict[str, str]:
    """Return the role that each column has, where its format only calls it a label or a tag.

    `label` is the role of its labels, where that is known.
    """
    columns = [
        role
        for role in corpus.layout or corpus.layers
        if role in corpus.layers and role != "form" and role[0] != "_"
    ]
    names = {role: role for role in columns}
    if "label" in columns and label:
        names["label"] = label
    unnamed = [role for role in columns if names[role] == "label" or role.startswith("tag")]
    for place, role in reversed(list(enumerate(unnamed))):
        before = corpus.column(unnamed[place - 1]) if place else Column.missing(corpus.tokens)
        likely = (
            ["deprel"]
            if holds_trees(before, corpus.offsets) or ("head" in columns and role == "label")
            else _likely_roles(corpus, role)
        )
        names[role] = next((each for each in likely if each not in names.values()), role)
    if corpus.layout:
        return names
    return dict(sorted(names.items(), key=lambda pair: _ORDER.index(pair[1]) if pair[1] in _ORDER else -1))


def _likely_roles(corpus: Corpus, role: str) -> Sequence[str]:
    """Return the roles that a column with these values may have, from the likeliest."""
    column = with_gaps(corpus, [role]).column(role)
    values = column.counts()
    if holds_trees(column, corpus.offsets):
        return ["head"]
    if is_tree_column(column) and all(
        value.startswith("(") for value in column.take(corpus.offsets[:-1]).counts()
    ):
        return [TREE]
    if (
        looks_like_chunks(column)
        or values.keys() == {"O"}
        or (values and all(map(BRACKET.fullmatch, values)))
    ):
        return ["chunk", "ner"] if {"B-NP", "I-NP"} & values.keys() else ["ner", "chunk"]
    return ["upos", "xpos"] if values.keys() <= _UNIVERSAL_TAGS else ["xpos", "upos"]
