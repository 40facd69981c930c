"""What the chunking tasks need of `space: span`: its tables, decisions and templates."""

from collections.abc import Sequence

import numpy as np

from searncli.data.chunks import LAYER, Spans, layers_of, write_all_spans
from searncli.data.corpus import Column, Corpus
from searncli.features.templates import FeatureSchema, Template, parse_template_table
from searncli.runtime.arrays import Ints
from searncli.runtime.tables import Tables, checked_numbers
from searncli.search.task import Decision
from searncli.tasks.chunking.labels import label_names
from searncli.tasks.chunking.spans import templates
from searncli.tasks.chunking.spans.dictionary import SpanDictionary
from searncli.tasks.chunking.spans.space import INNER_WORDS, LENGTH_COUNT, TypeLast

# After a drop, the search goes back at most so many words. That bounds how often it passes over any one.
LOOKBACK = 16
_LEAST_LONGEST = 32  # words that a span may have, however short those in training were
_MOST_STACKED = 8  # types on the same words
_EDGES = ("outermost", "inside", "first", "last", "whole")


class SpanSystem:
    """The search space for some types and tables, and what templates may read in it."""

    def __init__(self, types: Sequence[str], longest: int, tables: Tables) -> None:
        stacked = int(checked_numbers(tables, "stacked", np.int64, 1, most=_MOST_STACKED)[0])
        lookback = int(checked_numbers(tables, "lookback", np.int64, 1, most=LOOKBACK)[0])
        self.nests, self.dictionary = stacked > 0, SpanDictionary(types, tables)
        self._sizes = len(types), longest, stacked, lookback
        self.decisions = [
            Decision("open", ["pass", "open"], focus=("w-1", "w", "w+1"), leanings=[0, 1]),
            Decision("extend", ["close", "extend"], focus=("e", "e+1")),
            Decision(
                "type", ["drop", *types], focus=("w-1", "w", "e", "e+1"), leanings=[0, *[1] * len(types)]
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
        nests = layers_of(spans).any()
        return {
            "stacked": np.array([min(stacked, _MOST_STACKED) if nests else 0]),
            "lookback": np.array([LOOKBACK]),
            "longest": np.array([max(longest, _LEAST_LONGEST)]),
            **SpanDictionary.prepare(truth, spans, types),
        }

    def templates(self, decision: int, columns: Sequence[str]) -> Sequence[Template]:
        nested = templates.NESTED[decision] if self.nests else ""
        return parse_template_table(
            templates.WORDS[decision], nested, *map(templates.COLUMNS[decision].format, columns)
        )


def innermost_labels(spans: Spans, offsets: Ints) -> Column:
    """Return each word's BILOU label for the innermost span that has it. That shows which words end spans."""
    return write_all_spans(spans, offsets, "bilou").map(lambda label: label.rpartition(LAYER)[2])
