"""The `head` column as numbers."""

import re

import numpy as np

from searncli.data.corpus import MISSING, Column, Corpus
from searncli.runtime.arrays import Ints, owners, run_sums
from searncli.runtime.errors import SearnError

ROOT, UNKNOWN = -1, -2
_NUMBER = re.compile(r"[0-9]{1,9}")


def is_head_column(column: Column) -> bool:
    """Whether it is mostly numbers, as a column of heads is even with a slip in it. Gaps do not count."""
    counts = column.counts()
    numbers = sum(count for value, count in counts.items() if _NUMBER.fullmatch(value))
    return 2 * numbers > len(column.ids) - counts.get("_", 0)


def holds_trees(column: Column, offsets: Ints) -> bool:
    """Whether these numbers could be a parser's heads: each names a word, and each sentence has a 0."""
    numbers = column.encode({value: int(value) for value in column.values if _NUMBER.fullmatch(value)})
    lengths = np.diff(offsets)
    within = (numbers != MISSING) & (numbers <= lengths[owners(offsets)])
    return bool(within.all() and run_sums(numbers == 0, offsets)[lengths > 0].all())


def read_heads(corpus: Corpus, partial: bool = False) -> Ints:
    """[token]; its head's position in the sentence, from 0, or ROOT. Several roots are allowed.

    With `partial`, a word with no head has UNKNOWN.
    """
    if not partial:
        corpus.require("head")
    column, sentence = corpus.column("head"), owners(corpus.offsets)
    numbers = [int(value) - 1 if _NUMBER.fullmatch(value) else UNKNOWN - 1 for value in column.values]
    heads: Ints = np.array([*numbers, UNKNOWN], np.int64)[column.ids]
    for token in np.flatnonzero((heads < UNKNOWN) | (heads >= corpus.lengths[sentence]))[:1]:
        raise SearnError(
            f"{corpus.where(token)}: the head is {column.values[column.ids[token]]!r}; "
            f"give 0 for a root, or a word's number from 1 to {corpus.lengths[sentence[token]]}"
        )
    # Each round doubles the steps taken. A root leads to the token after the last, which leads to itself.
    above = np.append(np.where(heads < 0, corpus.tokens, corpus.offsets[sentence] + heads), corpus.tokens)
    for _ in range(int(corpus.lengths.max(initial=0)).bit_length()):
        above = above[above]
    for token in np.sort(above[above != corpus.tokens])[:1]:
        raise SearnError(f"{corpus.where(token)}: the heads from this word lead back to it; break the cycle")
    return heads


def write_heads(heads: Ints) -> Column:
    return Column([str(number) for number in range(heads.max(initial=ROOT) + 2)], heads + 1)
