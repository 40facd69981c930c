"""An encoder as a resource: templates such as `w.encoder` read a word's standardised vector."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from searncli.config import JSON
from searncli.data import Corpus
from searncli.data.shards import shards_of
from searncli.data.word_vectors import DEVIATION, WordVectors
from searncli.features.encoder.sentences import Halves, SentenceEncoder
from searncli.features.resources.resource import Resource
from searncli.features.word_rows import WordRows
from searncli.runtime.arrays import Bytes, Reals
from searncli.runtime.tables import Tables, checked_numbers

_LEAST_SPREAD, _LARGEST = 1e-4, 1e5
_TOKENS_AT_ONCE = 10_000  # Only this many tokens' vectors are held as floats.
SAMPLE = 2000  # This many sentences, spread over the training data, give the means and the spreads.


class Encoder(Resource):
    """A `SentenceEncoder`'s tables, and each dimension's `mean` and `spread` in the training data."""

    kind = "encoder"

    def __init__(self, name: str, tables: Tables) -> None:
        super().__init__(name, tables)
        self.sentences = SentenceEncoder(
            {key: tables[key] for key in tables if key not in ("mean", "spread")}
        )
        self.vector_width = width = self.sentences.width
        self._mean = checked_numbers(tables, "mean", np.float32, width, least=-_LARGEST, most=_LARGEST)
        spread = checked_numbers(tables, "spread", np.float32, width, least=_LEAST_SPREAD / 2, most=_LARGEST)
        self._factors = DEVIATION / spread
        self._by_word = WordRows(width, np.int8)

    def __reduce__(self) -> tuple[type, tuple[str, Tables]]:
        return type(self), (self.name, self.tables)

    @classmethod
    def fitted(cls, name: str, sentences: SentenceEncoder, train: Sequence[Halves]) -> Encoder:
        """Return the resource that standardises these vectors of the training sentences."""
        filled = [each for each in train if len(each)]
        sample = filled[:: len(filled) // SAMPLE + 1]
        count = sum(map(len, sample))
        mean = np.sum([each.sum(axis=0, dtype=np.float64) for each in sample], axis=0) / count
        variance = np.sum([np.square(each - mean).sum(axis=0) for each in sample], axis=0) / count
        spread = np.maximum(np.sqrt(variance), _LEAST_SPREAD)
        return cls(
            name, {**sentences.tables, "mean": mean.astype(np.float32), "spread": spread.astype(np.float32)}
        )

    @property
    def fingerprint(self) -> str:
        return self.sentences.fingerprint

    @property
    def settings(self) -> dict[str, JSON]:
        transformer = self.sentences.transformer
        return {
            "features.encoder": self.sentences.name,
            "features.encoder_layers": list(transformer.layers),
            "features.encoder_precision": "int8" if transformer.is_quantised else "float32",
        }

    @property
    def packages(self) -> Sequence[str]:
        return self.sentences.packages

    @property
    def is_a_table(self) -> bool:
        """Tell whether it has only layer 0, so that a word's vector does not depend on the other words."""
        return self.sentences.is_a_table

    def encoded(self, corpus: Corpus) -> Corpus:
        if corpus.vectors is not None and corpus.vectors.source == self.kind:
            return corpus
        if self.is_a_table:
            form = corpus.column("form").compacted()
            return corpus.with_vectors(WordVectors(self._by_word(form.values, self.looked_up), form.ids))
        words, table = corpus.sentences("form"), np.empty((corpus.tokens, self.vector_width), np.int8)
        for shard in shards_of(np.arange(len(corpus)), corpus.lengths, _TOKENS_AT_ONCE):
            found = self.standardised(self.sentences.encode([words[n] for n in shard.tolist()]))
            table[corpus.offsets[shard[0]] : corpus.offsets[shard[-1] + 1]] = found.table
        return corpus.with_vectors(WordVectors.of(table))

    def looked_up(self, words: Sequence[str]) -> Bytes:
        """Return [word, dimension], for an encoder that `is_a_table`."""
        starts = range(0, len(words), _TOKENS_AT_ONCE)
        return self.standardised(
            [self.sentences.look_up(words[n : n + _TOKENS_AT_ONCE]) for n in starts]
        ).table

    def projected(self, projection: Reals) -> tuple[Encoder, Reals]:
        """Fold a projection of its vectors into an encoder that `is_a_table`, which makes the table smaller.

        Return the new encoder, and the projection that gives the same numbers from that one's vectors.
        """
        sentences = self.sentences.projected(self._mean, self._factors[:, None] / DEVIATION * projection)
        table = sentences.transformer.look_up(np.arange(sentences.transformer.pieces))
        spread = np.maximum(
            np.abs(table).max(axis=0) * np.float32(DEVIATION / 127), np.float32(_LEAST_SPREAD)
        )
        tables = {**sentences.tables, "mean": np.zeros_like(spread), "spread": spread}
        return Encoder(self.name, tables), np.diag(spread)

    def standardised(self, sentences: Sequence[Halves]) -> WordVectors:
        """Return the vectors of these sentences end to end, standardised and rounded to bytes."""
        table, start = np.empty((sum(map(len, sentences)), self.vector_width), np.int8), 0
        for vectors in sentences:
            scaled = (vectors.astype(np.float32) - self._mean) * self._factors
            table[start : start + len(vectors)] = np.rint(scaled.clip(-127, 127))
            start += len(vectors)
        return WordVectors.of(table)
