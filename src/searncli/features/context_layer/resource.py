"""The context layer as a resource. It takes an encoder's place, so templates read it as `w.encoder`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from searncli.config import JSON
from searncli.data import Column, Corpus
from searncli.data.shards import shards_of
from searncli.data.word_vectors import CONTEXT, WordVectors
from searncli.features.context_layer.lstm import Lstm
from searncli.features.context_layer.words import WordInputs
from searncli.features.resources.resource import Resource
from searncli.features.settings import ENCODER
from searncli.features.word_rows import WordRows
from searncli.runtime.arrays import Bytes
from searncli.runtime.tables import Tables

if TYPE_CHECKING:
    from searncli.features.encoder.resource import Encoder

_ENCODER_TABLES = "encoder."  # starts the names of the tables of the encoder that it reads
_TOKENS_AT_ONCE = 10_000  # Only this many tokens' gates are held at a time.


class ContextLayer(Resource):
    """The tables of an `Lstm`, of its `WordInputs`, and of any `Encoder` that those read."""

    kind = CONTEXT

    def __init__(self, name: str, tables: Tables, given_width: int = 0) -> None:
        """In training the tables lack the encoder, and each corpus brings its vectors of `given_width`."""
        super().__init__(name, tables)
        self.encoder: Encoder | None = None
        if own := {
            key.removeprefix(_ENCODER_TABLES): tables[key]
            for key in tables
            if key.startswith(_ENCODER_TABLES)
        }:
            from searncli.features.encoder import resource

            self.encoder = resource.Encoder(name, own)
        self.lstm = Lstm(tables)
        self.vector_width = 2 * self.lstm.units
        self._inputs = WordInputs(
            tables, self.lstm.input_width, self.encoder.vector_width if self.encoder else given_width
        )
        self._reads_tokens = not self.encoder.is_a_table if self.encoder else given_width > 0
        self._inputs_by_word = WordRows(self.lstm.input_width, np.int8)

    def __reduce__(self) -> tuple[type, tuple[str, Tables]]:
        return type(self), (self.name, self.tables)

    @classmethod
    def over(cls, encoder: Encoder | None, tables: Tables) -> ContextLayer:
        """Return the layer that holds the encoder which it was trained on."""
        if encoder is None:
            return cls(ENCODER, tables)
        projection = np.asarray(tables["projection"], np.float32)
        if encoder.is_a_table and len(projection) > projection.shape[1]:
            encoder, projection = encoder.projected(projection)
        own = {_ENCODER_TABLES + name: table for name, table in encoder.tables.items()}
        return cls(ENCODER, {**tables, "projection": projection.astype(np.float16), **own})

    @property
    def packages(self) -> Sequence[str]:
        return self.encoder.packages if self.encoder else ()

    @property
    def settings(self) -> dict[str, JSON]:
        sizes = {"network.context_layers": self.lstm.layers, "network.context_units": self.lstm.units}
        return {**(self.encoder.settings if self.encoder else {}), **sizes}

    def encoded(self, corpus: Corpus) -> Corpus:
        if corpus.vectors is not None and corpus.vectors.source == self.kind:
            return corpus
        if corpus.tokens <= _TOKENS_AT_ONCE:
            table = self._states(corpus)
        else:
            shards = shards_of(np.arange(len(corpus)), corpus.lengths, _TOKENS_AT_ONCE)
            table = np.concatenate([self._states(corpus.take(shard)) for shard in shards])
        return corpus.with_vectors(WordVectors.of(table, self.kind))

    def _states(self, corpus: Corpus) -> Bytes:
        words = corpus.column("form").compacted()
        if not self._reads_tokens:
            return self.lstm.run(
                self._inputs_by_word(words.values, self._inputs_of), words.ids, corpus.offsets
            )
        vectors = (self.encoder.encoded(corpus) if self.encoder else corpus).vectors
        assert vectors is not None
        inputs = self._inputs.of(words, vectors.table[vectors.rows])
        return self.lstm.run(inputs, np.arange(corpus.tokens), corpus.offsets)

    def _inputs_of(self, words: Sequence[str]) -> Bytes:
        return self._inputs.of(Column.of(words), self.encoder.looked_up(words) if self.encoder else None)
