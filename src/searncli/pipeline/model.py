"""What a model is made of, and how its stages hand columns on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from searncli.config import Config
from searncli.data.confidences import CONFIDENCE
from searncli.data.corpus import MISSING, Column, Corpus
from searncli.data.gaps import filled_in
from searncli.data.tag_columns import given_tags
from searncli.features.vocabulary import Vocabulary
from searncli.pipeline.decoding.long_sentences import skipping_long
from searncli.pipeline.decoding.prediction import DecodingOptions, Prediction
from searncli.pipeline.resolved_config import DECODING_KEYS, ResolvedConfig
from searncli.pipeline.stage import Stage
from searncli.runtime.errors import SearnError, log
from searncli.structured.settings import InferenceSettings
from searncli.text.untokenized import unsplit_words

_PROSE_SAMPLE, _UNSPLIT_SHARE = 500, 0.02  # words of each block; prose has several times this share


@dataclass(unsafe_hash=True)
class Iteration:
    """One row of a model's learning curve."""

    stage: str  # the columns that the stage predicts
    iteration: int
    beta: float
    examples: int
    dev: float
    seconds: float | None = None  # a model's file holds no times
    kept: bool = False  # whether the model has this iteration's policy; known once the stage is trained


@dataclass(frozen=True)
class Stowed:
    """Stages as a model's file holds them, so that a command that has no use for them does not wait."""

    manifest: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Pipeline:
    stages: Sequence[Stage]
    taggers: int  # so many of the first stages only stand in for tags that an input lacks
    layout: tuple[str, ...]  # the roles of the training file's columns, if it was a column file
    labels: Mapping[str, Sequence[str]]  # the values in training of each tagger's column, then of the task's
    words: Sequence[str]
    unknown_share: float  # of the words in text like the training data
    data_hashes: Mapping[str, str]
    iterations: Sequence[Iteration]
    splitter: Stowed | None = None  # of prose into sentences and words

    @property
    def task(self) -> str:
        return str(self.stages[-1].settings["task"])

    @property
    def own_stages(self) -> Sequence[Stage]:
        """Those that predict the task's targets."""
        return self.stages[self.taggers :]

    @property
    def targets(self) -> list[tuple[str, ...]]:
        return [stage.roles for stage in self.own_stages]

    @property
    def roles(self) -> list[str]:
        return [role for roles in self.targets for role in roles]

    @property
    def usual_beam(self) -> int:
        """Weights that were tuned under a beam do badly without one."""
        return int(str(self.stages[-1].settings.get("mert.beam", 1)))

    def check(self, resolved: ResolvedConfig) -> None:
        """Raise ValueError or SearnError unless the stages are as training makes them for this recipe."""
        if not 0 <= self.taggers < len(self.stages):
            raise ValueError("no stage is the task's own")
        taggers, own = self.stages[: self.taggers], self.own_stages
        left = [stage for stage in own if resolved.task.leaves_to_tagger(stage.roles)]
        alike = [stage for stage in own if not resolved.task.leaves_to_tagger(stage.roles)]
        if self.targets != resolved.targets or any(s.settings != resolved.saved() for s in alike):
            raise ValueError("the stages are not the task's")
        if any(stage.settings["task"] != "pos" or len(stage.roles) != 1 for stage in [*taggers, *left]):
            raise ValueError("a stage that should be a tagger is none")
        tagged = [stage.roles[0] for stage in taggers]
        if list(self.labels) != [*tagged, self.roles[-1]] or not {"form", *self.roles}.isdisjoint(tagged):
            raise ValueError("the labels are not those of the stages")
        named = [role for role in self.layout if role != "ignore"]
        if self.layout and ("form" not in named or len(set(named)) < len(named)):
            raise ValueError("the layout lacks words, or repeats a role")
        resolved.check_constraints(stage.task for stage in alike)

    def searching(self, settings: Config) -> Pipeline:
        """With those of these keys that decoding may change. Leaving the ILP leaves its saved constraints."""
        if not (given := settings.only(*DECODING_KEYS)).keys():
            return self
        stages = [each for each in self.own_stages if each.settings["task"] == self.task]
        saved = stages[-1].settings  # all of these have the same
        if "inference" in given and given.read(InferenceSettings).inference != "ilp":
            saved = {name: value for name, value in saved.items() if not name.startswith("constraints.")}
        resolved = ResolvedConfig.of(Config.of(saved, "the model") | given, own=type(stages[-1].task))
        resolved.check_constraints(stage.task for stage in stages)
        own = [replace(stage, settings=resolved.saved()) for stage in stages]
        return replace(self, stages=[*self.stages[: -len(own)], *own])

    @property
    def max_length(self) -> int:
        return int(str(self.stages[-1].settings["data.max_length"]))

    def predict(self, corpus: Corpus, search: DecodingOptions) -> Prediction:
        inputs = self.inputs(corpus, search)
        return self.only_new(inputs, self.run(inputs, search))

    def inputs(self, corpus: Corpus, search: DecodingOptions) -> Corpus:
        """What the stages may see. This judges a block as a whole, so it comes before any split into jobs."""
        if not search.skip_long:
            check_lengths(corpus, self.max_length)
        kept: Mapping[str, Column] = {}
        if search.keep_labels:
            from searncli.pipeline.decoding.kept_labels import given_labels

            tasks = [stage.task for stage in self.own_stages]
            kept = given_labels(corpus, tasks, self.labels[self.roles[-1]])
        if search.retag:
            return corpus.only(["form"]).with_columns(kept)
        tag_sets = {stage.roles[0]: self.labels[stage.roles[0]] for stage in self.stages[: self.taggers]}
        remedy = "use --retag to have the model tag the words itself"
        given = given_tags(corpus, tag_sets, self.labels[self.roles[-1]], remedy)
        # No answers go further but those to keep.
        return corpus.without([*self.roles, *tag_sets]).with_columns({**given, **kept})

    def run(self, inputs: Corpus, search: DecodingOptions) -> Prediction:
        if search.skip_long:
            return skipping_long(
                partial(self.run, search=replace(search, skip_long=False)), self.max_length, inputs
            )
        found = self._decode(inputs, search)
        if not search.confidence:
            return found
        from searncli.pipeline.decoding.confidence import confidences

        corpus = (inputs if found.ranking is None else inputs.take(found.ranking[0])).with_columns(found.tags)
        beam = search.beam or self.usual_beam
        column = confidences(self.own_stages, corpus, found.columns, beam, search.keep_labels)
        return replace(found, columns={**found.columns, CONFIDENCE: column})

    def _decode(self, inputs: Corpus, search: DecodingOptions) -> Prediction:
        corpus, beam, keeping = inputs, search.beam or self.usual_beam, search.keep_labels
        tags: dict[str, Column] = {}
        columns: dict[str, Column] = {}
        for stage in self.stages[: self.taggers]:
            (role,) = stage.roles
            tags[role] = theirs = corpus.column(role)
            if (theirs.ids == MISSING).any():
                tags[role] = filled_in(theirs, stage.predict(corpus)[role])
                corpus = corpus.with_columns(tags)
        *earlier, last = self.own_stages
        for stage in earlier:
            columns |= stage.predict(corpus.with_columns(columns), beam, keeping)
        corpus = corpus.with_columns({**tags, **columns})
        if search.nbest is None:
            return Prediction({**columns, **last.predict(corpus, beam, keeping)}, tags)
        found = last.n_best(corpus, beam, search.nbest, keeping)
        repeated = corpus.take(found.sentence)
        columns = {**repeated.only(columns).columns, **found.columns}
        return Prediction(columns, repeated.only(tags).columns, (found.sentence, found.score))

    @staticmethod
    def only_new(inputs: Corpus, found: Prediction) -> Prediction:
        """Without the columns of tags that the input had in full."""
        lacked = [role for role in found.tags if (inputs.column(role).ids == MISSING).any()]
        return replace(found, tags={role: found.tags[role] for role in lacked})

    @cached_property
    def _known_words(self) -> Vocabulary:
        return Vocabulary(self.words)

    def warn_if_prose(self, corpus: Corpus) -> bool:
        """Warn if the first words of plain text have punctuation attached, as training's did not."""
        if self.stages[-1].task.tokenizes:
            return False
        form = corpus.column("form")
        words = [form.values[word] for word in form.ids[:_PROSE_SAMPLE].tolist()]
        if not (unsplit := unsplit_words(words)):
            return False
        unknown = np.flatnonzero(self._known_words.numbers(Column.of(unsplit)) == MISSING)
        if len(unknown) < _UNSPLIT_SHARE * len(words):
            return False
        log.warning(
            "%s: this looks like prose, with %r as one word; give --raw to split it into sentences and words",
            corpus.where(words.index(unsplit[unknown[0]])),
            unsplit[unknown[0]],
        )
        return True

    def warn_if_foreign(self, corpus: Corpus) -> bool:
        """Warn if so many words are unknown that the casing or the language looks wrong."""
        if self.stages[-1].task.warn_if_unprepared(corpus):
            return True
        numeric = [name for name, each in self.stages[-1].resources.items() if each.reads_input]
        if corpus.tokens and (lacked := [name for name in numeric if name not in corpus.columns]):
            advice = "the model takes them as unknown; if they are there, give --format columns or --columns"
            log.warning(
                "%s: there are no numbers in %s, so %s", corpus.files.values[0], ", ".join(lacked), advice
            )
            return True
        if corpus.tokens < 50:
            return False
        unknown = np.mean(self._known_words.numbers(corpus.column("form")) == MISSING)
        foreign = bool(unknown > (1 + self.unknown_share) / 2)
        if foreign:
            name = corpus.files.values[0]
            log.warning(
                "%s: most words are unknown to the model; is the casing or the language another?", name
            )
        return foreign


def check_lengths(corpus: Corpus, most: int) -> None:
    for sentence in np.flatnonzero(corpus.lengths > most)[:1].tolist():
        raise SearnError(
            f"{corpus.where(corpus.offsets[sentence])}: this sentence has {corpus.lengths[sentence]:,} "
            f"words, and the limit is {most:,}; split it, raise data.max_length, or decode with --skip-long"
        )
