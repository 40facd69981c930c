"""The network's layers in PyTorch, as training changes them."""

from __future__ import annotations

import numpy as np
import torch
from torch.nn import functional

from searncli.data.word_vectors import DEVIATION
from searncli.features.encoded import EncodedWords
from searncli.features.index import FeatureIndex
from searncli.learners.network.batches import Batch
from searncli.learners.network.classifier import NetworkClassifier
from searncli.learners.vector_weights import VectorWeights
from searncli.runtime.arrays import Ids, Reals

_EMBEDDING = 64  # Each feature's embedding has this many numbers.
_PROJECTED = 256  # A wider vector from an encoder is projected to this many numbers.
# Scores are log-odds divided by this. They then have the size of LIBLINEAR's margins, in which `bias` is set.
_LOG_ODDS_IN_A_MARGIN = 3.0
_LARGEST_EMBEDDING = 1e4  # so that it fits in a float16
_MASKS = 2**20  # Every dropout mask is cut from one array of this many draws.
_FEATURE_DROPOUT = 0.5  # Whole features are left out at twice the rate of units, up to this share.


class Layers:
    """The weights, and the pass from a batch to its log-odds. All random draws come from one generator."""

    def __init__(
        self, features: int, first: Batch, hidden: int, dropout: float, random: np.random.Generator
    ) -> None:
        """`first` is any batch, from which the layers take their shapes."""
        self._random, self._dropout = random, dropout
        kept = random.random(_MASKS, np.float32) >= dropout
        self._masks = torch.from_numpy(kept / np.float32(1 - dropout))
        self._own_inputs = first.dense_values.shape[1] + _EMBEDDING
        self._places: int = first.words.tokens.shape[1] if first.words else 0
        width = first.words.vectors.width if first.words else 0
        projected = min(width, _PROJECTED)
        self.embeddings = torch.zeros(features, _EMBEDDING, requires_grad=True)
        self._projection = self._drawn(width, projected)
        self._first = self._drawn(self._own_inputs + self._places * projected, hidden)
        self._output = self._drawn(hidden, first.regrets.shape[1])
        self._first_bias = torch.full([hidden], 0.01, requires_grad=True)
        self._output_bias = torch.zeros(first.regrets.shape[1], requires_grad=True)
        self.matrices = [self._projection, self._first, self._output, self._first_bias, self._output_bias]

    def log_odds(self, batch: Batch, *, training: bool) -> torch.Tensor:
        """Return [example, class]."""
        inputs = [torch.from_numpy(batch.dense_values), self._embedded(batch.ids, training)]
        if batch.words:
            inputs.append(self._projected(batch.words, training))
        hidden = torch.addmm(self._first_bias, torch.cat(inputs, dim=1), self._first).relu()
        return torch.addmm(self._output_bias, self._dropped(hidden, training), self._output)

    def classifier(self, index: FeatureIndex) -> NetworkClassifier:
        """Return a copy of the weights as they stand, in the form that decodes."""
        projection, first, output, first_bias, output_bias = (_array(each) for each in self.matrices)
        vectors = None
        if self._places:
            by_place = first[self._own_inputs :].reshape(self._places, projection.shape[1], -1)
            vectors = VectorWeights(
                np.ascontiguousarray(by_place.swapaxes(0, 1)), projection / np.float32(DEVIATION)
            )
        return NetworkClassifier(
            index,
            _array(self.embeddings).clip(-_LARGEST_EMBEDDING, _LARGEST_EMBEDDING).astype(np.float16),
            np.vstack([first_bias, first[: self._own_inputs]]),
            np.vstack([output_bias, output]) / np.float32(_LOG_ODDS_IN_A_MARGIN),
            _LOG_ODDS_IN_A_MARGIN,
            vectors,
        )

    def _embedded(self, ids: Ids, training: bool) -> torch.Tensor:
        """Return the sum of each example's embeddings. Training leaves out whole features."""
        present, share = ids >= 0, min(2 * self._dropout, _FEATURE_DROPOUT) if training else 0
        if share:
            present &= self._random.random(ids.shape, np.float32) >= share
        used, numbers = np.unique(ids[present], return_inverse=True)
        starts = np.concatenate([[0], present.sum(axis=1).cumsum()[:-1]])
        rows = functional.embedding(torch.from_numpy(used), self.embeddings, sparse=True)
        sums = functional.embedding_bag(torch.from_numpy(numbers), rows, torch.from_numpy(starts), mode="sum")
        return sums / (1 - share)

    def _projected(self, words: EncodedWords, training: bool) -> torch.Tensor:
        """Return the projections of each example's words, side by side. Each word is projected once."""
        used, numbers = np.unique(words.tokens.ravel(), return_inverse=True)
        vectors = torch.from_numpy(words.vectors.at(used) * np.float32(1 / DEVIATION))
        projected = self._dropped(vectors, training) @ self._projection
        by_place = functional.embedding(torch.from_numpy(numbers), projected)
        return self._dropped(by_place.reshape(len(words.tokens), -1), training)

    def _dropped(self, values: torch.Tensor, training: bool) -> torch.Tensor:
        """Apply dropout. Drawing a new mask each time would take as long as the matrix products."""
        if not training:
            return values
        size = values.numel()
        if len(self._masks) < 2 * size:
            self._masks = self._masks.repeat(2 * size // len(self._masks) + 1)
        start = int(self._random.integers(len(self._masks) - size))
        return values * self._masks[start : start + size].view(values.shape)

    def _drawn(self, inputs: int, outputs: int) -> torch.Tensor:
        bound = max(inputs, 1) ** -0.5
        weights = self._random.uniform(-bound, bound, (inputs, outputs)).astype(np.float32)
        return torch.tensor(weights, requires_grad=True)


def _array(weights: torch.Tensor) -> Reals:
    return np.array(weights.detach().numpy(), np.float32)
