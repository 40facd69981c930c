"""`method: log-linear`: a model of dense features alone."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from searncli.learners.linear.classifier import LinearClassifier
from searncli.runtime.arrays import Floats
from searncli.search.design import MoveFeatures
from searncli.search.method import TrainingRun
from searncli.searn.method import SearnMethod
from searncli.searn.mixture import Mixture
from searncli.structured.settings import MertSettings


class LogLinearMethod(SearnMethod):
    """Tunes one weight for each dense feature by MERT. The result is saved and decoded as a SEARN policy."""

    def train(self, design: MoveFeatures, run: TrainingRun) -> tuple[Mixture, int]:
        from searncli.structured.log_linear import tune

        settings = run.settings(MertSettings)
        settings = replace(settings, iterations=run.iterations(settings.iterations))

        def dev_score(weights: Floats) -> float | None:
            return run.dev.score(_policy(weights).decode(run.dev, settings.beam)) if run.dev else None

        weights, kept = tune(run.train, dev_score, settings, run.seed, run.executor, run.checkpointer)
        return _policy(weights), kept


def _policy(weights: Floats) -> Mixture:
    """Return the policy whose one classifier has these dense weights, no intercept and no sparse features."""
    no_features = np.zeros(0, np.uint64), np.zeros((0, 1), np.float32)
    return Mixture().interpolate([LinearClassifier.of(*no_features, np.append(0, weights)[:, None])], 1)
