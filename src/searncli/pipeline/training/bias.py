"""Tune the bias that sets the balance of precision and recall."""

from dataclasses import replace

import numpy as np

from searncli.data.corpus import Corpus
from searncli.pipeline.stage import Stage, seeds_of_words
from searncli.runtime.errors import log

_BIASES = np.arange(-4, 13) / 8  # in the units of a classifier's margin, which is 1
_SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9  # over neighbouring biases, since a dev set's score is jagged


def with_tuned_bias(stage: Stage, dev: Corpus) -> Stage:
    """Return the stage with the bias that is best on dev in its settings, if they leave that to training."""
    if stage.settings.get("bias") != "auto":
        return stage
    problem, design = stage.features.problem(stage.task, dev, seeds_of_words(dev)), stage.features.design
    predictors = (stage.method.biased(design, stage.predictor, bias) for bias in _BIASES.tolist())
    scores = np.array([problem.score(each.decode(problem, 1)) for each in predictors])
    smoothed = np.convolve(np.pad(scores, len(_SMOOTHING) // 2, "edge"), _SMOOTHING, "valid")
    best = int(np.lexsort((np.abs(_BIASES), -smoothed.round(6)))[0])
    log.info("a bias of %g scores %.2f on dev", _BIASES[best], scores[best])
    return replace(stage, settings={**stage.settings, "bias": float(_BIASES[best])})
