"""The ways to learn a stage and to decode with it, by the config's `method`.

Each imports its own modules, so that a command waits for no other method's.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from searncli.config import Config
from searncli.learners.linear.classifier import LinearClassifier
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.runtime.arrays import Floats
from searncli.search.checkpointer import Checkpointer, IterationResult
from searncli.search.predictor import Decoder, FeatureDesign, Predictor, SavedPredictor
from searncli.search.problem import Problem
from searncli.searn.mixture import Mixture

if TYPE_CHECKING:
    from searncli.search.explanation import ScoredDecision
    from searncli.structured.arcs import Arcs
    from searncli.structured.chain import LabelChain
    from searncli.structured.pcfg.parser import Pcfg
    from searncli.structured.structure import Structure

Learned = tuple[Predictor, int]  # with the iteration that it comes from


@dataclass(frozen=True)
class Lesson:
    """All that a method learns from."""

    resolved: ResolvedConfig
    train: Problem
    dev: Problem
    executor: Executor
    checkpointer: Checkpointer


@dataclass(frozen=True)
class Method:
    design: Callable[[Any], FeatureDesign]  # from the task
    learn: Callable[[Any, Lesson], Learned]  # for that design
    restore: Callable[[Any, SavedPredictor], Predictor]
    pairwise: bool = False  # it keeps a number for each pair of the task's labels
    serial: bool = False  # it learns in one process, however many workers there are
    # The choices that its predictor makes under a beam; None where no features score them.
    forks: Callable[[Any, Problem, int], Iterable[ScoredDecision]] | None = None


def _searn(_: FeatureDesign, lesson: Lesson) -> Learned:
    from searncli.searn.training import Learner

    resolved = lesson.resolved
    settings = resolved.searn, resolved.liblinear, resolved.features.min_count, resolved.general.seed
    return Learner(lesson.train, lesson.dev, *settings, lesson.executor).learn(lesson.checkpointer)


def _log_linear(_: FeatureDesign, lesson: Lesson) -> Learned:
    from searncli.structured.log_linear import tune

    resolved, dev = lesson.resolved, lesson.dev

    def policy(weights: Floats) -> Mixture:
        none = np.zeros(0, np.uint64), np.zeros((0, 1), np.float32)
        return Mixture().interpolate([LinearClassifier.of(*none, np.append(0, weights)[:, None])], 1)

    def dev_score(weights: Floats) -> float:
        return dev.score(policy(weights).decode(dev, resolved.mert.beam))

    seed = resolved.general.seed
    weights, kept = tune(lesson.train, dev_score, resolved.mert, seed, lesson.executor, lesson.checkpointer)
    return policy(weights), kept


def _hidden_chain(task: Any) -> FeatureDesign:
    from searncli.structured.hmm import HiddenChain

    return HiddenChain(task)


def _count_hmm(chain: LabelChain, lesson: Lesson) -> Learned:
    from searncli.structured.hmm import Hmm
    from searncli.structured.marginals import fitted_scale

    started, model = time.perf_counter(), Hmm.count(chain, lesson.train)
    score = lesson.dev.score(model.decode(lesson.dev))
    lesson.checkpointer.record(
        IterationResult(1, len(lesson.train.corpus), score, time.perf_counter() - started)
    )
    model.scale = fitted_scale(model, lesson.dev)
    return model, 1


def _restore_hmm(chain: LabelChain, saved: SavedPredictor) -> Predictor:
    from searncli.structured.hmm import Hmm
    from searncli.structured.scorer import scale_of

    return Hmm(chain, saved.tables, scale_of(saved))


def _chain(task: Any) -> FeatureDesign:
    from searncli.structured.chain import LabelChain

    return LabelChain(task)


def _arcs(task: Any) -> FeatureDesign:
    from searncli.structured.arcs import Arcs

    return Arcs(task)


def _descend(structure: Structure, lesson: Lesson) -> Learned:
    from searncli.structured.marginals import fitted_scale
    from searncli.structured.training import Trainer

    resolved = lesson.resolved
    settings = resolved.objective, resolved.features.min_count, resolved.general.seed
    scorer, kept = Trainer(structure, lesson.train, lesson.dev, *settings).learn(lesson.checkpointer)
    return replace(scorer, scale=fitted_scale(scorer, lesson.dev)), kept


def _label_and_descend(arcs: Arcs, lesson: Lesson) -> Learned:
    arcs.fit_labeller(lesson.train, lesson.dev, lesson.resolved.general.seed, lesson.executor)
    return _descend(arcs, lesson)


def _restore_linear(structure: Structure, saved: SavedPredictor) -> Predictor:
    from searncli.structured.scorer import LinearPartScorer

    return LinearPartScorer.restore(structure, saved)


def _ilp(scorer: Any, settings: Config) -> Decoder:
    from searncli.structured.ilp.decoder import ilp_decoder

    return ilp_decoder(scorer, settings)


def _tagged_words(_: Any) -> FeatureDesign:
    from searncli.structured.pcfg.columns import TaggedWords

    return TaggedWords()


def _count_pcfg(_: FeatureDesign, lesson: Lesson) -> Learned:
    from searncli.structured.pcfg.training import learn

    settings = lesson.resolved.pcfg, lesson.resolved.cube, lesson.resolved.general.seed
    return learn(lesson.train, lesson.dev, *settings, lesson.executor, lesson.checkpointer)


def _restore_pcfg(_: FeatureDesign, saved: SavedPredictor) -> Predictor:
    from searncli.structured.pcfg.parser import Pcfg

    return Pcfg.restore(saved)


def _cube(model: Pcfg, settings: Config) -> Decoder:
    from searncli.structured.pcfg.parser import CubeParser
    from searncli.structured.pcfg.settings import CubeSettings

    return CubeParser(model, settings.read(CubeSettings, "cube"))


def _moves(mixture: Mixture, problem: Problem, beam: int) -> Iterable[ScoredDecision]:
    from searncli.searn.explanation import forks

    return forks(mixture, problem, beam)


def _parts(scorer: Any, problem: Problem, _: int) -> Iterable[ScoredDecision]:
    from searncli.structured.explanation import forks

    return forks(scorer, problem)


METHODS: Mapping[str, Method] = {
    "searn": Method(lambda task: task, _searn, lambda _, saved: Mixture.restore(saved), forks=_moves),
    "log-linear": Method(
        lambda task: task, _log_linear, lambda _, saved: Mixture.restore(saved), forks=_moves
    ),
    "hmm": Method(_hidden_chain, _count_hmm, _restore_hmm, pairwise=True, serial=True),
    "crf": Method(_chain, _descend, _restore_linear, pairwise=True, serial=True, forks=_parts),
    "arc-factored": Method(_arcs, _label_and_descend, _restore_linear, serial=True, forks=_parts),
    "pcfg": Method(_tagged_words, _count_pcfg, _restore_pcfg),
}

# For each `inference` but the default, the decoder that it makes of a trained model and the settings.
INFERENCES: Mapping[str, Callable[[Any, Config], Decoder]] = {"ilp": _ilp, "cube": _cube}
