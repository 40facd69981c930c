"""Read from CoNLL-U how its text was written: its multiword tokens, and where it has no space."""

import re

import numpy as np

from searncli.data import Column
from searncli.data.tokens import GAP, GAPS, NO_SPACE, TOKEN
from searncli.io.streams.lines import Lines
from searncli.runtime.arrays import Bools, Ints
from searncli.runtime.errors import log

_TEXT = re.compile(r"# *text *= *")


def token_columns(
    block: Lines, others: Ints, rows: Ints, offsets: Ints, forms: Column, misc: Column
) -> dict[str, Column]:
    """Return the columns TOKEN and GAP for a block of CoNLL-U.

    `rows` are the indices of the words' lines in the block, and `others` those of ranges and empty nodes.
    `offsets`, `forms` and `misc` describe the words.
    """
    tokens: list[str | None] = list(forms.strings())
    joined = misc.encode({field: 1 for field in misc.values if NO_SPACE in field.split("|")}) == 1
    # [other line]; the word below it, and that word's sentence
    words = np.searchsorted(rows, others)
    sentences = np.minimum(np.searchsorted(offsets, words, "right"), len(offsets) - 1) - 1
    for row, word, sentence in zip(others.tolist(), words.tolist(), sentences.tolist(), strict=True):
        number, form, *_ = cells = block.texts[row].split("\t")
        if "-" not in number:
            continue
        first, last = (int(each[:10]) for each in number.split("-"))
        fits = word - offsets[sentence] + 1 == first < last <= offsets[sentence + 1] - offsets[sentence]
        if fits and form and tokens[word] is not None:
            tokens[word : word + last - first + 1] = [form, *[None] * (last - first)]
            joined[word] = NO_SPACE in cells[:10][-1].split("|")
        else:
            log.warning(
                "%s: the range %s is not of the words below it, and is ignored", block.where(row), number
            )
    if not joined.any():
        _join_as_in_comments(block, rows, offsets, tokens, joined)
    return {TOKEN: Column.of(tokens), GAP: Column(GAPS, np.where(joined, 0, 1))}


def _join_as_in_comments(
    block: Lines, rows: Ints, offsets: Ints, tokens: list[str | None], joined: Bools
) -> None:
    """Set `joined` where a `# text` comment has no space after a token, for a file with no SpaceAfter."""
    starts = rows[offsets[:-1]]
    for row, line in enumerate(block.texts):
        comment = _TEXT.match(line)
        if not comment:
            continue
        sentence = np.searchsorted(starts, row)
        if sentence == len(starts):
            continue
        rest = line[comment.end() :]
        for word in range(offsets[sentence], offsets[sentence + 1]):
            token = tokens[word]
            if token is None:  # a later word of a multiword token
                continue
            if not rest.startswith(token):
                break
            rest = rest[len(token) :]
            joined[word] = bool(rest[:1].strip())
            rest = rest.lstrip()
