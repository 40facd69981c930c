"""The marginal probability of each word's part of an output, under a model that scores parts."""

from functools import cache

import numpy as np

from searncli.data import Layers
from searncli.learners.calibration import prior_surprise
from searncli.runtime.arrays import Floats, Ints
from searncli.search.method import TrainingRun
from searncli.search.problem import Problem
from searncli.structured.forest import Forest
from searncli.structured.scorer import PartScorer

_NEGLIGIBLE = 1e-7
_DEV_TOKENS = 5000  # About this many tokens are used to fit the scale.


def marginal_probabilities(scorer: PartScorer, problem: Problem, output: Layers) -> Floats:
    """Return, for each token, the model's probability of what `output` says about it."""
    structure, truth = scorer.structure, problem.with_truth(output)
    cases = zip(
        structure.forests(problem), scorer.kept_scores(problem), _true_parts(scorer, truth), strict=True
    )
    probabilities: Floats = np.concatenate([_probabilities(*case, scorer.scale) for case in cases])
    return probabilities * structure.later_probabilities(truth)


def fitted_scale(scorer: PartScorer, run: TrainingRun) -> float:
    """Return the factor on the scores under which the marginals best predict each word's true part.

    The less dev data there is, the nearer it stays to 1. A run with none takes an earlier fit's.
    """
    if run.dev is None:
        return float(run.choices.facts["scale"]) if run.choices else 1.0
    dev = run.dev.take(np.arange(0, len(run.dev.corpus), 1 + run.dev.corpus.tokens // _DEV_TOKENS))
    cases = list(
        zip(scorer.structure.forests(dev), scorer.scores(dev), _true_parts(scorer, dev), strict=True)
    )

    @cache
    def log_loss(power: float) -> float:
        logs = (np.log(_probabilities(*case, 2**power) + _NEGLIGIBLE).sum() for case in cases)
        return prior_surprise(2**power, 1.0) - float(sum(logs))

    power = 0.0
    for step in 1, 1 / 2, 1 / 4, 1 / 8:
        while (better := min(power, power - step, power + step, key=log_loss)) != power and abs(better) < 8:
            power = better
    return float(2**power)


def _true_parts(scorer: PartScorer, truth: Problem) -> list[Ints]:
    """Return, for each sentence, each word's true part in the first block."""
    structure = scorer.structure
    sizes = structure.rows(truth, 0) * structure.decisions[0].columns
    return [parts[parts < size] for parts, size in zip(structure.gold(truth), sizes.tolist(), strict=True)]


def _probabilities(forest: Forest, scores: Floats, parts: Ints, scale: float) -> Floats:
    return forest.marginals(scale * scores, _NEGLIGIBLE)[1][parts]
