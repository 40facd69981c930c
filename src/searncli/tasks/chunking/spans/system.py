"""What the chunking tasks need of `space: span`: its tables, decisions, states and oracles."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, product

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
    def prepare(truth: Corpus, spans: Spans, types: Sequence[str]) -> Tables:
        """Return the tables for training data with these spans. They may nest only if those do."""
        stacked = np.unique(np.stack([spans.start, spans.end]), axis=1, return_counts=True)[1].max()
        nests = layers_of(spans).any()
        return {
            "stacked": np.array([min(stacked, _MOST_STACKED) * nests]),
            "lookback": np.array([LOOKBACK]),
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


def nestings(length: int) -> Iterator[list[tuple[int, int, str]]]:
    """Yield every set of up to three spans, of the types X and Y, that nest within so many words.

    Two types on the same words multiply the states, so only sentences of one or two words have those.
    """
    extents = combinations(range(length + 1), 2)
    possible = [(start, end, name) for start, end in extents for name in "XY"]
    for spans in chain.from_iterable(combinations(possible, size) for size in range(4)):
        is_stacked = len({span[:2] for span in spans}) < len(spans)
        crosses = any(
            first[0] < second[0] < first[1] < second[1] for first, second in product(spans, repeat=2)
        )
        if not crosses and not (is_stacked and length > 2):
            yield list(spans)
