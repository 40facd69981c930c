"""Decide, with no model, what the columns of labelled data hold, and which of them a format can take."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from searncli.data.chunk_labels import BRACKET
from searncli.data.chunks import (
    IN_PARTS,
    SPAN_ROLES,
    is_layered,
    layers_of,
    looks_like_chunks,
    read_all_spans,
    write_all_spans,
)
from searncli.data.corpus import MISSING, Column, Corpus
from searncli.data.dependencies import holds_trees
from searncli.data.documents import Document
from searncli.data.formats.blocks import Answers, Block
from searncli.data.formats.contract import Format
from searncli.data.formats.documents.block import DocumentBlock
from searncli.data.gaps import with_gaps
from searncli.data.trees import TREE, is_tree_column
from searncli.runtime.errors import SearnError
from searncli.text.documents import TextSplitting
from searncli.text.rules import RuleSplitter

# The order in which columns are written, so that the likeliest answers come last.
_ORDER = ("lemma", "feats", "xpos", "upos", "head", "deprel", TREE, "chunk", "ner")
_UNIVERSAL_TAGS = frozenset(
    [
        "ADJ",
        "ADP",
        "ADV",
        "AUX",
        "CCONJ",
        "DET",
        "INTJ",
        "NOUN",
        "NUM",
        "PART",
        "PRON",
        "PROPN",
        "PUNCT",
        "SCONJ",
        "SYM",
        "VERB",
        "X",
    ]
)


def document_blocks(documents: Sequence[Document]) -> Iterator[DocumentBlock]:
    """Yield documents split by rules, with any spans as their labels."""
    splitting = TextSplitting(RuleSplitter())
    if all(each.spans is None for each in documents):
        yield from splitting.blocks(documents)
        return
    for block in splitting.fitted_blocks(documents):
        labels = write_all_spans(block.own_spans(), block.corpus.offsets)
        yield replace(block, corpus=block.corpus.with_columns({"label": labels}))


@dataclass(frozen=True)
class Converter:
    """Turns the columns of each block into the answers that a format is to write."""

    names: Mapping[str, str]  # the role that each column of the input has in the output, in order
    written: Sequence[str]  # those roles that are wanted, and that the format has a place for
    format: Format
    scheme: str | None
    bare: bool

    @classmethod
    def of(
        cls, blocks: Sequence[Block], roles: Sequence[str], format: Format, scheme: str | None, bare: bool
    ) -> Converter:
        """Return the converter for all these blocks. `roles` are the task's, if the user named one."""
        corpus = Corpus.concatenate([block.corpus for block in blocks]) if blocks else Corpus.of(form=[])
        names = _names(
            corpus, roles, any(isinstance(block, DocumentBlock) and block.has_spans for block in blocks)
        )
        if corpus.tokens and roles and roles[0] not in names.values():
            raise SearnError(f"{corpus.files.values[0]}: no word has a value for {roles[0]}; check --task")
        if scheme and corpus.tokens and set(SPAN_ROLES).isdisjoint(names.values()):
            raise SearnError(
                f"{corpus.files.values[0]}: there are no chunk labels to respell; leave out --scheme"
            )
        present = list(names.values())
        wanted = [
            *(role for role in present if role not in roles),
            *(role for role in roles if role in present),
        ]
        return cls(names, format.holds(wanted) if corpus.tokens else [], format, scheme, bare)

    def answers(self, block: Block, first: int, lost: Counter[str]) -> Answers:
        """Return what to write for a block, and add to `lost` what is left out."""
        corpus = block.corpus.with_columns({new: block.corpus.column(old) for old, new in self.names.items()})
        lost.update(block.extras(self.format.name))
        is_kept = block.format == self.format.name and not isinstance(block, DocumentBlock)  # its lines are
        for role in self.names.values():
            if role not in self.written and not is_kept:
                lost[f"values of {role}"] += int(np.count_nonzero(corpus.column(role).ids != MISSING))
        if self.format.name in ("ptb", "text"):
            lost["spaces in words"] += sum(
                count for word, count in block.spellings.counts().items() if " " in word
            )
        columns = {
            role: self._spans(corpus, role, lost) if role in SPAN_ROLES else corpus.column(role)
            for role in self.written
        }
        return Answers(
            columns,
            first=first,
            bare=(self.scheme or ("bare" if self.bare else "")) == "bare",
            replacing=True,
        )

    def _spans(self, corpus: Corpus, role: str, lost: Counter[str]) -> Column:
        """Return a column of chunk labels in the scheme that was asked for, with the layers that fit."""
        labels = corpus.column(role)
        if not self.scheme and (self.format.nests or not is_layered(labels)):
            return labels
        corpus = with_gaps(corpus, [role])
        spans = read_all_spans(corpus, role, self.bare)
        if not self.format.nests:
            outer = layers_of(spans) == 0
            in_parts = np.array([IN_PARTS in name for name in spans.types], np.bool_)[spans.type]
            lost["discontinuous spans"] += int(in_parts.sum())
            lost["spans that overlap another"] += int((~outer & ~in_parts).sum())
            spans = spans.take(np.flatnonzero(outer))
        written = write_all_spans(spans, corpus.offsets, self.scheme or "iob2")
        merged = read_all_spans(corpus.with_columns({role: written}), role, self.scheme == "bare")
        lost["the borders between spans of one type"] += len(spans) - len(merged)
        return Column(written.values, np.where(corpus.column(role).ids == MISSING, MISSING, written.ids))


def _names(corpus: Corpus, roles: Sequence[str], has_spans: bool) -> dict[str, str]:
    """Return the role that each column has, where its format only calls it a label or a tag."""
    columns = [
        role
        for role in corpus.layout or corpus.columns
        if role in corpus.columns and role != "form" and role[0] != "_"
    ]
    names = {role: role for role in columns}
    if "label" in columns and (roles or has_spans):
        names["label"] = roles[-1] if roles else "ner"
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
