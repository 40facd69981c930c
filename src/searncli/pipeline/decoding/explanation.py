"""Why a model gave its output: each move, its rivals, and the features that told them apart."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from searncli.data.corpus import Corpus
from searncli.features.names import BIAS, FeatureNames
from searncli.features.templates import TemplateParser
from searncli.learners.linear.contributions import contributions
from searncli.pipeline.decoding.prediction import DecodingOptions
from searncli.pipeline.methods import METHODS
from searncli.pipeline.model import Pipeline
from searncli.pipeline.stage import Stage, seeds_of_words
from searncli.runtime.errors import SearnError
from searncli.search.explanation import ScoredDecision, ScoreTerm

_SENTENCES_AT_ONCE = 32  # every state's features are kept until its sentence is told


@dataclass(unsafe_hash=True)
class Move:
    name: str
    score: float
    features: dict[str, float]  # what each adds to the score; all moves of a step list the same ones
    rest: float  # what all other features add


@dataclass(unsafe_hash=True)
class Step:
    stage: str  # the columns that the stage predicts
    decision: str
    places: dict[str, int]  # the words that it is about, as indices into the sentence
    move: Move
    rivals: list[Move]  # from the best down


@dataclass(unsafe_hash=True)
class Explanation:
    words: list[str]
    steps: list[Step]


def feature_names(stage: Stage) -> list[FeatureNames]:
    """[decision]."""
    parser = TemplateParser(stage.design.schema, stage.columns, stage.lexicon.patterns)
    return [
        FeatureNames(templates, decision.dense_names, parser, stage.lexicon, extractor)
        for decision, templates, extractor in zip(
            stage.design.decisions, stage.templates, stage.extractors, strict=True
        )
    ]


class Explainer:
    """It tells the moves of the task's own stages. A tagger's show only as the tags that features read."""

    def __init__(self, pipeline: Pipeline, search: DecodingOptions, rivals: int, features: int) -> None:
        if min(rivals, features) < 0:
            raise SearnError("cannot list fewer than 0 rivals or features; give 0 or more")
        self._pipeline, self._search = pipeline, search
        self._tellers = [_Teller(stage, rivals, features) for stage in pipeline.own_stages]

    def explain(self, blocks: Iterable[Corpus]) -> Iterator[Explanation]:
        for corpus in blocks:
            yield from self._of_block(corpus)

    def _of_block(self, corpus: Corpus) -> Iterator[Explanation]:
        pipeline, search = self._pipeline, self._search
        inputs = pipeline.inputs(corpus, search)
        found = pipeline.run(inputs, search)
        known = inputs.with_columns(found.all_columns)  # a stage reads only its own columns
        for first in range(0, len(known), _SENTENCES_AT_ONCE):
            some = known.take(np.arange(first, min(first + _SENTENCES_AT_ONCE, len(known))))
            words = pipeline.stages[-1].task.tokenized(some).sentences("form")
            steps: list[list[Step]] = [[] for _ in words]
            for teller in self._tellers:
                for sentence, step in teller.steps(some, search.beam or pipeline.usual_beam):
                    steps[sentence].append(step)
            yield from map(Explanation, words, steps)


class _Teller:
    """Of one stage."""

    def __init__(self, stage: Stage, rivals: int, features: int) -> None:
        method, inference = str(stage.settings["method"]), stage.settings.get("inference", "dp")
        if (forks := METHODS[method].forks) is None:
            raise SearnError(
                f"the method {method} has counts, and no features to explain a choice by; "
                "see them with `searn inspect`, or train with method: searn"
            )
        if inference != "dp":
            raise SearnError(f"explain cannot follow inference: {inference}; give --set inference=dp")
        self._stage, self._forks, self._names = stage, forks, feature_names(stage)
        self._rivals, self._features = rivals, features

    def steps(self, corpus: Corpus, beam: int) -> Iterator[tuple[int, Step]]:
        stage = self._stage
        problem = stage.problem(corpus.only(stage.columns), seeds_of_words(corpus))
        return ((fork.sentence, self._step(fork)) for fork in self._forks(stage.policy, problem, beam))

    def _step(self, fork: ScoredDecision) -> Step:
        others = [move for move in np.argsort(-fork.scores, kind="stable").tolist() if move != fork.made]
        shown = [fork.made, *others[: self._rivals]]
        amounts = [self._amounts(fork.terms(move)) for move in shown]
        listed = _deciding(amounts, self._features)
        made, *rivals = (
            Move(
                fork.name(move),
                float(fork.scores[move]),
                {name: own.get(name, 0.0) for name in listed},
                sum((own[name] for name in own if name not in listed), 0.0),
            )
            for move, own in zip(shown, amounts, strict=True)
        )
        places = {place: word for place, word in fork.places.items() if word >= 0}
        return Step(",".join(self._stage.roles), fork.decision, places, made, rivals)

    def _amounts(self, terms: Sequence[ScoreTerm]) -> dict[str, float]:
        amounts: defaultdict[str, float] = defaultdict(float)
        for term in terms:
            names = self._names[term.decision]
            for name, amount in contributions(term.classifier, names, term.rows, term.row, term.column):
                full = term.context or name if name == BIAS else f"{term.context} {name}".lstrip()
                amounts[full] += term.share * amount
        return {name: amount for name, amount in amounts.items() if amount}


def _deciding(amounts: Sequence[Mapping[str, float]], count: int) -> list[str]:
    """The features that most favour the first move over the second; a third are those that least do."""
    made, rival, *_ = *amounts, dict[str, float]()
    names = sorted(dict.fromkeys(chain(*amounts)), key=lambda name: rival.get(name, 0) - made.get(name, 0))
    del names[count - count // 3 : max(len(names) - count // 3, 0)]
    return names
