"""Predict each fold of a corpus with a model that was trained without it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from searncli.data import Corpus, Layers
from searncli.runtime.arrays import Ints


def _in_turn(calls: Sequence[Callable[..., Any]]) -> Sequence[Layers]:
    return [call() for call in calls]


def predict_held_out(
    corpus: Corpus,
    fold_of: Ints,
    predictors: Sequence[Sequence[Callable[..., Any]]],
    run: Callable[[Sequence[Callable[..., Any]]], Sequence[Layers]] = _in_turn,
) -> list[Layers]:
    """Return the predicted layers of the whole corpus, in its order, for each of several systems.

    `predictors` is [system][fold], and each is called with its own fold. `run` makes those calls, perhaps in
    parallel or with further arguments, and returns the layers that each gave.
    """
    folds = [corpus.take(np.flatnonzero(fold_of == fold)) for fold in range(len(predictors[0]))]
    found = iter(
        run([partial(predict, held) for own in predictors for predict, held in zip(own, folds, strict=True)])
    )
    order = np.argsort(np.argsort(fold_of, kind="stable"))
    return [
        Corpus.concatenate([held.only([]).with_layers(next(found)) for held in folds]).take(order).layers
        for _ in predictors
    ]
