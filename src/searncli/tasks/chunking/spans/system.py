"""The system of `space: span`, whose spans may nest."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from searncli.data import Column, Corpus, Spans
from searncli.data.chunk_labels import OUTSIDE
from searncli.data.chunks import labels_by_depth
from searncli.data.folds import blocks_of
from searncli.data.gaps import filled_in
from searncli.features.templates import FeatureSchema, Template, parse_template_table
from searncli.runtime.arrays import Bools, Ints
from searncli.runtime.tables import Tables, checked_numbers
from searncli.search.task import Decision, Task
from searncli.tasks.chunking.labels import label_names
from searncli.tasks.chunking.spans import templates
from searncli.tasks.chunking.spans.dictionary import SpanDictionary
from searncli.tasks.chunking.spans.oracle import SpanOracle
from searncli.tasks.chunking.spans.space import INNER_WORDS, LENGTH_COUNT, TypeLast
from searncli.tasks.chunking.spans.state import TypedSpans
from searncli.tasks.chunking.system import System
from searncli.tasks.tagging.dictionary import FOLDS, Dictionaries

# After a drop, the search goes back at most so many words. That bounds how often it passes over any one.
LOOKBACK = 16
_LEAST_LONGEST = 32  # A span may have this many words, however short those in training were.
_MOST_STACKED = 8  # The same words have at most this many types.
_EDGES = ("outermost", "inside", "first", "last", "whole")


class SpanSystem(System):
    """Moves open, extend and close a span, and then choose its type or drop it."""

    can_nest = True
    defaults: ClassVar[Mapping[str, Any]] = {
        "liblinear.c": 0.035,
        "searn.eagerness": 0.7,
    }
    # The check's sentences are short, so the bound on going back must be too, or it would never apply.
    check_tables: ClassVar[Tables] = {"lookback": np.array([1])}

    def __init__(self, types: Sequence[str], longest: int, tables: Tables) -> None:
        super().__init__(types, longest, tables)
        stacked = int(checked_numbers(tables, "stacked", np.int64, 1, most=_MOST_STACKED)[0])
        lookback = int(checked_numbers(tables, "lookback", np.int64, 1, most=LOOKBACK)[0])
        self.nests, self._span_dictionary = stacked > 0, SpanDictionary(types, tables)
        self._sizes = len(types), longest, stacked, lookback
        self.decisions = [
            Decision("open", ["pass", "open"], focus=("w-1", "w", "w+1"), leanings=[0, 1], writes=False),
            Decision(
                "extend", ["close", "extend"], focus=("e", "e+1"), in_context=("w", "e", "e+1"), writes=False
            ),
            Decision(
                "type",
                ["drop", *types],
                focus=("w-1", "w", "e", "e+1"),
                leanings=[0, *[1] * len(types)],
                writes=[False, *[True] * len(types)],
            ),
        ]
        lengths = [*map(str, range(1, LENGTH_COUNT)), f"{LENGTH_COUNT}+"]
        self.schema = FeatureSchema(
            {"w": 1, "e": 1, "in": INNER_WORDS, "p": 1},
            {"label": label_names(types)},
            {"length": lengths, "parent": ["none", *(f"in-{name}" for name in types)], "edges": _EDGES},
        )

    @property
    def space(self) -> TypeLast:
        """A new one each time, since a compiled class cannot go to a worker with its task."""
        return TypeLast(*self._sizes)

    @staticmethod
    def prepare(truth: Corpus, spans: Spans, types: Sequence[str], longest: int) -> Tables:
        """Return the tables for training data with these spans.

        `stacked` is 0 if they do not nest, and otherwise the most types that the same words have.
        """
        stacked = np.unique(np.stack([spans.start, spans.end]), axis=1, return_counts=True)[1].max()
        nests = spans.depths().any()
        return {
            "stacked": np.array([min(stacked, _MOST_STACKED) if nests else 0]),
            "lookback": np.array([LOOKBACK]),
            "longest": np.array([max(longest, _LEAST_LONGEST)]),
            **SpanDictionary.prepare(truth, spans, types),
        }

    @staticmethod
    def dictionary_labels(truth: Corpus, spans: Spans, types: Sequence[str]) -> Column:
        """Return each word's BILOU label for its innermost span. That shows which words end spans."""
        labels, *deeper = by_depth = labels_by_depth(spans, truth.offsets, "bilou")
        for inner in deeper:
            labels = filled_in(inner.map(lambda label: None if label == OUTSIDE else label), labels)
        # The dictionary breaks ties by the labels' numbers. They follow those of the outer spans' labels.
        order = np.lexsort([each.ids for each in reversed(by_depth)])
        return Column.of(labels.take(order).strings()).take(np.argsort(order))

    def look_up(self, corpus: Corpus) -> Mapping[str, Column]:
        return {**super().look_up(corpus), **self._span_dictionary.look_up(corpus)}

    def emptied_dictionaries(self) -> Tables:
        return {**super().emptied_dictionaries(), **SpanDictionary.emptied()}

    def held_out(self, truth: Corpus, spans: Spans, labels: Column) -> Mapping[str, Column]:
        # A name that recurs through a document must be as new to the dictionaries as it is in new text.
        folds = blocks_of(len(truth), FOLDS)
        return {
            **Dictionaries.held_out(truth, labels, folds),
            **self._span_dictionary.held_out(truth, spans, folds),
        }

    def templates(self, decision: int, columns: Sequence[str]) -> Sequence[Template]:
        nested = templates.NESTED[decision] if self.nests else ""
        return parse_template_table(
            templates.WORDS[decision], nested, *map(templates.COLUMNS[decision].format, columns)
        )

    def start(self, task: Task[Any], corpus: Corpus) -> TypedSpans:
        return TypedSpans.start(task, self.space, corpus)

    def spans(self, state: TypedSpans) -> Spans:
        return state.spans(self.types)

    def oracle(self, offsets: Ints, spans: Spans, loss: str, smoothing: float) -> SpanOracle:
        return SpanOracle.of_f1(self.space, offsets, spans, self.types, smoothing)

    def partial_oracle(self, offsets: Ints, permitted: Bools) -> SpanOracle:
        return SpanOracle.of_labels(self.space, offsets, permitted)
