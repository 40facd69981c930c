"""Give each word of a sentence its vector: the mean of its pieces' vectors, in each layer that is read."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from searncli.features.encoder.pieces import PieceTokenizer, Window, windows_of
from searncli.features.encoder.transformer import LARGEST_BYTE, Transformer, rounded
from searncli.runtime.arrays import Reals, offsets_of
from searncli.runtime.errors import SearnError
from searncli.runtime.extras import require_extra
from searncli.runtime.integer_matrix import IntegerMatrix
from searncli.runtime.tables import Tables, checked_numbers, checked_strings, shape_of

Halves = NDArray[np.float16]
_BATCH_PIECES = 256  # Larger batches are no faster, since their activations leave the processor's cache.
_LARGEST_HALF = float(np.finfo(np.float16).max)
_REVISION = b"1"  # Change it when the same tables come to give other vectors, so that caches are not reused.


class SentenceEncoder:
    """A tokenizer with its transformer. It can be pickled, and threads may share one."""

    def __init__(self, tables: Tables) -> None:
        """Raise ValueError unless the tables fit each other. The tokenizer is checked on first use."""
        self.tables, self.name = tables, checked_strings(tables, "name", fewest=1)[0]
        self.transformer = Transformer(tables)
        self.width = self.transformer.width
        self._definition = checked_numbers(tables, "tokenizer", np.uint8, *shape_of(tables, "tokenizer", 1))

    def __reduce__(self) -> tuple[type, tuple[Tables]]:
        return type(self), (self.tables,)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that decides the vectors. The encoder's name is no part of that."""
        digest = hashlib.sha256(_REVISION)
        for name, table in sorted(self.tables.items()):
            if isinstance(table, np.ndarray):
                digest.update(name.encode())
                digest.update(np.ascontiguousarray(table).data)
        return digest.hexdigest()

    def check_tokenizer(self) -> None:
        """Raise ValueError unless the tokenizer can be used."""
        self._tokenizer.pieces("a")

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Halves]:
        """Return [word, dimension] for each sentence. No sentence's vectors depend on the others."""
        by_word, tokenizer = self._pieces(sentences), self._tokenizer
        by_length: defaultdict[int, list[tuple[_Sentence, Window]]] = defaultdict(list)
        under_way = [_Sentence(pieces, self.width, self.transformer.window - 2) for pieces in by_word]
        for sentence in under_way:
            for window in sentence.windows:
                by_length[window.end - window.start].append((sentence, window))
        for length, windows in by_length.items():
            at_once = max(_BATCH_PIECES // (length + 2), 1)
            for first in range(0, len(windows), at_once):
                batch = windows[first : first + at_once]
                ids = [
                    [tokenizer.first, *own.pieces[each.start : each.end], tokenizer.last]
                    for own, each in batch
                ]
                encoded = self.transformer.run(np.array(ids))
                for (sentence, window), vectors in zip(batch, encoded, strict=True):
                    sentence.add(window, vectors[1:-1])
        return [sentence.vectors for sentence in under_way]

    @property
    def is_a_table(self) -> bool:
        return self.transformer.layers == [0]

    def look_up(self, words: Sequence[str]) -> Halves:
        """Return [word, dimension]: the mean of each word's pieces in layer 0."""
        (by_word,) = self._pieces([words])
        counts = np.array(list(map(len, by_word)), np.int64)
        pieces, starts = np.fromiter(chain.from_iterable(by_word), np.int64), offsets_of(counts)[:-1]
        means = np.zeros((len(words), self.transformer.piece_size), np.float32)
        shares = counts.astype(np.float32)
        for place in range(counts.max(initial=0)):
            own = np.flatnonzero(counts > place)
            means[own] += self.transformer.look_up(pieces[starts[own] + place]) / shares[own, None]
        return means.clip(-_LARGEST_HALF, _LARGEST_HALF).astype(np.float16)

    def table_alone(self) -> SentenceEncoder:
        """Return the encoder that has only this one's layer 0."""
        kept = {name: self.tables[name] for name in ("name", "tokenizer", "pieces", "pieces.scales")}
        return SentenceEncoder({**kept, "layers": np.zeros(1, np.int64)})

    def projected(self, origin: Reals, projection: Reals) -> SentenceEncoder:
        """Return the table in which each piece has the vector `(vector - origin) @ projection`."""
        matrix, table = IntegerMatrix(projection, LARGEST_BYTE), self.transformer
        # The product is of whole numbers, so that the model's file does not depend on the number of threads.
        pieces, scales = rounded(table.look_up(np.arange(table.pieces)), 1, LARGEST_BYTE)
        vectors = matrix.times(pieces) * scales[:, None] - (origin[:, None] * projection).sum(axis=0)
        pieces, scales = rounded(vectors, 1, LARGEST_BYTE, table.is_quantised)
        return SentenceEncoder({**self.table_alone().tables, "pieces": pieces, "pieces.scales": scales})

    def _pieces(self, sentences: Sequence[Sequence[str]]) -> list[list[list[int]]]:
        """Return the ids of the pieces, as [sentence][word][piece]."""
        try:
            pieces_of = cache(self._tokenizer.pieces)
            return [list(map(pieces_of, words)) for words in sentences]
        except ValueError as error:
            raise SearnError(
                f"cannot use the encoder {self.name} ({error}); train with a sound copy"
            ) from None

    @property
    def packages(self) -> Sequence[str]:
        """The packages that running it needs."""
        return ("tokenizers",) if self.is_a_table else ("tokenizers", "onnx", "onnxruntime")

    @cached_property
    def _tokenizer(self) -> PieceTokenizer:
        require_extra("encoder-runtime", "a model with an encoder", *self.packages)
        return PieceTokenizer(self._definition.tobytes(), self.transformer.pieces)


class _Sentence:
    """A sentence's pieces, and its words' vectors as they are added up from its windows."""

    def __init__(self, by_word: Sequence[Sequence[int]], width: int, window: int) -> None:
        self.pieces = list(chain.from_iterable(by_word))
        self.windows = windows_of(len(self.pieces), window)
        self.vectors: Halves = np.zeros((len(by_word), width), np.float16)
        self._counts = np.array(list(map(len, by_word)), np.float32)
        self._word_of = np.repeat(np.arange(len(by_word)), list(map(len, by_word)))  # [piece]

    def add(self, window: Window, vectors: NDArray[np.float32]) -> None:
        """Add the kept pieces of a window to their words. A word may be shared by two windows."""
        owners = self._word_of[window.kept_start : window.kept_end]
        kept = vectors[window.kept_start - window.start : window.kept_end - window.start]
        words = slice(owners[0], owners[-1] + 1)
        shares = kept / self._counts[owners, None]
        is_first = np.diff(owners, prepend=-1) > 0
        means = shares[is_first]
        for piece in np.flatnonzero(~is_first).tolist():  # Most words have only one piece.
            means[owners[piece] - owners[0]] += shares[piece]
        means[0] += self.vectors[owners[0]]
        self.vectors[words] = np.clip(np.nan_to_num(means, copy=False), -_LARGEST_HALF, _LARGEST_HALF)
