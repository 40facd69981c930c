"""The `const` task."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from searncli.config import key
from searncli.data import Corpus, Layers
from searncli.data.trees import TREE, read_brackets, write_brackets
from searncli.features.templates import FeatureSchema, Template, parse_template_table
from searncli.metrics.brackets import score_brackets
from searncli.metrics.report import Report
from searncli.metrics.spans import span_counts
from searncli.runtime.arrays import Bools, Floats, Ints, owners
from searncli.runtime.errors import SearnError
from searncli.runtime.tables import Tables, checked_strings
from searncli.search.checkable import CheckableTask, numbered_words
from searncli.search.protocols import ChecksTruth, ItemizesErrors, PlacesStops
from searncli.search.reading import LabelledWords
from searncli.search.task import Decision, Target, TaskInfo
from searncli.tasks.constituency import templates
from searncli.tasks.constituency.chains import Chains, collapse
from searncli.tasks.constituency.oracle import BracketOracle
from searncli.tasks.constituency.space import ShiftCombine
from searncli.tasks.constituency.state import SIZES, STRUCTURE, VISIBLE_SPANS, SpanStack
from searncli.tasks.f1 import SMOOTHING_HELP
from searncli.tasks.true_losses import loss_of_matches

if TYPE_CHECKING:
    from searncli.metrics.breakdown import Breakdown


@dataclass(frozen=True)
class ConstituencySettings:
    """The config keys of constituency parsing."""

    loss: str = key(
        "f1",
        "The loss that SEARN minimises in each sentence: one minus the F1 of its brackets.",
        choices=("f1",),
    )
    f1_smoothing: float = key(20.0, SMOOTHING_HELP, minimum=0)


class Constituency(CheckableTask[SpanStack], ChecksTruth, ItemizesErrors, PlacesStops):
    """Builds a phrase-structure tree by shifting, combining and labelling spans (Cross and Huang 2016)."""

    info = TaskInfo(
        ConstituencySettings,
        output_formats=("ptb", "columns", "csv"),
        methods=("searn", "pcfg"),
        reader=LabelledWords("Penn Treebank brackets, or a column file with the tree last"),
        tags=("xpos",),
        labels_words=True,
        pool_words=200_000,
    )
    metric = "f1"
    check_lengths = (4, 5)

    def __init__(self, settings: ConstituencySettings, roles: Sequence[str], tables: Tables) -> None:
        super().__init__(settings, roles, tables)
        self.chains = Chains(checked_strings(tables, "chains", fewest=1))
        labels, sizes = ["no label", *self.chains.names[1:]], list(map(str, SIZES))
        self.decisions = [
            Decision(
                "structure",
                ["shift", "combine"],
                focus=("label0", "s0-1", "s0", "e0", "b"),
                encoded=("s1-1", "s1", "s0-1", "s0", "e0", "b"),
                writes=False,
            ),
            Decision(
                "label", labels, focus=("s0-1", "s0", "e0", "e0+1"), writes=list(map(bool, self.chains.names))
            ),
        ]
        spans, facts = range(VISIBLE_SPANS), {"label": labels, "size": sizes, "children": sizes}
        self.schema = FeatureSchema(
            {"b": 1} | {f"{edge}{down}": 1 for down in spans for edge in "selr"},
            {"opens": labels, "closes": labels},
            {f"{fact}{down}": values for fact, values in facts.items() for down in spans},
        )

    @classmethod
    def defaults(cls, settings: ConstituencySettings, preset: str) -> Mapping[str, Any]:
        if preset == "classic":
            # Rolling the policy out would finish the parse once for every chain at every span.
            return {"f1_smoothing": 0, "searn.rollout": "optimal"}
        return {
            "tags": "predicted",
            "liblinear.c": 0.03,
            "features.min_count": 2,
        }

    @classmethod
    def targets(cls, settings: ConstituencySettings) -> Sequence[Target]:
        return [Target((TREE,), count_labels=_count_phrase_labels)]

    @classmethod
    def check_truth(cls, settings: ConstituencySettings, roles: Sequence[str], truth: Corpus) -> None:
        read_brackets(truth)

    @classmethod
    def prepare(cls, settings: ConstituencySettings, roles: Sequence[str], truth: Corpus) -> Tables:
        chains, phrases = collapse(read_brackets(truth))
        if not len(phrases.chain):
            raise SearnError(f"{truth.files.values[0]}: the trees to train on have no phrase, only tags")
        return {"chains": chains.names[1:]}

    def output_labels(self) -> Sequence[str]:
        return [label for chain in self.chains.names for label in chain.split()]

    def templates(self, decision: int, tags: Sequence[str], others: Sequence[str]) -> Sequence[Template]:
        words, column = (
            (templates.STRUCTURE, templates.STRUCTURE_TAGS)
            if decision == STRUCTURE
            else (templates.LABEL, templates.LABEL_TAGS)
        )
        return parse_template_table(words, *map(column.format, [*tags, *others]))

    def start(self, corpus: Corpus) -> SpanStack:
        return SpanStack.start(self, ShiftCombine(len(self.chains)), corpus)

    def output(self, state: SpanStack) -> Layers:
        _, phrases = state.phrases(np.arange(len(state)), state.cells)
        return {TREE: write_brackets(self.chains.brackets(phrases), int(state.cells[-1]))}

    def with_stops(self, output: Corpus, stops: Bools) -> Layers:
        """Drop the stops' own phrases, and stretch each sentence's outermost phrase over them."""
        brackets = read_brackets(output)
        brackets = brackets.take(np.flatnonzero(~stops[brackets.start]))
        sentence = owners(output.offsets)[brackets.start]
        is_outermost = np.diff(sentence, prepend=-1) > 0
        ends = np.where(is_outermost, output.offsets[sentence + 1], brackets.end)
        return {TREE: write_brackets(replace(brackets, end=ends), output.tokens)}

    def oracle(self, truth: Corpus) -> BracketOracle:
        chains = self.chains.names[1:]
        return BracketOracle(truth.offsets, read_brackets(truth), chains, self.settings.f1_smoothing)

    @classmethod
    def score(
        cls, settings: ConstituencySettings, roles: Sequence[str], gold: Corpus, predicted: Corpus
    ) -> Report:
        return score_brackets(gold, predicted)

    @classmethod
    def itemize(
        cls, settings: ConstituencySettings, roles: Sequence[str], gold: Corpus, predicted: Corpus
    ) -> "Breakdown":
        from searncli.metrics.itemize import itemize_brackets

        return itemize_brackets(gold, predicted)

    def missed(self, truth: Corpus, predicted: Corpus) -> Bools:
        matched, gold, found = span_counts(read_brackets(truth), read_brackets(predicted), truth.offsets)
        return 2 * matched < gold + found

    @classmethod
    def check_truths(
        cls, settings: ConstituencySettings, roles: Sequence[str], length: int, data: Corpus | None
    ) -> Corpus:
        """Return every tree of this length over a few unary chains.

        Each chain multiplies both the trees and the states, so longer sentences get fewer chains.
        """
        chains = ["", "(X", "(X(Y", "(X(X", "(Y(X", "(Y"][: {1: 6, 2: 6, 3: 3}.get(length, 2)]
        return numbered_words({TREE: list(_trees(length, chains, chains if length < 5 else [""]))})

    def true_losses(self, truth: Corpus, sentences: Ints, output: Layers) -> Floats:
        gold = truth.take(sentences)
        counts = span_counts(read_brackets(gold), read_brackets(gold.with_layers(output)), gold.offsets)
        return loss_of_matches(*counts, self.settings.f1_smoothing)


def _count_phrase_labels(truth: Corpus) -> int:
    """Count the phrases' labels. The column itself has a value for each distinct run of brackets."""
    return len(np.unique(read_brackets(truth).type))


def _trees(length: int, chains: Sequence[str], word_chains: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Yield each distinct column of brackets over `length` words."""
    if length == 1:
        yield from ((f"{chain}*{')' * chain.count('(')}",) for chain in word_chains)
        return
    rows = dict.fromkeys(
        left + right
        for split in range(1, length)
        for left, right in product(*(_trees(n, chains, word_chains) for n in (split, length - split)))
    )
    for (first, *middle, last), chain in product(rows, chains):
        yield (chain + first, *middle, last + ")" * chain.count("("))
