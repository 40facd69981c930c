"""The layers that tell a treebank's own text: its multiword tokens, and where it has no space.

A token is what stands in the text, and a word is what the treebank annotates. French `du` is one token and
the two words `de` and `le`. A model learns from these tokens how to split prose.
"""

import numpy as np

from searncli.data.column import MISSING, Column
from searncli.data.corpus import Corpus
from searncli.runtime.arrays import Ints, offsets_of

# Columns with a value at each token's first word. No user's role can have these names.
TOKEN, GAP = "_token", "_gap"
DOCUMENT = "_document"  # the id of each sentence's document within its file, where the file marks documents
GAPS = ("none", "space", "end")  # what follows a token; `end` is a paragraph's
NO_SPACE = "SpaceAfter=No"
WORD_BREAK = "\x1f"  # between the words of a multiword token. It counts as white space, so prose has none


def document_numbers(corpus: Corpus) -> Ints:
    """Return [sentence]: the number of its document, from 0. A file that marks none is one document."""
    firsts = corpus.offsets[:-1].clip(max=corpus.tokens - 1)  # an empty sentence joins its neighbour
    files = corpus.files.ids[firsts].tolist()
    ids = corpus.sentences(DOCUMENT) if DOCUMENT in corpus.layers else firsts * 0
    return Column.of(map("{}:{}".format, files, ids)).ids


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
    if TOKEN not in corpus.layers:
        return np.arange(corpus.tokens + 1)
    return np.append(np.flatnonzero(corpus.column(TOKEN).ids != MISSING), corpus.tokens)
