"""The `pos` task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from searncli.config import key
from searncli.data import MISSING, Column, Corpus, Layers
from searncli.data.chunks import looks_like_chunks
from searncli.data.gaps import (
    PARTIAL_HELP,
    PARTIAL_REMEDY,
    check_partial_loss,
    check_partial_targets,
    require_known,
    require_labels,
)
from searncli.features.templates import FeatureSchema, Template, parse_template_table
from searncli.io.formats.writing import TAG_FIELDS
from searncli.metrics.report import Report
from searncli.metrics.tags import score_tags, wrong_tokens
from searncli.runtime.arrays import Floats, Ints
from searncli.runtime.errors import SearnError, log
from searncli.runtime.tables import Tables, checked_strings
from searncli.search.checkable import CheckableTask, numbered_words
from searncli.search.oracle import Oracle
from searncli.search.protocols import (
    Annotates,
    ChecksTruth,
    Constrainable,
    ItemizesErrors,
    LearnsProse,
    PartialLabels,
)
from searncli.search.reading import LabelledWords
from searncli.search.task import Decision, Target, TaskInfo
from searncli.tasks.tagging import templates
from searncli.tasks.tagging.dictionary import Dictionaries
from searncli.tasks.tagging.oracle import TagOracle
from searncli.tasks.tagging.partial import PartialLabelOracle
from searncli.tasks.tagging.space import LeftToRight
from searncli.tasks.tagging.state import Labelling
from searncli.tasks.tagging.targets import RAW_HELP, tag_targets
from searncli.tasks.true_losses import loss_of_errors

if TYPE_CHECKING:
    from searncli.metrics.breakdown import Breakdown


def _require_a_column(roles: tuple[str, ...]) -> tuple[str, ...]:
    if not roles:
        raise ValueError("name at least one column")
    return roles


@dataclass(frozen=True)
class TaggingSettings:
    """The config keys of tagging."""

    loss: str = key(
        "hamming",
        "The loss that SEARN minimises. `hamming` counts wrongly labelled words, and `zero-one` counts "
        "sentences with any error.",
        choices=("hamming", "zero-one"),
    )
    target: tuple[str, ...] = key(
        ("upos",),
        "The CoNLL-U columns to predict, each with the help of those before it.",
        choices=TAG_FIELDS,
        name="data.target",
        parse=_require_a_column,
    )
    raw: bool = key(True, RAW_HELP, name="data.raw")
    partial: bool = key(False, PARTIAL_HELP, name="data.partial")

    def __post_init__(self) -> None:
        check_partial_loss(self.partial, self.loss)
        check_partial_targets(self.partial, self.target)


def _labels(settings: TaggingSettings, truth: Corpus, role: str) -> Column:
    """Return the true labels. A missing label stays missing only if the data is partly labelled."""
    return truth.column(role) if settings.partial else truth.column(role).filled()


class Tagging(
    CheckableTask[Labelling],
    Annotates,
    ChecksTruth,
    Constrainable,
    ItemizesErrors,
    LearnsProse,
    PartialLabels,
):
    """Gives each word one label, from left to right."""

    info = TaskInfo(
        TaggingSettings,
        output_formats=("conllu", "columns", "csv", "tagged"),
        methods=("searn", "hmm", "crf"),
        reader=LabelledWords(
            "a column file with the label last, or the CoNLL-U field that data.target names"
        ),
        labels_words=True,
        leans_on_case=True,
    )
    metric = "accuracy"

    def __init__(self, settings: TaggingSettings, roles: Sequence[str], tables: Tables) -> None:
        super().__init__(settings, roles, tables)
        self.labels = checked_strings(tables, "labels", fewest=1)
        self.decisions = [Decision("label", self.labels)]
        self.schema = FeatureSchema({"w": 1}, {"label": self.labels})
        self._dictionaries = Dictionaries(tables)

    @classmethod
    def defaults(cls, settings: TaggingSettings, preset: str) -> Mapping[str, Any]:
        return {"liblinear.c": 0.08, "searn.folds": 2} if preset == "default" else {}

    @classmethod
    def targets(cls, settings: TaggingSettings) -> Sequence[Target]:
        return tag_targets(settings.target)

    @classmethod
    def learns_prose(cls, settings: TaggingSettings) -> bool:
        return settings.raw

    @classmethod
    def is_partial(cls, settings: TaggingSettings) -> bool:
        return settings.partial

    @classmethod
    def check_truth(cls, settings: TaggingSettings, roles: Sequence[str], truth: Corpus) -> None:
        if roles[0] != "feats" and not settings.partial:
            require_labels(truth, roles[0])
            if "_" in truth.column(roles[0]).counts():
                log.warning(
                    "%s: _ is read as a label like any other; %s", truth.files.values[0], PARTIAL_REMEDY
                )
        if truth.layout and truth.tokens >= 100 and len(labels := truth.column(roles[0]).counts()) == 1:
            log.warning(
                "%s: every label is %r; name the right column with --columns", truth.where(0), *labels
            )
        if looks_like_chunks(truth.column(roles[0])):
            log.warning(
                "%s: these labels look like chunks; --task chunk or ner would suit them", truth.where(0)
            )

    @classmethod
    def prepare(cls, settings: TaggingSettings, roles: Sequence[str], truth: Corpus) -> Tables:
        labels = _labels(settings, truth, roles[0])
        if not labels.counts():
            raise SearnError(
                f"{truth.files.values[0]}: there is no {roles[0]} to learn from; label more words"
            )
        return {"labels": sorted(labels.counts()), **Dictionaries.prepare(truth, labels)}

    def annotate(self, corpus: Corpus, *, training: bool) -> Mapping[str, Column]:
        if training:
            return Dictionaries.held_out(corpus, _labels(self.settings, corpus, self.roles[0]))
        return self._dictionaries.look_up(corpus)

    def without_look_ups(self, tables: Tables) -> Tables:
        return {**tables, **Dictionaries.emptied()}

    def output_labels(self) -> Sequence[str]:
        return self.labels

    def templates(self, decision: int, tags: Sequence[str], others: Sequence[str]) -> Sequence[Template]:
        columns = [*tags, *others]
        return parse_template_table(
            templates.WORDS, templates.HISTORY, templates.DICTIONARY, *map(templates.COLUMN.format, columns)
        )

    def start(self, corpus: Corpus) -> Labelling:
        return Labelling.start(self, LeftToRight(len(self.labels)), corpus)

    def output(self, state: Labelling) -> Layers:
        return {self.roles[0]: Column(self.labels, state.label)}

    def oracle(self, truth: Corpus) -> Oracle[Labelling]:
        if self.settings.partial:
            return self.partial_oracle(truth)
        return TagOracle(truth, self.roles[0], self.labels, self.settings.loss)

    def partial_oracle(self, given: Corpus) -> Oracle[Labelling]:
        column = given.column(self.roles[0])
        labels = column.encode({label: number for number, label in enumerate(self.labels)})
        permitted = (column.ids == MISSING)[:, None] | (labels[:, None] == np.arange(len(self.labels)))
        return PartialLabelOracle(given.offsets, permitted)

    def check_given(self, given: Corpus) -> None:
        require_known(given, self.roles[0], self.labels)

    def constraint_labels(self) -> Mapping[str, Sequence[int]]:
        return {label: [number] for number, label in enumerate(self.labels)}

    @classmethod
    def score(
        cls, settings: TaggingSettings, roles: Sequence[str], gold: Corpus, predicted: Corpus
    ) -> Report:
        return score_tags(gold, predicted, *roles, partial=settings.partial)

    @classmethod
    def itemize(
        cls, settings: TaggingSettings, roles: Sequence[str], gold: Corpus, predicted: Corpus
    ) -> "Breakdown":
        from searncli.metrics.itemize import itemize_tags

        return itemize_tags(gold, predicted, roles, settings.partial)

    @classmethod
    def check_truths(
        cls, settings: TaggingSettings, roles: Sequence[str], length: int, data: Corpus | None
    ) -> Corpus:
        return numbered_words({roles[0]: list(product("AB", repeat=length))})

    def true_losses(self, truth: Corpus, sentences: Ints, output: Layers) -> Floats:
        gold = truth.take(sentences)
        return loss_of_errors(wrong_tokens(gold, gold.with_layers(output), self.roles[0]), self.settings.loss)
