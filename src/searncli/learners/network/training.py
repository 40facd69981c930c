"""Fit a network to cost-sensitive examples.

The loss is a softmax in which each rival of the cheapest move counts in proportion to its regret, as in the
softmax-margin of Gimpel and Smith (2010). With the target t, scores s and regrets r, it is

    mean(r) * log(1 + sum over rivals a of r[a] / mean(r) * exp(s[a] - s[t])).

Where all mistakes cost the same, that is the usual cross-entropy.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch.nn import functional

from searncli.features.encoded import EncodedWords
from searncli.features.index import FeatureIndex, frequent_keys
from searncli.learners.examples import Examples
from searncli.learners.learner import FitRequest
from searncli.learners.network.batches import Batch, Batches
from searncli.learners.network.classifier import NetworkClassifier
from searncli.learners.network.layers import Layers
from searncli.learners.settings import NetworkSettings
from searncli.runtime.errors import SearnError

_FEWEST_EPOCHS, _MOST_EPOCHS = 5, 30
_ENOUGH_EXAMPLES = 750_000  # Between those limits, there are as many epochs as show this many.
_SMALLEST_BATCH, _LARGEST_BATCH, _BATCHES = 16, 384, 50  # Between the first two, an epoch has `_BATCHES`.
_DROPOUT, _DROPOUT_FOR_FEW, _FEW_EXAMPLES = 0.25, 0.4, 80_000
_WARM_UP = 0.1  # the share of the steps in which the rate rises. In the others it falls to 0.
_WEIGHT_DECAY = 0.05
_EMBEDDING_RATE = 10  # AdaGrad's rate is this multiple of `network.rate`.
_PATIENCE = 0.5  # Training stops once this share of all the epochs has brought no gain on dev.


def fit(parts: list[Examples], request: FitRequest, settings: NetworkSettings) -> NetworkClassifier:
    """Return the network of the epoch that is best on dev. The list is emptied, to free its memory."""
    keys, counts = frequent_keys(
        request.plan, [(part.rows.atoms, part.sentence) for part in parts], request.min_count
    )
    keys = keys[np.argsort(-counts, kind="stable")[: settings.features]]
    index = FeatureIndex.of(keys)
    train, held_out = _batches(parts, index, request), request.held_out
    dev = None
    if held_out:
        dev = Batches(held_out, index.ids(request.plan, held_out.rows.atoms), held_out.rows.encoded)
    random = np.random.default_rng(request.seed)
    size = int(np.clip(len(train) // _BATCHES, _SMALLEST_BATCH, _LARGEST_BATCH))
    epochs = settings.epochs or int(np.clip(_ENOUGH_EXAMPLES // len(train), _FEWEST_EPOCHS, _MOST_EPOCHS))
    usual = _DROPOUT_FOR_FEW if len(train) < _FEW_EXAMPLES else _DROPOUT
    dropout = usual if settings.dropout is None else settings.dropout
    with _one_thread():
        layers = Layers(len(keys), next(train.epoch(size)), settings.hidden, dropout, random)
        descent = _Descent(layers, settings.rate, epochs * math.ceil(len(train) / size))
        best, best_epoch, least_regret = None, 0, math.inf
        for epoch in range(epochs):
            for batch in train.epoch(size, random):
                descent.step(batch)
            regret = _expected_regret(layers, dev) if dev else 0
            if regret <= least_regret:
                best, best_epoch, least_regret = layers.classifier(index), epoch, regret
            elif epoch - best_epoch >= _PATIENCE * epochs:
                break
    if best is None or not best.has_sound_weights:
        raise SearnError("the network's weights grew without bound; lower network.rate")
    return best


def loss(log_odds: torch.Tensor, batch: Batch) -> torch.Tensor:
    """Return the mean of the examples' weighted losses."""
    staked = log_odds + torch.from_numpy(batch.log_stakes)
    losses = functional.cross_entropy(staked, torch.from_numpy(batch.target), reduction="none")
    return (losses * torch.from_numpy(batch.weights)).mean()


class _Descent:
    """AdamW for the layers, and AdaGrad for the embeddings, of which a step changes only a few."""

    def __init__(self, layers: Layers, rate: float, steps: int) -> None:
        self._layers = layers
        adam = torch.optim.AdamW(layers.matrices, rate, weight_decay=_WEIGHT_DECAY, fused=True)
        self._optimisers = [
            adam,
            torch.optim.Adagrad(
                [layers.embeddings],
                _EMBEDDING_RATE * rate,
                initial_accumulator_value=1e-6,
            ),
        ]
        self._schedule = torch.optim.lr_scheduler.LambdaLR(
            adam,
            lambda step: min((step + 1) / (_WARM_UP * steps), (steps - step) / ((1 - _WARM_UP) * steps), 1),
        )

    def step(self, batch: Batch) -> None:
        torch.autograd.backward(loss(self._layers.log_odds(batch, training=True), batch))
        for optimiser in self._optimisers:
            optimiser.step()
            optimiser.zero_grad()
        self._schedule.step()


def _batches(parts: list[Examples], index: FeatureIndex, request: FitRequest) -> Batches:
    ids = np.concatenate([index.ids(request.plan, part.rows.atoms) for part in parts])
    words = None
    if text := request.text:
        tokens = [text.words(part.rows.atoms, part.sentence).tokens for part in parts]
        words = EncodedWords(text.vectors, np.concatenate(tokens))
    examples = Examples.concatenate([part.without_atoms() for part in parts])
    del parts[:]
    return Batches(examples, ids, words)


def _expected_regret(layers: Layers, dev: Batches) -> float:
    """Return the regret of drawing each move by its probability. That is smoother than the best move's."""
    total = 0.0
    with torch.no_grad():
        for batch in dev.epoch(_LARGEST_BATCH):
            regrets = torch.from_numpy(batch.regrets)
            legal = layers.log_odds(batch, training=False).masked_fill(regrets.isinf(), -math.inf)
            total += float((legal.softmax(dim=1) * regrets.nan_to_num(posinf=0)).sum())
    return total


@contextmanager
def _one_thread() -> Iterator[None]:
    """Compute on one core, so that the weights do not depend on how many there are."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        # Unless they are switched off by name, PyTorch warns that its checks of sparse gradients are off.
        unchecked = torch.sparse.check_sparse_tensor_invariants(False)  # type: ignore[no-untyped-call]
        with torch.enable_grad(), unchecked:
            yield
    finally:
        torch.set_num_threads(threads)
