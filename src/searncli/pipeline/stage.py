"""A stage predicts some columns from others: a task, its features, and a learned policy."""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, product
from typing import TYPE_CHECKING, Any

import numpy as np

from searncli.config import JSON, Config
from searncli.data.corpus import Column, Corpus
from searncli.features.dense import DenseFeatures, is_real
from searncli.features.extractor import Extractor
from searncli.features.lexicon import Lexicon
from searncli.features.templates import Atom, Template, TemplateParser
from searncli.pipeline.methods import INFERENCES
from searncli.runtime.arrays import Hashes, ranges
from searncli.runtime.random import derive
from searncli.search.predictor import Alternatives, Decoder, FeatureDesign, Predictor
from searncli.search.problem import Problem
from searncli.search.task import Decision, Task

if TYPE_CHECKING:
    from searncli.features.resources.resource import Resources


@dataclass(frozen=True)
class Stage:
    settings: Mapping[str, JSON]  # what it was trained with, the task's name among them
    task: Task[Any]
    design: FeatureDesign
    columns: Sequence[str]  # all that its templates may name: the input's, and those that the task adds
    templates: Sequence[Sequence[Template]]  # [decision]
    lexicon: Lexicon
    policy: Predictor
    resources: Resources = field(default_factory=dict)  # those among its columns

    @property
    def roles(self) -> tuple[str, ...]:
        return self.task.roles

    @cached_property
    def _atoms(self) -> list[list[tuple[Atom, ...]]]:
        parser = TemplateParser(self.design.schema, self.columns, self.lexicon.patterns)
        return [list(map(parser.parse, each)) for each in self.templates]

    @cached_property
    def gauges(self) -> list[DenseFeatures]:
        """[decision]."""
        widths = (widths_for(each, self.resources) for each in self.design.decisions)
        return [
            DenseFeatures([each[0] for each in templates if is_real(each, self.design.schema, own)], own)
            for templates, own in zip(self._atoms, widths, strict=True)
        ]

    @cached_property
    def extractors(self) -> list[Extractor]:
        schema = self.design.schema
        return [
            Extractor(
                [each for each in own if not is_real(each, schema, dense_features.widths)],
                schema,
                self.lexicon,
                dense_features=dense_features,
            )
            for own, dense_features in zip(self._atoms, self.gauges, strict=True)
        ]

    def check(self) -> None:
        """Raise ValueError unless the templates fit the design, the columns and the lexicon."""
        design = self.design
        if len(self.templates) != len(design.decisions) or "form" not in self.columns:
            raise ValueError("the templates are incomplete")
        for decision, template in product(range(len(self.templates)), chain(*self.templates)):
            if design.placed(decision, template) not in (None, template):
                raise ValueError("a template is not as its decision takes it")
        read = {atom.attribute for own in self._atoms for each in own for atom in each if atom.place}
        if read - design.schema.marks.keys() != self.lexicon.vocabularies.keys():
            raise ValueError("the vocabularies are not those of the templates")

    @cached_property
    def decoder(self) -> Decoder:
        search = INFERENCES.get(str(self.settings.get("inference")))
        return (
            self.policy if search is None else search(self.policy, Config.of(self.settings, "the settings"))
        )

    @property
    def in_training(self) -> Stage:
        """With the default inference, so that no constraint can fail on a training sentence."""
        return replace(self, settings={**self.settings, "inference": "dp"})

    def problem(
        self, corpus: Corpus, seeds: Hashes, annotations: Mapping[str, Column] | None = None
    ) -> Problem:
        corpus = self.task.tokenized(corpus)
        inputs = corpus.only(self.columns)
        if annotations is None:
            annotations = self.task.annotate(inputs, training=False)
        tokens = self.lexicon.encode(with_resources(inputs, self.resources).with_columns(annotations))
        reals = {name: each.reals(inputs) for name, each in self.resources.items() if each.width}
        tokens = replace(tokens, reals=reals)
        corpus = corpus.with_columns(
            {name: annotations[name] for name in self.task.needs if name in annotations}
        )
        return Problem(self.task, self.extractors, corpus.only([*self.columns, *self.roles]), tokens, seeds)

    def to_decode(self, corpus: Corpus, keeping: bool = False) -> Problem:
        """It sees the corpus's answers only if it is to keep them."""
        problem = self.problem(corpus if keeping else corpus.only(self.columns), seeds_of_words(corpus))
        return replace(problem, keeping=keeping)

    def predict(self, corpus: Corpus, beam: int = 1, keeping: bool = False) -> Mapping[str, Column]:
        found = self.decoder.decode(self.to_decode(corpus, keeping), beam)
        if keeping:
            from searncli.pipeline.decoding.kept_labels import kept

            return kept(self.task, corpus, found)
        return found

    def n_best(self, corpus: Corpus, beam: int, count: int, keeping: bool = False) -> Alternatives:
        """At most `count` distinct outputs for each sentence."""
        found = self.decoder.n_best(self.to_decode(corpus, keeping), beam, count)
        if keeping:
            from searncli.pipeline.decoding.kept_labels import kept_alternatives

            found = kept_alternatives(self.task, corpus, found)
        outputs = corpus.only(["form"]).take(found.sentence).with_columns(found.columns)
        spelt = zip(*(map(tuple, outputs.sentences(role)) for role in self.roles), strict=True)
        kept: dict[int, dict[object, int]] = {}
        for row, (sentence, output) in enumerate(zip(found.sentence.tolist(), spelt, strict=True)):
            kept.setdefault(sentence, {}).setdefault(output, row)
        rows = np.array([row for own in kept.values() for row in list(own.values())[:count]], np.int64)
        return Alternatives(
            found.sentence[rows], found.score[rows], outputs.take(rows).only(self.roles).columns
        )


def widths_for(decision: Decision, resources: Resources) -> dict[str, int]:
    """How many numbers each has, of those with any. Untuned weights leave no room for further measures."""
    return {name: each.width for name, each in resources.items() if each.width and not decision.untuned}


def with_resources(corpus: Corpus, resources: Resources) -> Corpus:
    return corpus.with_columns({name: each.column(corpus) for name, each in resources.items()})


def seeds_of_words(corpus: Corpus) -> Hashes:
    """[sentence]; a mixture decodes a sentence the same way wherever it stands."""
    form = corpus.column("form").compacted()
    words = np.fromiter(map(zlib.crc32, map(str.encode, form.values)), np.uint64)[form.ids]
    totals = np.concatenate([np.zeros(1, np.uint64), np.cumsum(derive(words, ranges(0, corpus.lengths)))])
    return np.diff(totals[corpus.offsets])
