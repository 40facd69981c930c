"""Lines to columns: the steps that the formats share."""

from collections.abc import Mapping
from functools import partial
from itertools import repeat
from unicodedata import normalize

import numpy as np

from searncli.data.corpus import Column, Corpus
from searncli.data.formats._cells import number_cells
from searncli.data.formats.lines import Lines
from searncli.data.formats.ptb_escapes import unescaped
from searncli.runtime.arrays import Ints


def count_fields(texts: list[str], separator: str) -> Ints:
    return np.fromiter(map(str.count, texts, repeat(separator)), np.int64, len(texts)) + 1


def split_fields(texts: list[str], separator: str, width: int) -> list[Column]:
    """The columns of rows that all have this many fields. With a width of 1, all their fields."""
    return list(map(Column, *number_cells("\n".join([*texts, ""]), separator, width)))


def normalized(column: Column) -> Column:
    """The column in NFC, so that an accent is the same however it was typed."""
    return column if "".join(column.values).isascii() else column.map(partial(normalize, "NFC"))


def with_plain_brackets(forms: Column) -> Column:
    """With `(` for `-LRB-` and so on, so that a bracket is one word whatever the format."""
    return forms.map(unescaped) if "B-" in "".join(forms.values) else forms


def located(
    block: Lines, rows: Ints, offsets: Ints, columns: Mapping[str, Column], layout: tuple[str, ...] = ()
) -> Corpus:
    """A corpus whose tokens were read at these indices of the block."""
    columns = {**columns, "form": with_plain_brackets(columns["form"])}
    return Corpus(offsets, columns, Column([block.name], np.zeros_like(rows)), rows + block.first, layout)


def sentence_offsets(rows: Ints, breaks: Ints) -> Ints:
    """The offsets of sentences with tokens at these line indices, given those of the lines between them."""
    cuts = np.concatenate([[0], np.searchsorted(rows, breaks), [len(rows)]])
    return cuts[np.diff(cuts, prepend=-1) > 0]
