"""Finds the occurrences of phrase pairs in aligned text.

An occurrence is a box in the grid of a sentence pair's source and target words. A box is consistent if it
holds a link, and none of its words is linked to a word outside it.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from searncli.runtime.arrays import Bools, Ints, offsets_of, owners, ranges
from searncli.tasks.translation.tables.links import Links
from searncli.tasks.translation.tables.text import Text

MONOTONE, SWAP, DISCONTINUOUS = range(3)


@dataclass(frozen=True)
class Spans:
    """The source spans, or the target spans, of some boxes."""

    starts: Ints  # [box]; a token of the whole text
    lengths: Ints  # [box]

    @classmethod
    def concatenate(cls, *parts: Spans) -> Spans:
        return cls(
            np.concatenate([part.starts for part in parts]), np.concatenate([part.lengths for part in parts])
        )

    @property
    def ends(self) -> Ints:
        return self.starts + self.lengths

    def text(self, whole: Text, boxes: Ints) -> Text:
        """Return the words of these boxes, with a line for each."""
        lengths = self.lengths[boxes]
        return Text(offsets_of(lengths), whole.words[ranges(self.starts[boxes], lengths)])


def consistent_boxes(
    source: Text, target: Text, links: Links, longest_source: int, longest_target: int
) -> tuple[Spans, Spans]:
    """Return both sides of every consistent box within the limits (Och, Tillmann and Ney 1999)."""
    sources, targets = links.tokens(source, target)
    source_links = np.bincount(sources, minlength=len(source.words))
    target_links = np.bincount(targets, minlength=len(target.words))
    before_source, before_target = offsets_of(source_links), offsets_of(target_links)
    # [source token]; the span of its links, inside out if it has none
    own_start, own_end = np.full(len(source.words), len(target.words)), np.zeros(len(source.words), np.int64)
    np.minimum.at(own_start, sources, targets)
    np.maximum.at(own_end, sources, targets + 1)

    room, starts, low, high = source.room(), np.arange(len(source.words)), own_start, own_end
    found = []
    for length in range(1, longest_source + 1):
        fits = room[starts] >= length
        starts = starts[fits]
        low = np.minimum(low[fits], own_start[starts + length - 1])
        high = np.maximum(high[fits], own_end[starts + length - 1])
        # The target span holds all the links of the source span, so it has no others if it has as many.
        closed = (
            before_target[high] - before_target[low] == before_source[starts + length] - before_source[starts]
        )
        kept = closed & (low < high) & (high - low <= longest_target)
        found.append(np.stack([starts, np.full_like(starts, length), low, high - low])[:, kept])
    starts, lengths, low, widths = np.concatenate(found, axis=1)
    tight, widened = _widen(Spans(low, widths), target, target_links == 0, longest_target)
    return Spans(starts[tight], lengths[tight]), widened


def _widen(spans: Spans, text: Text, unlinked: Bools, longest: int) -> tuple[Ints, Spans]:
    """Extend the spans over unlinked words at their edges in every possible way.

    Return the index of the span that each result came from, and the results.
    """
    stops = np.flatnonzero(~unlinked)
    sentence = owners(text.offsets)[spans.starts]
    floor = np.append(0, stops + 1)[np.searchsorted(stops, spans.starts)]
    ceiling = np.append(stops, len(unlinked))[np.searchsorted(stops, spans.ends)]
    floor = np.maximum(np.maximum(floor, text.offsets[sentence]), spans.ends - longest)
    ceiling = np.minimum(ceiling, text.offsets[sentence + 1])

    lefts = spans.starts - floor + 1
    origins, starts = np.repeat(np.arange(len(lefts)), lefts), ranges(floor, lefts)
    ends = spans.ends[origins]
    rights = np.minimum(ceiling[origins], starts + longest) - ends + 1
    return np.repeat(origins, rights), Spans(np.repeat(starts, rights), ranges(ends - starts, rights))


def orientations(source: Text, target: Text, links: Links, rows: Spans, columns: Spans) -> tuple[Ints, Ints]:
    """Return each box's orientation to the target word before it, and to the one after.

    An orientation is MONOTONE, SWAP or DISCONTINUOUS (Koehn et al. 2005).
    """
    # Each sentence gets a word beyond either edge, linked to its like on the other side.
    shifts = 2 * np.arange(len(source)) + 1
    stride = len(target.words) + 2 * len(target)
    sources, targets = links.tokens(source, target)
    points = np.sort(
        np.concatenate(
            [
                sources * stride + targets + shifts[owners(links.offsets)] * (stride + 1),
                (source.offsets[:-1] + shifts - 1) * stride + target.offsets[:-1] + shifts - 1,
                (source.offsets[1:] + shifts) * stride + target.offsets[1:] + shifts,
            ]
        )
    )
    shift = shifts[owners(source.offsets)[rows.starts]]

    def linked(row: Ints, column: Ints) -> Bools:
        keys = (row + shift) * stride + column + shift
        found: Bools = points[np.searchsorted(points, keys)] == keys
        return found

    def orientation(column: Ints, in_order: Ints, swapped: Ints) -> Ints:
        monotone, swap = linked(in_order, column), linked(swapped, column)
        return np.where(monotone == swap, DISCONTINUOUS, np.where(monotone, MONOTONE, SWAP))

    return (
        orientation(columns.starts - 1, rows.starts - 1, rows.ends),
        orientation(columns.ends, rows.ends, rows.starts - 1),
    )
