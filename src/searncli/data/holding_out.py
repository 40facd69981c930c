"""Set labelled sentences aside to score a model on, so that it has seen nothing of them in training."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from searncli.data.column import Column
from searncli.data.copies import first_copies
from searncli.data.corpus import Corpus
from searncli.runtime.arrays import Ints, offsets_of
from searncli.runtime.random import seeds_of, uniform

_SHARE, _MOST_SENTENCES = 0.2, 500  # how much is held out
_LARGEST_DOCUMENT = 0.4  # A document with a larger share of the sentences would leave too little to train on.
_LEAST_KEPT = 0.4  # the share of the sentences that must remain to train on, once copies are taken out
_FEWEST_SENTENCES = 10  # Fewer distinct sentences cannot be divided.
_BLOCKS = 4  # Unless whole documents are held out, this many runs of neighbouring sentences are.


@dataclass(frozen=True)
class Split:
    """A division of labelled data. A sentence may be on neither side."""

    kept: Ints  # the sentences to train on
    held: Ints  # those to score on; none if there is too little data
    divides_documents: bool = False


def distinct_documents(documents: Ints, copies: Ints) -> Ints:
    """Return [sentence]: the number of its document, where those with the same text count as one.

    `documents` numbers each sentence's own, and `copies` is what `first_copies` gives.
    """
    order = np.argsort(documents, kind="stable")
    _, starts, which = np.unique(documents[order], return_index=True, return_inverse=True)
    texts = Column.of(each.tobytes().hex() for each in np.split(copies[order], starts[1:]))
    return texts.ids[which][np.argsort(order)]


def without_copies(sentences: Ints, held: Ints, copies: Ints) -> Ints:
    """Return those of the sentences that are neither held out nor a copy of one that is."""
    return sentences[~np.isin(copies[sentences], copies[held])]


def hold_out(corpus: Corpus, documents: Ints, seed: int) -> Split:
    """Hold out whole documents if there are enough, and else a few blocks of sentences with their copies."""
    copies, everything = first_copies(corpus), np.arange(len(corpus))
    distinct = np.unique(copies, return_inverse=True)[1]
    if (count := int(distinct.max(initial=0)) + 1) < _FEWEST_SENTENCES:
        return Split(everything, everything[:0])
    wanted = min(_SHARE * len(corpus), _MOST_SENTENCES)
    documents = distinct_documents(documents, copies)
    blocks = distinct // ceil(count * wanted / len(corpus) / _BLOCKS)
    for units in documents, blocks:
        held = _drawn(units, wanted, seed)
        kept = without_copies(everything, held, copies)
        if 2 * len(held) >= wanted and len(kept) >= _LEAST_KEPT * len(corpus):
            return Split(kept, held[: 2 * _MOST_SENTENCES], units is blocks and bool(documents.any()))
    return Split(everything, everything[:0])


def _drawn(units: Ints, wanted: float, seed: int) -> Ints:
    """Return the sentences of random units, until there are enough or no small unit is left."""
    sizes = np.bincount(units)
    order = np.argsort(uniform(seeds_of(seed, np.arange(len(sizes))), "split"), kind="stable")
    order = order[sizes[order] <= _LARGEST_DOCUMENT * len(units)]
    return np.flatnonzero(np.isin(units, order[offsets_of(sizes[order])[:-1] < wanted]))
