"""An n-gram model as a back-off automaton, and its estimation by Kneser-Ney.

A node is an n-gram; node 0 is the empty one. A state is the node of as much history as can still matter,
so hypotheses in the same state score every continuation alike.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from searncli.features.index import FeatureIndex
from searncli.runtime.arrays import Floats, Hashes, Ids, Ints, Reals, is_within, offsets_of, ranges
from searncli.tasks.translation.tables import _ngrams
from searncli.tasks.translation.tables.discounts import interpolate
from searncli.tasks.translation.tables.text import END, START, UNKNOWN, Text

NEVER = -99 * math.log(10)  # the log that stands for a probability of 0, as in ARPA files


@dataclass(frozen=True)
class LanguageModel:
    """A back-off n-gram model, in arrays that the kernels can read."""

    table: Hashes  # [bucket, 2]; a `FeatureIndex` from `context node << 32 | word` to the n-gram's node
    log_probability: Reals  # [node]; the natural log for its last word, given the others
    backoff: Reals  # [node]; the log weight of leaving it, as a context, for a shorter one
    shorter: Ids  # [node]; its longest proper suffix, which is an earlier node
    following: Ids  # [node]; the state after it: its longest suffix with an extension or a back-off weight

    @classmethod
    def of(cls, contexts: Ints, words: Ints, log_probability: Floats, backoff: Floats) -> LanguageModel:
        """Build a model from arrays with a value for each node, with shorter n-grams first.

        Every word needs a unigram, and so does UNKNOWN. An n-gram whose probability is NaN gets the one that
        backing off would give.
        """
        keys = (contexts << 32 | words).astype(np.uint64)
        table = FeatureIndex.of(keys[1:], np.arange(1, len(keys))).table
        shorter, following = np.zeros(len(keys), np.int32), np.zeros(len(keys), np.int32)
        model = cls(table, log_probability.astype(np.float32), backoff.astype(np.float32), shorter, following)
        _ngrams.connect(model, contexts, words)
        return model

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> LanguageModel:
        """Restore a saved model. Raise ValueError if an index is out of range or a back-off never ends."""
        if any(field.name not in arrays for field in fields(cls)):
            raise ValueError("a language model lacks an array")
        model = cls(*(np.ascontiguousarray(arrays[field.name]) for field in fields(cls)))
        nodes = np.arange(len(model.shorter))
        weights, indices = (model.log_probability, model.backoff), (model.shorter, model.following)
        for group, dtype in (weights, np.float32), (indices, np.int32):
            if any(array.dtype != dtype or array.shape != nodes.shape for array in group):
                raise ValueError("a language model's arrays have the wrong shape")
        if not all(map(is_within, weights)):
            raise ValueError("a language model has a weight that is not finite, or too large")
        if any(((array < 0) | (array >= len(nodes))).any() for array in indices):
            raise ValueError("a language model refers to an n-gram that it lacks")
        if (model.shorter >= nodes)[1:].any():
            raise ValueError("a language model's back-off links form a cycle")
        FeatureIndex(model.table).check(len(nodes))
        if not len(nodes) or _ngrams.unigram(model, UNKNOWN) < 0:
            raise ValueError("a language model has no score for unknown words")
        return model

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def start(self) -> int:
        """Return the state at the start of a sentence."""
        node = _ngrams.unigram(self, START)
        return int(self.following[node]) if node >= 0 else 0

    def knows(self, word: int) -> bool:
        """Return whether the word has a unigram. One that has none is scored as UNKNOWN."""
        return _ngrams.unigram(self, word) >= 0

    def score_phrases(self, text: Text) -> Floats:
        """Return each line's log-probability, with no context before it and no END after it."""
        return _ngrams.score(self, text.offsets, text.words)


@dataclass(frozen=True)
class _Level:
    """The distinct n-grams of one length. `contexts` and `suffixes` number those that are a word shorter."""

    contexts: Ints  # [n-gram]; all but its last word
    suffixes: Ints  # [n-gram]; all but its first word
    words: Ints  # [n-gram]; its last word
    counts: Ints  # [n-gram]


def estimate(text: Text, order: int) -> LanguageModel:
    """Estimate a model by interpolated modified Kneser-Ney (Chen and Goodman 1998).

    The unigrams are interpolated with a uniform distribution.
    """
    unigrams, *levels = _count_ngrams(_with_edges(text), order)
    counts = np.where(unigrams.words == START, 0, unigrams.counts)  # START is given, never predicted
    uniform = np.full(len(counts), 1 / (len(counts) - 1))
    probabilities = [np.ones(1), interpolate(counts, unigrams.contexts, uniform)[0]]
    backoffs = [np.ones(1), np.ones(len(counts))]
    contexts, words = [np.zeros(1 + len(counts), np.int64)], [np.zeros(1, np.int64), unigrams.words]
    first = 1  # the first node of the level below
    for level in levels:
        probability, left = interpolate(level.counts, level.contexts, probabilities[-1][level.suffixes])
        backoffs[-1][level.contexts] = left
        contexts.append(first + level.contexts)
        first += len(probabilities[-1])
        words.append(level.words)
        probabilities.append(probability)
        backoffs.append(np.ones(len(probability)))
    log_probability = np.log(np.concatenate(probabilities))
    log_probability[1 + START] = NEVER
    return LanguageModel.of(
        np.concatenate(contexts), np.concatenate(words), log_probability, np.log(np.concatenate(backoffs))
    )


def _with_edges(text: Text) -> Text:
    """Put each sentence between START and END. An empty text is taken as one empty sentence."""
    lengths = text.lengths if len(text) else np.zeros(1, np.int64)
    offsets = offsets_of(lengths + 2)
    words = np.full(offsets[-1], END)
    words[offsets[:-1]] = START
    words[ranges(offsets[:-1] + 1, lengths)] = text.words
    return Text(offsets, words)


def _count_ngrams(text: Text, order: int) -> list[_Level]:
    """Count the n-grams of each length.

    Below the highest order, an n-gram's count is the number of distinct words that come before it.
    """
    unseen = int(UNKNOWN not in text.words)  # it is a unigram all the same, and sorts first
    below = np.zeros(len(text.words) + 1, np.int64)
    levels: list[_Level] = []
    for last, ngrams in enumerate(text.ngrams(order)):
        tokens = np.flatnonzero(ngrams >= 0)
        if last == 0:
            ngrams = ngrams + unseen
        counts = np.bincount(ngrams[tokens])
        contexts, suffixes, words = np.zeros((3, len(counts)), np.int64)
        contexts[ngrams[tokens]] = below[tokens]
        suffixes[ngrams[tokens]] = below[tokens + 1]
        words[ngrams[tokens]] = text.words[tokens + last]
        if levels:
            # Nothing comes before START, so the n-grams that open with it keep their own counts.
            preceded = np.bincount(suffixes, minlength=len(levels[-1].counts))
            np.copyto(levels[-1].counts, preceded, where=preceded > 0)
        levels.append(_Level(contexts, suffixes, words, counts))
        below = ngrams
    return levels
