"""The optimal policy of translation is a search for the best completion of a prefix.

Its costs are exact whenever that search ends within `mt.oracle_budget`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from searncli.features.index import FeatureIndex
from searncli.metrics import bleu, nist
from searncli.metrics.ngrams import References
from searncli.runtime.arrays import Bools, Floats, Hashes, Ints, offsets_of
from searncli.search.oracle import Oracle
from searncli.search.state import LegalActions
from searncli.tasks.translation._completion import Completer
from searncli.tasks.translation.settings import TranslationSettings
from searncli.tasks.translation.state import Prefix

# Smoothing flatters short outputs; a reference one word longer offsets that (Nakov, Guzmán and Vogel 2012).
BLEU_SLACK = 1.0


@dataclass(frozen=True)
class Grams:
    """The n-grams of the references with their counts, as a trie for each sentence."""

    table: Hashes  # a `FeatureIndex` table from `node << 32 | word` to a node
    roots: Ints  # [sentence + 1]; a sentence's nodes follow its root
    limits: Ints  # [node]; how often it may match
    worths: Floats  # [node]; what a match gains
    totals: Floats  # [sentence, order]; what all matches would gain
    dearest: Floats  # [sentence, order]; the most that one gains
    length_offsets: Ints
    lengths: Ints  # the lengths of each sentence's references, from the shortest up

    @classmethod
    def of(cls, references: References, numbers: dict[str, int], order: int, weighted: bool) -> Grams:
        """Build the tries. If `weighted`, a match gains NIST's information weight, and otherwise 1."""
        sentences = len(references.lengths)
        keys, children, roots, worths = [], [], [], []
        limits: list[int] = []
        totals, dearest = np.zeros((2, sentences, order))
        for sentence in range(sentences):
            nodes: dict[tuple[str, ...], int] = {(): len(limits)}
            roots.append(len(limits))
            limits.append(0)
            worths.append(0.0)
            for gram, limit in references.counts(sentence, order).items():
                nodes[gram], worth = len(limits), references.information[gram] if weighted else 1.0
                keys.append(nodes[gram[:-1]] << 32 | numbers[gram[-1]])
                children.append(nodes[gram])
                limits.append(limit)
                worths.append(worth)
                totals[sentence, len(gram) - 1] += limit * worth
                dearest[sentence, len(gram) - 1] = max(dearest[sentence, len(gram) - 1], worth)
        lengths = [sorted(each) or [0] for each in references.lengths]
        return cls(
            FeatureIndex.of(np.array(keys, np.uint64), np.array(children, np.int64)).table,
            np.array([*roots, len(limits)]),
            np.array(limits),
            np.array(worths),
            totals,
            dearest,
            offsets_of(np.array(list(map(len, lengths)))),
            np.concatenate(lengths),
        )


class TranslationOracle(Oracle[Prefix]):
    """The oracle of translation, under sentence BLEU or NIST.

    The loss is minus a sentence's score, times the mean length of its references, since a long sentence
    counts for more in a corpus. With `shortcuts`, the search uses the report's heuristics and is not exact.
    """

    def __init__(
        self,
        start: Prefix,
        references: Sequence[Sequence[Sequence[str]]],
        settings: TranslationSettings,
        shortcuts: bool,
    ) -> None:
        self._start, self._budget, self._shortcuts = start, settings.oracle_budget, shortcuts
        self._nist, self._references = settings.loss == "nist", References(references)
        self._scorer, self._slack = (nist, 0.0) if self._nist else (bleu, BLEU_SLACK)
        self._weights = np.array([np.mean(lengths or [0]) for lengths in self._references.lengths])

    def statistics(self, state: Prefix) -> Floats:
        pairs = zip(state.sentence.tolist(), state.words(), strict=True)
        return np.array([self._scorer.statistics(self._references, *pair) for pair in pairs], np.float64)

    def score(self, totals: Floats) -> Floats:
        scores: Floats = self._scorer.corpus_score(totals)
        return scores

    def loss(self, state: Prefix) -> Floats:
        scores: Floats = self._scorer.sentence_score(self.statistics(state), self._slack)
        return -scores * self._weights[state.sentence]

    def costs(self, state: Prefix, actions: LegalActions) -> Floats:
        after = state.after(actions)
        return -self._best_completions(after)[0] * self._weights[after.sentence]

    def choices(self, state: Prefix, actions: LegalActions) -> Bools:
        """Mark the first move of each state's best completion.

        That takes one search for each state, whereas `costs` takes one for each move.
        """
        return np.equal(actions.moves, self._best_completions(state.take(actions.rows))[1][actions.owner])

    def _best_completions(self, state: Prefix) -> tuple[Floats, Ints]:
        """Return the score of each row's best completion, and that completion's first move."""
        return self._completer.complete(state.front, state.cells, state.phrases, state.entry, state.origin)

    @cached_property
    def _completer(self) -> Completer:
        vocabulary, source = self._start.vocabulary.tolist(), self._start.source
        numbers = defaultdict(count(len(vocabulary)).__next__, zip(vocabulary, count()))
        grams = Grams.of(self._references, numbers, self._scorer.ORDER, weighted=self._nist)
        copies = np.array([numbers[word] for word in source.values], np.int64)[source.ids]
        return Completer(
            self._start.moves, grams, copies, self._nist, self._slack, self._budget, self._shortcuts
        )
