"""The `class` task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from searncli.data import Classes, Column, Corpus, Layers
from searncli.data.layers import CLASS
from searncli.data.word_vectors import CONTEXT, DEVIATION, WordVectors
from searncli.features.templates import FeatureSchema, Template, parse_template_table
from searncli.io.formats.contract import TOOL_FORMATS
from searncli.metrics.classes import classes_of, score_classes, wrong_classes
from searncli.metrics.report import Report
from searncli.runtime.arrays import Floats, Ints, owners, run_sums
from searncli.runtime.errors import SearnError
from searncli.runtime.tables import Tables, checked_numbers, checked_strings
from searncli.search.checkable import CheckableTask
from searncli.search.protocols import ItemizesErrors, PoolsVectors, WeighsAnswers
from searncli.search.reading import WholeTexts
from searncli.search.task import Decision, Target, TaskInfo
from searncli.tasks.classification.state import Classifying, ClassOracle, first_uses, places_of

if TYPE_CHECKING:
    from searncli.metrics.breakdown import Breakdown

ANY_LENGTH = 1_000_000_000  # the default of `data.max_length`, for a task that reads whole texts
# Features read so many distinct words of a text: enough for nearly all training texts, within these bounds.
_NARROWEST, _WIDEST, _COVERED = 32, 2000, 0.99
_MOST_WORDS = 12_000_000  # in all training texts together, which keeps their examples under a gigabyte

_TEMPLATES = """
    w.norm | pair.norm pair+1.norm | w.norm.prefix3 | w.norm.prefix5 | w.norm.suffix3
    first.norm | first.norm first+1.norm | last.norm
"""


@dataclass(frozen=True)
class ClassSettings:
    """The task has no config keys of its own."""


class Classification(CheckableTask[Classifying], ItemizesErrors, PoolsVectors, WeighsAnswers):
    """Chooses a text's class in one move, from the bag of its words."""

    info = TaskInfo(
        ClassSettings,
        output_formats=("jsonl", "csv", *TOOL_FORMATS),
        reader=WholeTexts("a CSV file or JSON objects, with a text and its class in each"),
        labels_words=True,
    )
    metric = "accuracy"

    def __init__(self, settings: ClassSettings, roles: Sequence[str], tables: Tables) -> None:
        super().__init__(settings, roles, tables)
        self.labels = checked_strings(tables, "labels", fewest=1)
        self._width = int(checked_numbers(tables, "width", np.int64, 1, least=2, most=_WIDEST)[0])
        self.schema = FeatureSchema(
            {"first": 1, "last": 1, "w": self._width, "pair": self._width}, is_a_bag=True
        )
        self.decisions = [
            Decision("class", self.labels, focus=("w",), encoded=("first",), in_context=("first", "last"))
        ]

    @classmethod
    def defaults(cls, settings: ClassSettings, preset: str) -> Mapping[str, Any]:
        return {
            "searn.iterations": 1,  # The one decision always meets the same states.
            "liblinear.c": 0.03,
            "features.min_count": 1,
            "network.context_layers": 0,
            "data.max_length": ANY_LENGTH,
        }

    @classmethod
    def targets(cls, settings: ClassSettings) -> Sequence[Target]:
        return [Target((CLASS,), layer=Classes, whole_texts=True)]

    @classmethod
    def prepare(cls, settings: ClassSettings, roles: Sequence[str], truth: Corpus) -> Tables:
        labels = sorted(classes_of(truth).counts())
        if len(labels) < 2:
            raise SearnError(
                f"{truth.files.values[0]}: every text has the class {', '.join(labels)}, so there is "
                "nothing to tell apart; give texts of another class too"
            )
        needed = np.quantile(run_sums(first_uses(truth)[0], truth.offsets), _COVERED)
        width = np.clip(min(2 * needed, _MOST_WORDS // len(truth)), _NARROWEST, _WIDEST)
        return {"labels": labels, "width": np.array([width], np.int64)}

    def output_labels(self) -> Sequence[str]:
        return self.labels

    def templates(self, decision: int, tags: Sequence[str], others: Sequence[str]) -> Sequence[Template]:
        return parse_template_table(_TEMPLATES, *(f"w.{role}" for role in (*tags, *others)))

    def pooled(self, vectors: WordVectors, offsets: Ints) -> WordVectors:
        """Give each word its text's mean vector, at a word's usual size. A context layer's states stay."""
        if vectors.source == CONTEXT or vectors.width == 1:
            return vectors
        means = np.zeros((len(offsets) - 1, vectors.width), np.float32)
        for text in np.flatnonzero(np.diff(offsets)).tolist():
            means[text] = vectors.table[vectors.rows[offsets[text] : offsets[text + 1]]].sum(
                axis=0, dtype=np.int64
            )
        means *= DEVIATION / np.sqrt(np.square(means, dtype=np.float64).mean(axis=1, keepdims=True)).clip(
            min=1e-9
        )
        return WordVectors(np.rint(means).clip(-127, 127).astype(np.int8), owners(offsets), vectors.source)

    def start(self, corpus: Corpus) -> Classifying:
        rows, places = np.arange(len(corpus)), places_of(corpus, self._width)
        return Classifying(rows, corpus.offsets, np.full(len(corpus), -1), places, len(self.labels))

    def output(self, state: Classifying) -> Layers:
        return {CLASS: Classes.of(Column(self.labels, state.choice), state.cells)}

    def weighed(
        self, output: Layers, state: Classifying, rows: Ints, moves: Ints, probabilities: Floats
    ) -> Layers:
        confidence = np.full(len(state), np.nan)
        confidence[rows] = probabilities
        return {CLASS: Classes(output[CLASS].column, confidence[owners(state.cells)])}

    def oracle(self, truth: Corpus) -> ClassOracle:
        return ClassOracle(classes_of(truth).encode({label: n for n, label in enumerate(self.labels)}))

    @classmethod
    def score(cls, settings: ClassSettings, roles: Sequence[str], gold: Corpus, predicted: Corpus) -> Report:
        return score_classes(gold, predicted)

    @classmethod
    def itemize(
        cls, settings: ClassSettings, roles: Sequence[str], gold: Corpus, predicted: Corpus
    ) -> "Breakdown":
        from searncli.metrics.itemize import itemize_classes

        return itemize_classes(gold, predicted)

    def true_losses(self, truth: Corpus, sentences: Ints, output: Layers) -> Floats:
        gold = truth.take(sentences)
        return wrong_classes(gold, gold.with_layers(output)).astype(np.float64)

    @classmethod
    def check_truths(
        cls, settings: ClassSettings, roles: Sequence[str], length: int, data: Corpus | None
    ) -> Corpus:
        words = Corpus.of(form=[[f"w{n + 1}" for n in range(length)]] * 3)
        return words.with_layers({CLASS: Classes.of(Column.of("ABC"), words.offsets)})
