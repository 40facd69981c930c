"""The layout of a sentence, with gold marks above its words and predicted ones below, for `grid.html`.

The drawing is a CSS grid, so the browser measures the text, in any script and direction. Each word takes two
columns, so that an arc can start at the grid line in the middle of the word. The sentence is cut into pieces
wherever no shape crosses, and each piece is a grid of its own, so that a long sentence can wrap. A piece that
would be too wide for a narrow page, as a whole tree is, is cut further, and its shapes run on in the next.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias
from unicodedata import bidirectional, east_asian_width

import numpy as np

from searncli.data.dependencies import ROOT
from searncli.metrics.breakdown import Mark, SentenceDiff
from searncli.runtime.arrays import Ints, offsets_of

Side: TypeAlias = Literal["gold", "predicted"]  # above the words, and below them
ArcKind: TypeAlias = Literal["root", "forward", "back"]  # a forward arc runs from a head to a later word

_WORD_HEIGHT = "1.9em"
_LABEL_HEIGHT = "1.4em"
_ARC_HEIGHT = "0.8em"
_LONGEST_CENTRED = 4  # words; the label of a longer span is easier to find at its start
_WIDEST_PIECE = 32  # characters, which is about what a phone shows on a line


class Word(NamedTuple):
    """A word is placed by its grid row and the first of its two columns, both counted from 1."""

    text: str
    row: int
    column: int


class PlacedShape(NamedTuple):
    """A placed shape is an arc, or a box with a label, at its place in the grid of a piece."""

    label: str
    side: Side
    is_wrong: bool
    arc: ArcKind | None  # None for a box
    is_long: bool  # whether a box's label goes at its start, and not in its middle
    area: tuple[int, int, int, int]  # the top, left, bottom and right grid lines, as in CSS's `grid-area`
    is_continued: bool = False  # whether it began in an earlier piece
    runs_on: bool = False  # whether it ends in a later piece


class Piece(NamedTuple):
    """A piece is a run of words and their shapes, which must stay on one line."""

    words: list[Word]
    shapes: list[PlacedShape]


@dataclass(frozen=True)
class Grid:
    """A grid is the layout of one sentence's words and marks."""

    pieces: list[Piece]
    row_heights: list[str]  # CSS lengths from top to bottom, the same for every piece
    direction: Literal["ltr", "rtl"]
    is_translation: bool

    @property
    def is_cut(self) -> bool:
        """Whether some shape is drawn in several pieces."""
        return any(shape.runs_on for piece in self.pieces for shape in piece.shapes)


@dataclass(frozen=True)
class Drawing(Grid):
    """A drawing is the grid of a sentence that has two labellings."""

    sentence: SentenceDiff


class _Shape(NamedTuple):
    """A shape is the box or the arc of a mark, before it is given a place in a grid."""

    mark: Mark
    side: Side
    is_wrong: bool
    arc: ArcKind | None  # None for a box
    level: int = 0  # its distance from the words, in rows; 0 until it is stacked

    @property
    def word_range(self) -> tuple[int, int]:
        """The position of the first word that the shape reaches, and the position after its last."""
        start, end, _, head = self.mark
        if head is None or self.arc in (None, "root"):
            return start, end
        return min(start, head), max(end, head + 1)

    @property
    def grid_lines(self) -> tuple[int, int]:
        """The two vertical grid lines that the shape lies between, from 0 at the start of the sentence."""
        start, end = self.word_range
        if self.arc is None:
            return 2 * start, 2 * end
        left = 2 * start + 1
        return left, max(2 * end - 1, left + 1)  # the root's arc reaches one word, but still needs a column


def lay_out_sentence(sentence: SentenceDiff) -> Drawing:
    """Return the drawing of a sentence. A translation has no row of words, since its marks are its words."""
    is_translation = sentence.source is not None
    grid = _grid(sentence.words, _shapes(sentence, "gold"), _shapes(sentence, "predicted"), is_translation)
    return Drawing(grid.pieces, grid.row_heights, grid.direction, is_translation, sentence)


def lay_out_marks(words: Sequence[str], above: Sequence[Mark], below: Sequence[Mark]) -> Grid:
    """Return the grid of a sentence with one labelling. Of marks on the same words, the first is nearest."""

    def shapes(marks: Sequence[Mark], side: Side) -> Iterator[_Shape]:
        for mark in marks:
            yield _Shape(mark, side, is_wrong=False, arc=None)
            if mark.head is not None:
                yield _Shape(mark, side, is_wrong=False, arc=_arc_kind(mark.head, mark.start))

    return _grid(words, shapes(above, "gold"), shapes(below, "predicted"), is_translation=False)


def _grid(
    words: Sequence[str], above: Iterable[_Shape], below: Iterable[_Shape], is_translation: bool
) -> Grid:
    upper, lower = _stacked(above, len(words)), _stacked(below, len(words))
    upper_rows = _row_heights(upper)[::-1]
    row_heights = [*upper_rows, "0" if is_translation else _WORD_HEIGHT, *_row_heights(lower)]
    word_row = len(upper_rows) + 1

    points = _wrap_points(upper + lower, words)
    pieces = []
    for start, end in pairwise(points):
        texts = [] if is_translation else words[start:end]
        pieces.append(Piece([Word(text, word_row, 2 * index + 1) for index, text in enumerate(texts)], []))
    for side in (upper, lower):
        label_rows = _label_rows(side)
        for shape in side:
            start, end = shape.word_range
            for number in range(bisect_right(points, start) - 1, bisect_left(points, end)):
                placed = _placed(shape, points[number], points[number + 1], word_row, label_rows)
                pieces[number].shapes.append(placed)
    return Grid(pieces, row_heights, _direction(words), is_translation)


def _shapes(sentence: SentenceDiff, side: Side) -> Iterator[_Shape]:
    """Yield a box for each mark of one side, and an arc if it has a head. Children come before parents."""
    index = 0 if side == "gold" else 1
    for pair in sorted(sentence.pairs, key=lambda pair: -pair.ranks[index]):
        mark = pair.gold if side == "gold" else pair.predicted
        if mark is None:
            continue
        faults = set(pair.error.split("+")) if pair.error else set()
        yield _Shape(mark, side, is_wrong=bool(faults - {"head"}), arc=None)
        if mark.head is not None:
            yield _Shape(mark, side, is_wrong="head" in faults, arc=_arc_kind(mark.head, mark.start))


def _arc_kind(head: int, dependent: int) -> ArcKind:
    if head == ROOT:
        return "root"
    return "forward" if head < dependent else "back"


def _stacked(shapes: Iterable[_Shape], length: int) -> list[_Shape]:
    """Return the shapes of one side, each at the level just beyond all those between it and the words.

    Boxes lie nearer to the words than arcs, and short shapes nearer than long ones. The root's arc reaches
    beyond all others.
    """

    def stacking_order(shape: _Shape) -> tuple[bool, int]:
        left, right = shape.grid_lines
        return shape.arc is not None, right - left

    heights = np.zeros(2 * length, np.int64)  # [column]; the highest level taken so far
    stacked, label_rows = [], 0
    for shape in sorted(shapes, key=stacking_order):
        columns = slice(*shape.grid_lines)
        level = max(int(heights[columns].max()), 0 if shape.arc is None else label_rows) + 1
        if shape.arc is None:
            label_rows = max(label_rows, level)
        if shape.arc != "root":
            heights[columns] = level
        stacked.append(shape._replace(level=level))
    top = int(heights.max(initial=1)) + 1
    return [shape._replace(level=top) if shape.arc == "root" else shape for shape in stacked]


def _label_rows(shapes: Sequence[_Shape]) -> int:
    """Return how many of one side's rows hold boxes. The arcs lie beyond them."""
    return max((shape.level for shape in shapes if shape.arc is None), default=0)


def _row_heights(shapes: Sequence[_Shape]) -> list[str]:
    """Return the heights of one side's rows, from the words outward."""
    label_rows = _label_rows(shapes)
    all_rows = max((shape.level for shape in shapes), default=0)
    return [_LABEL_HEIGHT] * label_rows + [_ARC_HEIGHT] * (all_rows - label_rows)


def _wrap_points(shapes: Sequence[_Shape], words: Sequence[str]) -> list[int]:
    """Return the positions between words where a line may end, including 0 and the sentence's length.

    They are all those that no shape crosses, and enough of the least crossed to keep every piece narrow.
    """
    crossings = np.zeros(len(words) + 1, np.int64)  # [position]
    for shape in shapes:
        start, end = shape.word_range
        crossings[start + 1 : end] += 1
    edges = _edges(shapes, words)
    points = [0]
    for free in np.flatnonzero(crossings == 0)[1:].tolist():
        while (start := points[-1]) < free:
            fitting = int(np.searchsorted(edges, edges[start] + _WIDEST_PIECE, "right")) - 1
            last = min(max(fitting, start + 1), free)
            points.append(last - int(crossings[last : (start + last) // 2 : -1].argmin()))
    return points


def _edges(shapes: Sequence[_Shape], words: Sequence[str]) -> Ints:
    """Return [position]: about how many characters wide the drawing is before that word."""
    widths = list(map(_width, words))
    for shape in shapes:
        start, end, label, _ = shape.mark
        if end - start == 1:
            widths[start] = max(widths[start], _width(label))
    return offsets_of(np.array(widths, np.int64) + 1)


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (east_asian_width(each) in "WF") for each in text)


def _placed(shape: _Shape, first: int, last: int, word_row: int, label_rows: int) -> PlacedShape:
    """Return the part of a shape that lies in the piece with the words from `first` up to `last`."""
    left, right = (min(max(line, 2 * first), 2 * last) - 2 * first + 1 for line in shape.grid_lines)
    outward = -1 if shape.side == "gold" else 1
    far_row = word_row + outward * shape.level
    near_row = far_row if shape.arc is None else word_row + outward * (label_rows + 1)
    area = (min(far_row, near_row), left, max(far_row, near_row) + 1, right)
    start, end = shape.word_range
    is_long = end - start > _LONGEST_CENTRED or end > last
    return PlacedShape(
        shape.mark.label, shape.side, shape.is_wrong, shape.arc, is_long, area, start < first, end > last
    )


def _direction(words: Sequence[str]) -> Literal["ltr", "rtl"]:
    """Return the writing direction of most of the letters.

    A browser would go by the first letter, which may belong to a label or to a foreign name.
    """
    letters = Counter(map(bidirectional, "".join(words)))
    return "rtl" if letters["R"] + letters["AL"] > letters["L"] else "ltr"
