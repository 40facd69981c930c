"""Penn Treebank brackets, with each tree on one line or on many."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice

import numpy as np

from searncli.data import Answers, Column
from searncli.data.confidences import without_line_confidences
from searncli.data.trees import TREE, tag_role
from searncli.io.formats.blocks import Block
from searncli.io.formats.contract import Format, Request
from searncli.io.formats.fields import build_corpus, normalized
from searncli.io.formats.tree_reader import Leaf, TreeReader, without_markup
from searncli.io.formats.writing import write_trees
from searncli.io.streams.inputs import Input
from searncli.io.streams.lines import Lines
from searncli.io.streams.size_limits import SizeGuard
from searncli.runtime.arrays import offsets_of
from searncli.runtime.errors import SearnError

_SAMPLE_LINES = 100
_BLOCK_TOKENS = 100_000
_NAME = r"[^()\s]++"
# The brackets down to the first word. Tokenised text has spaces inside its brackets, and most trees do not.
_FIRST_WORD = re.compile(rf"(\s*+\(\s*+({_NAME})?)+\s*+\((?P<gap>\s*+)(?P<tag>{_NAME})\s+{_NAME}\s*\)")
_WRAPPED = re.compile(r"\s*\((ROOT|TOP)\s*(\(|$)")
# An opening that no column file has, such as `(S (NP` or `(DT The)`.
_UNLIKE_COLUMNS = re.compile(rf"\s*\((({_NAME})?\s*\({_NAME}|{_NAME} {_NAME}\))")


@dataclass(frozen=True)
class TreeBlock(Block):
    """A block of bracketed trees."""

    format = "ptb"


def _recognizes(sample: Lines, request: Request) -> bool:
    """Return whether the lines are trees. A `(` is not enough, since text and columns may begin with one."""
    lines = list(islice(dropwhile(lambda line: not line, map(without_markup, sample.texts)), _SAMPLE_LINES))
    opening = " ".join(lines)
    first = _FIRST_WORD.match(opening)
    if not first and _are_trees_under_a_title(lines):
        return True
    if request.expected is None:
        return bool(first or _UNLIKE_COLUMNS.match(opening))
    # What is plainly meant as a tree must get its error if it is broken, and not be parsed as words.
    if _WRAPPED.match(opening) or (first and first["tag"] in request.expected.known):
        return True
    return first is not None and not first["gap"] and _starts_well_formed(sample)


def _are_trees_under_a_title(lines: list[str]) -> bool:
    """Return whether most of the lines are trees, though the first is not.

    Such a file is read as trees, so that its title is refused as text outside a tree.
    """
    filled = [line.lstrip(" \t") for line in lines if line]
    bracketed = [line for line in filled if line.startswith("(")]
    first = _FIRST_WORD.match(" ".join(bracketed))
    return 2 * len(bracketed) > len(filled) and first is not None and not first["gap"]


def _starts_well_formed(sample: Lines) -> bool:
    """Return whether the lines begin with a complete tree that has no fault."""
    reader = TreeReader(sample.name)
    try:
        return any(list(reader.feed(text, line)) for line, text in enumerate(sample.texts))
    except SearnError:
        return False


def _read(source: Input, request: Request) -> Iterator[Block]:
    """Yield the trees in blocks, each as soon as it is full or the input pauses."""
    reader = None
    tokens = 0
    trees: list[list[Leaf]] = []
    guard = SizeGuard("close its brackets")
    for batch in source.lines():
        reader = reader or TreeReader(batch.name)
        if where := reader.unfinished:
            guard.add(batch.texts, where)
        texts = without_line_confidences(batch.texts) if request.predicted else batch.texts
        for line, text in enumerate(texts, batch.first):
            for tree in reader.feed(text, line):
                guard.clear()
                # A tree with no words keeps its line in the output, but there is nothing in it to learn.
                if tree or request.expected is not None:
                    trees.append(tree)
                    tokens += len(tree) or 1
        if trees and (batch.paused or tokens >= _BLOCK_TOKENS):
            yield _block(batch, trees)
            trees = []
            tokens = 0
    if reader is not None:
        reader.finish()
        yield _block(batch, trees)


def tree_columns(leaves: Sequence[Leaf]) -> dict[str, list[str]]:
    """Return the words, the tags and the column `tree` of these leaves."""
    return {
        "form": [leaf.word for leaf in leaves],
        "xpos": [leaf.tag for leaf in leaves],
        TREE: [f"{leaf.opens}*{')' * leaf.closes}" for leaf in leaves],
    }


def _block(batch: Lines, trees: list[list[Leaf]]) -> TreeBlock:
    leaves = [leaf for tree in trees for leaf in tree]
    columns = {role: Column.of(values) for role, values in tree_columns(leaves).items()}
    rows = np.array([leaf.line for leaf in leaves], np.int64) - batch.first
    offsets = offsets_of(np.array(list(map(len, trees)), np.int64))
    corpus = build_corpus(
        batch, rows, offsets, {role: normalized(column) for role, column in columns.items()}
    )
    return TreeBlock(corpus, columns["form"])


def trees_of(block: Block, answers: Answers) -> str:
    """Return the trees in brackets, over the predicted tags or else the input's."""
    columns = answers.all_columns
    role = tag_role(list(columns), list(block.corpus.layers)) or "xpos"
    corpus = block.corpus.with_layers(columns)
    return write_trees(block.spellings, corpus.offsets, corpus.column(role), corpus.column(TREE))


def _holds(roles: Sequence[str]) -> list[str]:
    if TREE not in roles:
        raise SearnError("the input has no trees to write in brackets; choose another --output-format")
    return [role for role in roles if role in (TREE, tag_role(roles))]


PTB = Format("ptb", _recognizes, _read, trees_of, "line", holds=_holds, holds_spaces=False)
