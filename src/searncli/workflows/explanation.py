"""Why a model gave its output: each move, its rivals, and the features that told them apart."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from searncli.data import Corpus
from searncli.data.hashed_words import by_hash
from searncli.features.names import BIAS, FeatureNames
from searncli.pipeline.decoding.options import DecodingOptions
from searncli.pipeline.decoding.routing import by_case, without_stops
from searncli.pipeline.methods import DEFAULT_INFERENCE
from searncli.pipeline.model import Pipeline
from searncli.pipeline.stage import Stage
from searncli.runtime.errors import SearnError, log
from searncli.search.explanation import ScoredDecision, ScoreTerm
from searncli.search.protocols import tokenized

_NamesOf = Callable[[ScoreTerm], FeatureNames]
_CLOSE_LOG_ODDS = math.log(4)
_SENTENCES_AT_ONCE = 32  # every state's features are kept until its sentence is explained


@dataclass(unsafe_hash=True)
class Move:
    """A legal move, with its score and the features that make up the score."""

    name: str
    score: float
    features: dict[str, float]  # what each adds to the score; all moves of a step list the same ones
    rest: float  # what all other features add


@dataclass(unsafe_hash=True)
class Step:
    """One decision, with the move that was made and the best of the others."""

    stage: str  # the columns that the stage predicts
    decision: str
    places: dict[str, int]  # the words that it is about, as indices into the sentence
    move: Move
    rivals: list[Move]  # from the best down
    writes: bool = True  # whether the move puts a label, a span, an arc or words into the output
    is_close: bool = False  # whether the model finds some other move at least a quarter as likely


@dataclass(unsafe_hash=True)
class Explanation:
    """A sentence's words, and the decisions that produced its output."""

    words: list[str]
    steps: list[Step]


def feature_names(stage: Stage) -> list[FeatureNames]:
    """Return, for each decision of a stage, what turns its features into words."""
    features = stage.features
    return [
        FeatureNames(templates, decision.dense_names, features.parser, features.lexicon, extractor)
        for decision, templates, extractor in zip(
            features.design.decisions, features.templates, features.extractors, strict=True
        )
    ]


class Explainer:
    """Explains the moves of the task's own stages. A tagger shows only in the tags that features read."""

    def __init__(self, pipeline: Pipeline, options: DecodingOptions, rivals: int, features: int) -> None:
        if min(rivals, features) < 0:
            raise SearnError("cannot list fewer than 0 rivals or features; give 0 or more")
        if pipeline.rules:
            log.warning("explain shows the model without its rules, whose matches overrule it in decode")
        self._pipeline, self._options = pipeline, options
        self._explainer_of = partial(_StageExplainer, rivals=rivals, features=features)
        self._stages = list(map(self._explainer_of, pipeline.own_stages))

    def explain(self, blocks: Iterable[Corpus]) -> Iterator[Explanation]:
        for corpus in blocks:
            inputs = self._pipeline.inputs(corpus, self._options)
            for first in range(0, len(inputs), _SENTENCES_AT_ONCE):
                last = min(first + _SENTENCES_AT_ONCE, len(inputs))
                yield from self._explained(inputs.take(np.arange(first, last)))

    def _explained(self, inputs: Corpus) -> Iterator[Explanation]:
        pipeline, options = self._pipeline, self._options
        words = tokenized(pipeline.task, inputs).sentences("form")
        steps: list[list[Step]] = [[] for _ in words]
        shown, _ = without_stops(pipeline, pipeline.conventions.respelt(inputs), options)
        for model, sentences, part in by_case(pipeline, shown):
            known = part.with_layers(model.run_as_written(part, options).all_layers)
            for stage in self._stages if model is pipeline else map(self._explainer_of, model.own_stages):
                for sentence, step in stage.steps(known, options.beam or pipeline.usual_beam):
                    steps[sentences[sentence]].append(step)
        return map(Explanation, words, steps)


class _StageExplainer:
    """Explains the decisions of one stage."""

    def __init__(self, stage: Stage, rivals: int, features: int) -> None:
        method, inference = stage.config.general.method, stage.config.inference
        if not stage.method.explains:
            raise SearnError(
                f"the method {method} has counts, and no features to explain a choice by; "
                "see them with `searn inspect`, or train with method: searn"
            )
        if inference != DEFAULT_INFERENCE:
            raise SearnError(f"explain cannot follow inference: {inference}; give --set inference=dp")
        self._stage, self._names = stage, feature_names(stage)
        self._rivals, self._features = rivals, features

    def steps(self, corpus: Corpus, beam: int) -> Iterator[tuple[int, Step]]:
        """Yield each decision that the stage makes on a corpus, with the index of its sentence."""
        stage = self._stage
        choices = stage.method.scored_decisions(stage.biased_predictor, stage.problem(corpus), beam)
        met = by_hash(stage.values_in(corpus))
        # Decisions share one of these wherever they can, since it remembers the names that it has made.
        shared: dict[tuple[int, int], FeatureNames] = {}

        def names_of(term: ScoreTerm) -> FeatureNames:
            if (key := (term.decision, id(term.plan))) not in shared:
                shared[key] = self._names[term.decision].under(term.plan, met)
            return shared[key]

        for choice in choices:
            met.update(by_hash(choice.fact_values) if choice.fact_values else ())
            yield choice.sentence, self._step(choice, names_of)

    def _step(self, choice: ScoredDecision, names_of: _NamesOf) -> Step:
        others = [move for move in np.argsort(-choice.scores, kind="stable").tolist() if move != choice.made]
        shown = [choice.made, *others[: self._rivals]]
        amounts = [_amounts(choice.terms(move), names_of) for move in shown]
        listed = _deciding_features(amounts, self._features)
        made, *rivals = (
            Move(
                choice.name(move),
                float(choice.scores[move]),
                {name: own.get(name, 0.0) for name in listed},
                sum((own[name] for name in own if name not in listed), 0.0),
            )
            for move, own in zip(shown, amounts, strict=True)
        )
        places = {place: word for place, word in choice.places.items() if word >= 0}
        lead = made.score - float(choice.scores[others[0]]) if others else math.inf
        return Step(
            ",".join(self._stage.roles),
            choice.decision,
            places,
            made,
            rivals,
            writes=choice.writes,
            is_close=choice.scale * lead <= _CLOSE_LOG_ODDS,
        )


def _amounts(terms: Sequence[ScoreTerm], names_of: _NamesOf) -> dict[str, float]:
    """Return what each feature adds to a move's score, by the feature's name."""
    amounts: dict[str, float] = {}
    for term in terms:
        context, share = term.context, term.share
        for name, amount in term.classifier.contributions(names_of(term), term.rows, term.row, term.column):
            full = name if not context else context if name == BIAS else f"{context} {name}"
            amounts[full] = amounts.get(full, 0.0) + share * amount
    return {name: amount for name, amount in amounts.items() if amount}


def _deciding_features(amounts: Sequence[Mapping[str, float]], count: int) -> list[str]:
    """Choose `count` features to show.

    Two thirds most favour the first move over the second, and the rest least favour it.
    """
    made, rival, *_ = *amounts, dict[str, float]()
    names = sorted(dict.fromkeys(chain(*amounts)), key=lambda name: rival.get(name, 0) - made.get(name, 0))
    del names[count - count // 3 : max(len(names) - count // 3, 0)]
    return names
