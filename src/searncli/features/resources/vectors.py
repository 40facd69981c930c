"""Word vectors, offered to templates both as dense features and as clusters.

The vectors are normalised, centred, and reduced to their principal components. The clusters come from
splitting the words in two again and again, each time across the principal axis of the cluster: principal
direction divisive partitioning (Boley 1998).
"""

from __future__ import annotations

from itertools import chain

import numpy as np

from searncli.data import MISSING, Column, Corpus
from searncli.features.resources.clusters import Clusters, tree_tables
from searncli.features.resources.vector_files import read_vectors
from searncli.features.resources.words import distinct, places_of
from searncli.runtime.arrays import Floats, Reals
from searncli.runtime.tables import Tables, checked_numbers

_SAMPLE = 30_000  # The components are fitted on this many first words, which are usually the commonest.
_LENGTH = 2.0  # the length that a typical vector is scaled to, where a sparse feature has the value 1
_LARGEST = 1e4  # a bound on saved values that fits in 16-bit floats
_DEPTH = 10  # the most bits in a cluster's path
_FEWEST_WORDS = 8  # A smaller cluster is not split.


class Vectors(Clusters):
    """Clusters with two more tables: the vectors' `width`, and their `values[word, dimension]`."""

    kind = "vectors"
    at_focus = ("prefix4", "prefix7", "prefix10")
    beside_focus = ("prefix4", "prefix7")

    def __init__(self, name: str, tables: Tables) -> None:
        super().__init__(name, tables)
        self.width = int(checked_numbers(tables, "width", np.int64, 1, least=1, most=10_000)[0])
        shape = len(tables["words"]), self.width
        self._values = checked_numbers(tables, "values", np.float16, *shape, least=-_LARGEST, most=_LARGEST)

    @classmethod
    def reduced(cls, name: str, path: str, encoding: str, size: int) -> Vectors:
        """Read a file of vectors, and keep their first `size` principal components.

        Each batch is reduced as it is read, so the full vectors are never all in memory.
        """
        batches, opening = read_vectors(path, encoding), []
        for batch in batches:
            opening.append(batch)
            if sum(len(words) for words, _ in opening) >= _SAMPLE:
                break
        sample = _unit(np.vstack([values for _, values in opening])[:_SAMPLE])
        centre = sample.mean(axis=0)
        axes = _axes(sample - centre)[:, :size]
        axes *= _LENGTH / max(np.sqrt((((sample - centre) @ axes) ** 2).sum(axis=1).mean()), 1e-3)
        words, parts = [], []
        for batch_words, values in chain(opening, batches):
            words += batch_words
            parts.append(((_unit(values) - centre) @ axes).astype(np.float16))
        words, first = distinct(words)
        kept = np.vstack(parts)[first]
        tree = tree_tables(words, _paths(kept.astype(np.float32)))
        return cls(name, {**tree, "width": np.array(kept.shape[1:], np.int64), "values": kept})

    def reals(self, corpus: Corpus) -> Reals:
        places = places_of(corpus.column("form"), self._words)
        found = np.zeros((corpus.tokens, self.width), np.float32)
        found[places != MISSING] = self._values[places[places != MISSING]]
        return found


def _unit(vectors: Floats) -> Floats:
    """Scale each vector to length 1, since its length mostly tells how common the word is."""
    lengths: Floats = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def _axes(centred: Floats | Reals) -> Floats:
    """Return [dimension, axis]: the principal axes, in order of decreasing variance."""
    return np.linalg.eigh((centred.T @ centred).astype(np.float64))[1][:, ::-1]


def _paths(vectors: Reals) -> Column:
    """Return each word's path in a tree that splits each cluster at its mean, across its principal axis."""
    paths, ids = list[str](), np.zeros(len(vectors), np.int64)
    pending = [("", np.arange(len(vectors)))]
    while pending:
        path, words = pending.pop()
        if len(path) < _DEPTH and len(words) >= _FEWEST_WORDS:
            centred = vectors[words] - vectors[words].mean(axis=0)
            above = centred @ _axes(centred)[:, 0].astype(np.float32) > 0
            if 0 < above.sum() < len(words):
                pending += [(f"{path}1", words[above]), (f"{path}0", words[~above])]
                continue
        ids[words] = len(paths)
        paths.append(path or "0")
    return Column(paths, ids)
