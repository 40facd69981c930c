"""Convert the `head` column of a dependency tree to numbers and back."""

import re

import numpy as np

from searncli.data.column import MISSING, Column
from searncli.data.corpus import Corpus
from searncli.runtime.arrays import Ints, owners, run_sums
from searncli.runtime.errors import SearnError

ROOT = -1  # the head of a root
UNKNOWN = -2  # the head of a word that partly labelled data leaves open
_MALFORMED = -3
_NUMBER = re.compile(r"[0-9]{1,9}")


def is_head_column(column: Column) -> bool:
    """Return whether most values are numbers, as heads are even with a slip. `_` does not count."""
    counts = column.counts()
    numbers = sum(count for value, count in counts.items() if _NUMBER.fullmatch(value))
    return 2 * numbers > len(column.ids) - counts.get("_", 0)


def holds_trees(column: Column, offsets: Ints) -> bool:
    """Return whether the values could be a parser's heads: each names a word, and each sentence has a 0."""
    numbers = column.encode({value: int(value) for value in column.values if _NUMBER.fullmatch(value)})
    lengths = np.diff(offsets)
    within = (numbers != MISSING) & (numbers <= lengths[owners(offsets)])
    return bool(within.all() and run_sums(numbers == 0, offsets)[lengths > 0].all())


def read_heads(corpus: Corpus, partial: bool = False) -> Ints:
    """Return [token]: its head's position in the sentence, from 0, or ROOT.

    A sentence may have several roots. A head out of range and a cycle raise SearnError. So does a word with
    no head, except with `partial`, which gives it UNKNOWN.
    """
    if not partial:
        corpus.require("head")
    column = corpus.column("head")
    sentence = owners(corpus.offsets)
    numbers = [int(value) - 1 if _NUMBER.fullmatch(value) else _MALFORMED for value in column.values]
    heads: Ints = np.array([*numbers, UNKNOWN], np.int64)[column.ids]
    invalid = (heads == _MALFORMED) | (heads >= corpus.lengths[sentence])
    if invalid.any():
        token = int(invalid.argmax())
        raise SearnError(
            f"{corpus.where(token)}: the head is {column.values[column.ids[token]]!r}; "
            f"give 0 for a root, or a word's number from 1 to {corpus.lengths[sentence[token]]}"
        )
    _refuse_cycles(corpus, heads, corpus.offsets[sentence])
    return heads


def _refuse_cycles(corpus: Corpus, heads: Ints, starts: Ints) -> None:
    """Raise SearnError at the first word on a cycle. `starts` is [token]: where its sentence starts."""
    # This is pointer jumping: each round doubles the steps taken. Roots lead to `top`, which leads to itself.
    top = corpus.tokens
    ancestors = np.append(np.where(heads < 0, top, starts + heads), top)
    for _ in range(int(corpus.lengths.max(initial=0)).bit_length()):
        ancestors = ancestors[ancestors]
    on_cycles = ancestors[ancestors != top]
    if len(on_cycles):
        where = corpus.where(on_cycles.min())
        raise SearnError(f"{where}: the heads from this word lead back to it; break the cycle")


def write_heads(heads: Ints) -> Column:
    """Return the column for heads as `read_heads` gives them: words count from 1, and a root has 0."""
    return Column([str(number) for number in range(heads.max(initial=ROOT) + 2)], heads + 1)
