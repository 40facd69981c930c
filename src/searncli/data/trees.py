"""Convert constituency trees between a column and labelled spans.

The column is that of the CoNLL-2005 shared task: `(S(NP*` opens two phrases at a word, and `*))` closes two.
"""

import re
from collections.abc import Sequence

import numpy as np

from searncli.data.column import Column
from searncli.data.corpus import Corpus
from searncli.data.spans import Spans
from searncli.runtime.arrays import Ints, offsets_of, owners, ranges, select_runs
from searncli.runtime.errors import SearnError

TREE = "tree"  # the column's role
# As the outermost bracket, these stand for the sentence and not for a phrase. S1 is BLLIP's, VROOT TIGER's.
WRAPPERS = ("", "ROOT", "TOP", "S1", "VROOT", "Root", "Top", "root", "top")
_TAG_ROLES = ("xpos", "tag", "upos")

_CELL = re.compile(r"((?:\([^() \t]+)*)\*(\)*)")
_ANNOTATION = re.compile(r"(?<=.)(?:[-=]|##).*")


def category(label: str) -> str:
    """Return the label without function tags and indices: `NP` for `NP-SBJ=2`. `-NONE-` stays whole."""
    return label if label.startswith("-") else _ANNOTATION.sub("", label)


def tag_role(*role_sets: Sequence[str]) -> str | None:
    """Return the role of the tags to write over a tree's words, from the first set that has one."""
    return next((role for roles in role_sets for role in _TAG_ROLES if role in roles), None)


def is_tree_column(column: Column) -> bool:
    """Return whether every value is a part of a tree, such as `(NP*` or `*)`."""
    values = column.counts()
    return bool(values) and all(map(_CELL.fullmatch, values))


def read_brackets(corpus: Corpus) -> Spans:
    """Return the phrases of the column `tree`, without wrappers such as `ROOT` and function tags.

    A value that is no part of a tree raises SearnError, and so do unbalanced brackets.
    """
    column = corpus.column(TREE).filled()
    cells = [_CELL.fullmatch(value) for value in column.values]
    malformed = np.array([cell is None for cell in cells], np.bool_)[column.ids]
    if malformed.any():
        token = int(malformed.argmax())
        raise SearnError(
            f"{corpus.where(token)}: {column.values[column.ids[token]][:60]!r} is not a part of a tree; give "
            "Penn Treebank brackets, or a last column with values such as (S(NP* and * and *))"
        )
    opened = [cell[1].split("(")[1:] if cell else [] for cell in cells]
    closes = np.array([len(cell[2]) if cell else 0 for cell in cells], np.int64)[column.ids]
    offsets, places = select_runs(offsets_of(np.array(list(map(len, opened)), np.int64)), column.ids)
    labels = Column.of([category(label) for each in opened for label in each]).take(places)

    opens = np.diff(offsets)
    depth = offsets_of(opens - closes)  # [token + 1]; the brackets that are open before it
    _check_balanced(corpus, depth)
    # Spans of one depth do not overlap, so the nth to open at a depth is the nth to close there.
    opening_depth = ranges(depth[:-1], opens)
    closing_depth = ranges(depth[1:], closes)
    end = np.empty_like(opening_depth)
    closing_tokens = owners(offsets_of(closes))[np.argsort(closing_depth, kind="stable")]
    end[np.argsort(opening_depth, kind="stable")] = closing_tokens + 1
    start = owners(offsets)
    wrapper = np.array([label in WRAPPERS for label in labels.values], np.bool_)[labels.ids]
    wrapper &= (opening_depth == 0) & np.isin(start, corpus.offsets) & np.isin(end, corpus.offsets)
    return Spans(labels.values, start, end, labels.ids).take(np.flatnonzero(~wrapper))


def write_brackets(brackets: Spans, tokens: int) -> Column:
    """Return the column `tree` for these phrases, in a corpus of so many tokens."""
    opened = [""] * tokens
    for start, label in zip(brackets.start.tolist(), brackets.type.tolist(), strict=True):
        opened[start] += "(" + brackets.types[label]
    closes = np.bincount(brackets.end - 1, minlength=tokens).tolist()
    return Column.of([f"{labels}*{')' * count}" for labels, count in zip(opened, closes, strict=True)])


def _check_balanced(corpus: Corpus, depth: Ints) -> None:
    """Raise SearnError at the first tree that closes too many brackets, or leaves one open."""
    wrong = depth < 0
    wrong[corpus.offsets] = depth[corpus.offsets] != 0
    if wrong.any():
        after = int(wrong.argmax())
        first = corpus.offsets[owners(corpus.offsets)[after - 1]]
        raise SearnError(
            f"{corpus.where(first)}: the brackets of the tree that begins here are unbalanced; "
            f"look for {'a missing' if depth[after] > 0 else 'an extra'} )"
        )
