"""Recover a treebank's own text from CoNLL-U: its multiword tokens, and where it has no space.

A token is what stands in the text, and a word is what the treebank annotates. French `du` is one token and
the two words `de` and `le`. A model learns from these tokens how to split prose.
"""

import re

import numpy as np

from searncli.data.corpus import MISSING, Column, Corpus
from searncli.data.streams.lines import Lines
from searncli.runtime.arrays import Bools, Ints, offsets_of
from searncli.runtime.errors import log

# Columns with a value at each token's first word. No user's role can have these names.
TOKEN, GAP = "_token", "_gap"
DOCUMENT = "_document"  # the id of each word's document within its file, where the file marks documents
GAPS = ("none", "space", "end")  # what follows a token; `end` is a paragraph's
NO_SPACE = "SpaceAfter=No"
WORD_BREAK = "\x1f"  # between the words of a multiword token. It counts as white space, so prose has none

_TEXT = re.compile(r"# *text *= *")


def document_numbers(corpus: Corpus) -> Ints:
    """Return [sentence]: the number of its document, from 0. A file that marks none is one document."""
    firsts = corpus.offsets[:-1].clip(max=corpus.tokens - 1)  # an empty sentence joins its neighbour
    files, ids = corpus.files.ids[firsts].tolist(), corpus.column(DOCUMENT).ids[firsts].tolist()
    return Column.of(map("{}:{}".format, files, ids)).ids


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


def running_text(corpus: Corpus) -> tuple[str, Ints, Ints]:
    """Return the sentences as one paragraph, and the offsets at which each token starts and ends in it."""
    firsts = token_offsets(corpus)[:-1]
    tokens = corpus.column(TOKEN).take(firsts).map(lambda token: " ".join(token.split()) or "_").strings()
    spaced = corpus.column(GAP).take(firsts).encode({GAPS[0]: 0}) != 0
    text = "".join(map(str.__add__, tokens, np.where(spaced, " ", "").tolist())).rstrip() + "\n"
    lengths = np.array(list(map(len, tokens)), np.int64)
    starts = offsets_of(lengths + spaced)[:-1]
    return text, starts, starts + lengths


def token_offsets(corpus: Corpus) -> Ints:
    """Return [token + 1]: each token's first word. Without the column TOKEN, each word is a token."""
    if TOKEN not in corpus.columns:
        return np.arange(corpus.tokens + 1)
    return np.append(np.flatnonzero(corpus.columns[TOKEN].ids != MISSING), corpus.tokens)
