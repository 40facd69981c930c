"""What a model is made of, and how its stages hand layers on to one another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from searncli.config import Config
from searncli.data import MISSING, Answers, Classes, Column, Corpus, Layer, Layers, Links, TaskLayers
from searncli.data.copies import Fingerprints
from searncli.data.gaps import filled_in
from searncli.data.layers import RULED
from searncli.data.letter_case import without_case
from searncli.data.shards import shards_of
from searncli.io.roles.for_taggers import given_tags
from searncli.pipeline.card import Card
from searncli.pipeline.conventions import Conventions
from searncli.pipeline.decoding.long_sentences import check_lengths, skipping_long
from searncli.pipeline.decoding.options import DecodingOptions
from searncli.pipeline.decoding.routing import run_in_parts
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.sections import DECODING_KEYS
from searncli.pipeline.stage import Stage
from searncli.runtime.lazy import Lazy
from searncli.search.protocols import FindsSpans
from searncli.search.task import Task
from searncli.structured.settings import InferenceSettings, MertSettings
from searncli.tasks import TAGGER
from searncli.text.known_words import KnownWords

if TYPE_CHECKING:
    from searncli.features.resources.resource import Resource
    from searncli.text.span_rules import SpanRules
    from searncli.text.span_splitter import SpanSplitter

_ENCODED_AT_ONCE = 8000  # words. A classifier keeps some kilobytes for each word whose vector it reads.


@dataclass(unsafe_hash=True)
class Iteration:
    """One row of a model's learning curve."""

    stage: str  # the columns that the stage predicts
    iteration: int
    beta: float
    examples: int
    dev: float | None  # None in a fit that learns from all the data, and so has nothing to be scored on
    seconds: float | None = None  # None after loading, since a model's file holds no times
    kept: bool = False  # whether this is the iteration that was chosen; known once the stage is trained
    agreement: float | None = None  # It takes the place of `dev` where a teacher labelled the dev sentences.


class ProseStages(NamedTuple):
    """The stages that split prose."""

    endings: Sequence[str]  # the tokens that may begin inside a run of letters, such as `n't`
    stages: Lazy[Sequence[Stage]]
    # The quotes that the stages expect to be curly. Only a model of format 1 or 2 has any.
    typeset: Sequence[str] = ()


@dataclass(frozen=True)
class Pipeline:
    """A model: taggers for the columns that its task reads, and then a stage for each target."""

    stages: Sequence[Stage]
    taggers: int  # how many of the first stages are taggers, which fill in tags that an input lacks
    layout: tuple[str, ...]  # the roles of the training file's columns, if it was a column file
    labels: Mapping[str, Sequence[str]]  # the values in training of each tagger's column, then of the task's
    words: KnownWords  # the training data's
    unknown_share: float  # the share of unknown words to expect in text like the training data
    knows_stops: bool  # whether the training sentences ended with stops
    stops_in_spans: Sequence[str]  # the final stops that belonged to a span there, and so count as words
    fingerprints: Fingerprints  # of the training sentences, so that a test set which repeats them is noticed
    data_hashes: Mapping[str, str]
    iterations: Sequence[Iteration]
    splitter: ProseStages | None = None  # learned from a treebank's text
    span_splitter: SpanSplitter | None = None  # learned from documents with spans
    rules: SpanRules | None = None
    card: Card = field(default_factory=Card)

    @property
    def config(self) -> ResolvedConfig:
        """Return the config of the last stage, which is that of the whole model."""
        return self.stages[-1].config

    @property
    def task(self) -> Task[Any]:
        """Return the task of the last stage, which reads, writes and scores for the whole model."""
        return self.stages[-1].task

    @cached_property
    def label_task(self) -> Task[Any]:
        """Return the task of the stage that writes the label."""
        return next(stage.task for stage in self.own_stages if self.layers.label in stage.roles)

    @cached_property
    def own_stages(self) -> Sequence[Stage]:
        """Return the stages that predict the task's targets."""
        return self.stages[self.taggers :]

    @cached_property
    def roles(self) -> list[str]:
        """Return the roles of the layers that the task writes."""
        return [role for stage in self.own_stages for role in stage.roles]

    @cached_property
    def layers(self) -> TaskLayers:
        return self.task.layers(self.task.settings)

    @property
    def known_labels(self) -> Sequence[str]:
        """Return the values that the task's label had in training."""
        return self.labels[self.layers.label]

    @property
    def output_labels(self) -> dict[str, list[str]]:
        """Return the labels that each of the task's stages can write, with those of any rules."""
        found = {}
        for stage in self.own_stages:
            labels = set(stage.task.output_labels())
            if self.layers.label in stage.roles:
                labels = {*(labels or self.known_labels), *(self.rules.labels if self.rules else ())}
            if labels:
                found[",".join(stage.roles)] = sorted(labels)
        return found

    @cached_property
    def encoder(self) -> Resource | None:
        """Return the encoder that the stages share, if any of them reads one."""
        return next(filter(None, (stage.features.encoder for stage in self.stages)), None)

    def encoded(self, corpus: Corpus) -> Corpus:
        """Return the corpus with its words' vectors, so that no stage has to encode it again."""
        if self.encoder is None:
            return corpus
        if not any(stage.drops_case for stage in self.stages):
            return self.encoder.encoded(corpus)
        return corpus.with_vectors(self.encoder.encoded(without_case(corpus).with_vectors(None)).vectors)

    @cached_property
    def usual_beam(self) -> int:
        """Return the beam to use when none is given.

        Weights that MERT tuned with a beam do badly without it.
        """
        is_tuned = "mert" in self.config.method.sections
        return self.config.section(MertSettings).beam if is_tuned else self.task.info.beam

    @cached_property
    def conventions(self) -> Conventions:
        return Conventions(self.words, self.task.info.labels_words)

    @cached_property
    def has_twins(self) -> bool:
        return any(stage.twin for stage in self.stages)

    @cached_property
    def for_caseless_text(self) -> Pipeline:
        return replace(self, stages=[stage.for_caseless_text() for stage in self.stages])

    @cached_property
    def unconstrained(self) -> Pipeline:
        return replace(self, stages=[stage.unconstrained() for stage in self.stages])

    @cached_property
    def sparse_features(self) -> list[str]:
        """Return the columns of the training data's layout in which some token had `_`, for no value."""
        known = [stage.features.lexicon.vocabularies for stage in self.stages]
        features = [role for role in self.layout if role not in ("form", *self.roles)]
        return [role for role in features if any("_" in each.get(role, ()) for each in known)]

    def check(self, resolved: ResolvedConfig) -> None:
        """Raise ValueError or SearnError unless the stages are as training makes them for this config."""
        if not 0 <= self.taggers < len(self.stages):
            raise ValueError("no stage is the task's own")
        if [stage.roles for stage in self.own_stages] != [target.roles for target in resolved.targets]:
            raise ValueError("the stages are not the task's")
        pairs = list(zip(self.own_stages, resolved.targets, strict=True))
        by_task = [stage for stage, target in pairs if not target.learned_by]
        by_others = [(stage, TAGGER) for stage in self.stages[: self.taggers]]
        by_others += [(stage, target.learned_by) for stage, target in pairs if target.learned_by]
        if any(stage.config.saved() != resolved.saved() for stage in by_task):
            raise ValueError("the stages are not the task's")
        if any(stage.config.name != task or len(stage.roles) != 1 for stage, task in by_others):
            raise ValueError("a stage that should be a tagger is none")
        tagged = [stage.roles[0] for stage in self.stages[: self.taggers]]
        if list(self.labels) != [*tagged, self.layers.label] or not {"form", *self.roles}.isdisjoint(tagged):
            raise ValueError("the labels are not those of the stages")
        named = [role for role in self.layout if role != "ignore"]
        if self.layout and ("form" not in named or len(set(named)) < len(named)):
            raise ValueError("the layout lacks words, or repeats a role")
        resolved.check_constraints(stage.task for stage in by_task)

    def with_settings(self, settings: Config) -> Pipeline:
        """Return the model with these settings applied. Only `DECODING_KEYS` are taken from them."""
        if "rules" in settings:
            from searncli.pipeline.rules import read_rules

            others = settings.only(*settings.keys() - {"rules"})
            return replace(self, rules=read_rules(settings, self.layers)).with_settings(others)
        given = settings.only(*DECODING_KEYS)
        if not given.keys():
            return self
        stages = [each for each in self.own_stages if each.config.name == self.config.name]
        saved = self.config.saved()  # all of these stages have the same
        if "inference" in given and given.read(InferenceSettings).inference != "ilp":
            # Only the ILP enforces constraints, so another inference drops the saved ones.
            saved = {name: value for name, value in saved.items() if not name.startswith("constraints.")}
        resolved = ResolvedConfig.of(Config.of(saved, "the model") | given, own=type(self.task))
        resolved.check_constraints(stage.task for stage in stages)
        if resolved.bias is None:  # Training has chosen it.
            resolved = resolved.with_bias(self.config.bias or 0)
        changed = [
            replace(stage, config=resolved.with_kind(stage.kind) if stage.kind else resolved)
            for stage in stages
        ]
        return replace(self, stages=[*self.stages[: -len(changed)], *changed])

    def decoding_facts(self, own_tags: int, options: DecodingOptions) -> dict[str, object]:
        """Return what a score's signature says of a decoding that made `own_tags` columns of tags."""
        has_tags = self.taggers or not set(self.task.info.tags).isdisjoint(self.roles)
        tags = "none" if not has_tags else "predicted" if own_tags == self.taggers else "given"
        return {"tags": tags, "beam": options.beam or self.usual_beam}

    def predict(self, corpus: Corpus, options: DecodingOptions) -> Answers:
        """Return the task's layers, with those tags that the corpus lacked."""
        inputs = self.inputs(corpus, options)
        return self.run(inputs, options).without_given_tags(inputs)

    def inputs(self, corpus: Corpus, options: DecodingOptions) -> Corpus:
        """Return what the stages may see of a corpus: its words, its tags, and any labels or spans to keep.

        This checks a block of sentences as a whole, so it comes before the block is split into jobs.
        """
        if not options.skip_long:
            check_lengths(corpus, self.config.data.max_length)
        kept: Layers = {}
        if self.rules:
            kept = {RULED: corpus.layers.get(RULED) or self.rules.among_words(corpus)}
        corpus = corpus.without_text().without([RULED])
        if options.keep_labels:
            kept = self._to_keep(corpus.with_layers(kept))
        if options.retag or len(corpus.layers) == 1:
            return corpus.only(["form"]).with_layers(kept)
        tag_sets = {stage.roles[0]: self.labels[stage.roles[0]] for stage in self.stages[: self.taggers]}
        remedy = "use --retag to have the model tag the words itself"
        tags = given_tags(corpus, tag_sets, self.known_labels, remedy)
        return corpus.without([*self.roles, *tag_sets]).with_layers({**tags, **kept})

    def _to_keep(self, corpus: Corpus) -> Layers:
        """Return the given labels, and those of the rules' spans that agree with them."""
        from searncli.pipeline.decoding.kept_labels import given_labels, warn_of_unknown_types
        from searncli.pipeline.decoding.ruled_spans import with_given_as_ruled, yielding_to_kept_labels

        label, task = self.layers.label, self.label_task
        if self.rules and isinstance(task, FindsSpans) and label not in self._kept_whole:
            foreign = set(self.rules.labels).difference(task.types)
            corpus = with_given_as_ruled(corpus, self.layers, foreign)
        tasks = [stage.task for stage in self.own_stages if stage.roles[0] not in self._kept_whole]
        given = given_labels(corpus, tasks, label, self.known_labels, self._kept_whole)
        if label in self._kept_whole and label in given and isinstance(task, FindsSpans):
            warn_of_unknown_types(corpus.with_layers(given), label, task.types)
        if not self.rules:
            return given
        return {**given, RULED: yielding_to_kept_labels(corpus.with_layers(given), self.layers)}

    def run(self, inputs: Corpus, options: DecodingOptions) -> Answers:
        """Decode any part of what `inputs` returned. A sentence's output does not depend on the others."""
        if options.skip_long:
            run = partial(self.run, options=replace(options, skip_long=False))
            return skipping_long(run, self.config.data.max_length, inputs)
        if self.encoder is None or inputs.tokens <= _ENCODED_AT_ONCE:
            return run_in_parts(self, inputs, options)
        shards = shards_of(np.arange(len(inputs)), inputs.lengths, _ENCODED_AT_ONCE)
        parts = [run_in_parts(self, inputs.take(shard).compacted(), options) for shard in shards]
        return Answers.concatenate(parts, [int(shard[0]) for shard in shards])

    def run_as_written(self, inputs: Corpus, options: DecodingOptions) -> Answers:
        """Decode sentences that are written as these very stages expect, and that have any vectors."""
        found = self._decode(inputs, options)
        if not options.confidence:
            return found
        from searncli.pipeline.decoding.confidence import with_confidences

        corpus = (inputs if found.ranking is None else inputs.take(found.ranking[0])).with_layers(found.tags)
        return with_confidences(self.own_stages, corpus, found, options.beam or self.usual_beam, options)

    def _decode(self, inputs: Corpus, options: DecodingOptions) -> Answers:
        """Run the stages in order.

        Each reads the layers of those before it. Only the last makes n-best lists.
        """
        beam, tags = options.beam or self.usual_beam, self._tags(inputs)
        corpus = inputs.with_layers(tags)
        label, layers = self.layers.label, dict[str, Layer]()
        *earlier, last = self.own_stages
        for stage in earlier:
            layers |= self._predict(stage, corpus.with_layers(layers), beam, options.keep_labels)
        corpus = corpus.with_layers(layers)
        if options.nbest is None:
            return Answers({**layers, **self._predict(last, corpus, beam, options.keep_labels)}, label, tags)
        is_kept_whole = options.keep_labels and last.roles[0] in self._kept_whole
        found = last.n_best(corpus, beam, options.nbest, options.keep_labels and not is_kept_whole)
        if is_kept_whole:
            from searncli.pipeline.decoding.kept_labels import alternatives_with_whole_answers

            found = alternatives_with_whole_answers(corpus, found)
        repeated = Answers(layers, label, tags).take(found.sentence, corpus.offsets)
        layers = {**repeated.layers, **found.layers}
        return Answers(layers, label, repeated.tags, ranking=(found.sentence, found.score))

    def _predict(self, stage: Stage, corpus: Corpus, beam: int, keep_labels: bool) -> Layers:
        if not (keep_labels and stage.roles[0] in self._kept_whole):
            return stage.predict(corpus, beam, keep_labels)
        from searncli.pipeline.decoding.kept_labels import with_whole_answers

        return with_whole_answers(corpus, stage.predict(corpus, beam))

    @cached_property
    def _kept_whole(self) -> list[str]:
        """Return the roles that `--keep-labels` takes as they are given, with no search around them."""
        targets = self.config.targets
        needed = [role for target in targets for role in target.needs]
        return [
            role for role, kind in self.layers.kinds.items() if role in needed or kind in (Classes, Links)
        ]

    def _tags(self, inputs: Corpus) -> dict[str, Column]:
        """Return each column of tags that the task reads: the input's, with its gaps filled by a tagger."""
        tags: dict[str, Column] = {}
        for stage in self.stages[: self.taggers]:
            (role,) = stage.roles
            given = inputs.layers[role].column if role in inputs.layers else None
            if given is None or MISSING in given.ids:
                found = stage.predict(inputs.with_layers(tags))[role].column
                given = found if given is None else filled_in(given, found)
            tags[role] = given
        return tags
