"""Deal sentences to folds. Each use of folds wants another balance of evenness and of unseen text."""

from dataclasses import dataclass
from math import ceil
from unicodedata import normalize

import numpy as np

from searncli.data.copies import first_copies
from searncli.data.corpus import Corpus
from searncli.data.holding_out import distinct_documents, without_copies
from searncli.runtime.arrays import Floats, Ints, offsets_of
from searncli.runtime.errors import SearnError, log
from searncli.runtime.random import seeds_of, uniform

_RUNS_PER_FOLD = 10
_LONGEST_RUN = 100  # sentences


def folds_of(sentences: int, folds: int) -> Ints:
    """Return [sentence]: its fold.

    Runs of neighbouring sentences stay together, so that a fold's documents are new to the other folds.
    """
    run = min(_LONGEST_RUN, max(1, sentences // (10 * folds)))
    return np.arange(sentences) // run % folds


def blocks_of(sentences: int, folds: int) -> Ints:
    """Return [sentence]: its fold, where each fold is one run, so that few documents are divided."""
    return np.arange(sentences) * folds // max(sentences, 1)


@dataclass(frozen=True)
class Division:
    """A division of a corpus's sentences into folds."""

    count: int
    fold_of: Ints  # [sentence]
    order: Ints  # the sentences, with their runs shuffled; a share of the data is a start of this
    copies: Ints  # [sentence]; the first with the same text

    @classmethod
    def of(cls, corpus: Corpus, documents: Ints, count: int, seed: int) -> "Division":
        """Deal shuffled runs of text to the folds. `documents` numbers each sentence's document, from 0.

        A run is made of whole documents if there are enough. It is long in any case, since neighbouring
        sentences share names and topics, and a model that had seen some would score too well on the others.
        """
        copies = first_copies(corpus)
        _check_size(corpus, copies, count)
        documents = distinct_documents(documents, copies)
        known = len(np.unique(documents[corpus.lengths > 0]))
        if 1 < known < count:
            log.warning(
                "%s: there are only %d documents or files, so the folds divide them; "
                "give --folds %d to keep them whole",
                corpus.name,
                known,
                known,
            )
        units = documents if known >= count else copies
        run_of = _runs(np.bincount(units, corpus.lengths).astype(np.int64), count)[units]
        sizes = np.bincount(run_of, corpus.lengths)
        draws = uniform(seeds_of(seed, np.arange(len(sizes))), "folds")
        folds, loads = np.zeros(len(sizes), np.int64), np.zeros(count)
        for run in np.argsort(draws).tolist():
            folds[run] = loads.argmin()
            loads[folds[run]] += sizes[run]
        return cls(count, folds[run_of], np.argsort(draws[run_of], kind="stable"), copies)

    @classmethod
    def interleaved(cls, corpus: Corpus, count: int) -> "Division":
        """Deal the sentences out in turn, so that each is judged by a model that knows its neighbours.

        This is for finding mistakes, and not for scores. There a copy with another label is evidence.
        """
        sentences = np.arange(len(corpus))
        _check_size(corpus, sentences, count)
        return cls(count, np.cumsum(corpus.lengths > 0) % count, sentences, copies=sentences)

    def training_sentences(self, fold: int, share: float) -> Ints:
        """Return this share of the sentences that are new to a fold. A share has all of a smaller one's."""
        others = without_copies(self.order, np.flatnonzero(self.fold_of == fold), self.copies)
        return np.sort(others[: ceil(share * len(others))])

    def folds_of_resplit(self, corpus: Corpus, resplit: Corpus) -> Ints:
        """Return the fold of each sentence of `resplit`, which is the text of `corpus` in other tokens."""
        if np.array_equal(corpus.offsets, resplit.offsets):
            return self.fold_of
        ends, bounds = _letters_before(corpus)[1:-1], _letters_before(resplit)
        return self.fold_of[np.searchsorted(ends, (bounds[:-1] + bounds[1:]) / 2)]


def _check_size(corpus: Corpus, copies: Ints, folds: int) -> None:
    if (filled := len(np.unique(copies[corpus.lengths > 0]))) < folds:
        raise SearnError(
            f"{corpus.name}: {filled} distinct sentence(s) cannot fill {folds} folds; "
            "give more data, or fewer --folds"
        )


def _runs(sizes: Ints, folds: int) -> Ints:
    """Return [unit]: its run, given each document's or sentence's size. Every fold can have a run."""
    runs: Ints = offsets_of(sizes)[:-1] * (_RUNS_PER_FOLD * folds) // sizes.sum()
    return runs if len(np.unique(runs[sizes > 0])) >= folds else np.arange(len(sizes))


def _letters_before(corpus: Corpus) -> Floats:
    """Return [sentence + 1]: how many characters other than blanks come before it."""
    forms = corpus.column("form")
    sizes = np.array([len("".join(normalize("NFD", form).split())) for form in forms.values], np.int64)
    return offsets_of(sizes[forms.ids])[corpus.offsets].astype(np.float64)
