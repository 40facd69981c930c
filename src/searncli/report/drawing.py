"""The layout of a sentence, with gold marks above its words and predicted ones below, for `drawing.html`.

The drawing is a CSS grid, so the browser measures the text, in any script and direction. Each word takes two
columns, so that an arc can start at the grid line in the middle of the word. The sentence is cut into pieces
wherever no shape crosses, and each piece is a grid of its own, so that a long sentence can wrap.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias
from unicodedata import bidirectional

import numpy as np

from searncli.data.dependencies import ROOT
from searncli.metrics.breakdown import Mark, SentenceDiff

Side: TypeAlias = Literal["gold", "predicted"]
ArcKind: TypeAlias = Literal["root", "forward", "back"]  # a forward arc runs from a head to a later word

_WORD_HEIGHT = "1.9em"
_LABEL_HEIGHT = "1.4em"
_ARC_HEIGHT = "0.7em"
_LONGEST_CENTRED = 4  # words; the middle of a longer span may be scrolled out of sight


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


class Piece(NamedTuple):
    """A piece is a run of words and their shapes, which must stay on one line."""

    words: list[Word]
    shapes: list[PlacedShape]


class Drawing(NamedTuple):
    """A drawing is the whole layout of one sentence."""

    sentence: SentenceDiff
    pieces: list[Piece]
    row_heights: list[str]  # CSS lengths from top to bottom, the same for every piece
    direction: Literal["ltr", "rtl"]
    is_translation: bool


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
    length = len(sentence.words)
    is_translation = sentence.source is not None
    gold = _stacked(_shapes(sentence, "gold"), length)
    predicted = _stacked(_shapes(sentence, "predicted"), length)
    shapes = gold + predicted

    above = _row_heights(gold)[::-1]
    row_heights = [*above, "0" if is_translation else _WORD_HEIGHT, *_row_heights(predicted)]
    word_row = len(above) + 1

    pieces = []
    for start, end in pairwise(_wrap_points(shapes, length)):
        texts = [] if is_translation else sentence.words[start:end]
        words = [Word(text, word_row, 2 * index + 1) for index, text in enumerate(texts)]
        placed = [_placed(shape, start, word_row) for shape in shapes if start <= shape.mark.start < end]
        pieces.append(Piece(words, placed))
    return Drawing(sentence, pieces, row_heights, _direction(sentence.words), is_translation)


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
    stacked = []
    for shape in sorted(shapes, key=stacking_order):
        columns = slice(*shape.grid_lines)
        lowest = 1 if shape.arc is None else 2  # level 1 is kept for the labels
        level = max(int(heights[columns].max()) + 1, lowest)
        if shape.arc != "root":
            heights[columns] = level
        stacked.append(shape._replace(level=level))
    top = int(heights.max(initial=1)) + 1
    return [shape._replace(level=top) if shape.arc == "root" else shape for shape in stacked]


def _row_heights(shapes: Sequence[_Shape]) -> list[str]:
    """Return the heights of one side's rows, from the words outward."""
    label_rows = max((shape.level for shape in shapes if shape.arc is None), default=1)
    all_rows = max((shape.level for shape in shapes), default=1)
    return [_LABEL_HEIGHT] * label_rows + [_ARC_HEIGHT] * (all_rows - label_rows)


def _wrap_points(shapes: Sequence[_Shape], length: int) -> list[int]:
    """Return the positions between words that no shape crosses, including 0 and `length`."""
    is_free = np.ones(length + 1, bool)
    for shape in shapes:
        start, end = shape.word_range
        is_free[start + 1 : end] = False
    return list(map(int, np.flatnonzero(is_free)))


def _placed(shape: _Shape, first_word: int, word_row: int) -> PlacedShape:
    """Return a shape at its place in the grid of the piece that starts at `first_word`."""
    left, right = (line - 2 * first_word + 1 for line in shape.grid_lines)
    outward = -1 if shape.side == "gold" else 1
    far_row = word_row + outward * shape.level
    near_row = far_row if shape.arc is None else word_row + outward * 2  # an arc ends next to the labels
    area = (min(far_row, near_row), left, max(far_row, near_row) + 1, right)
    is_long = shape.mark.end - shape.mark.start > _LONGEST_CENTRED
    return PlacedShape(shape.mark.label, shape.side, shape.is_wrong, shape.arc, is_long, area)


def _direction(words: Sequence[str]) -> Literal["ltr", "rtl"]:
    """Return the writing direction of most of the letters.

    A browser would go by the first letter, which may belong to a label or to a foreign name.
    """
    letters = Counter(map(bidirectional, "".join(words)))
    return "rtl" if letters["R"] + letters["AL"] > letters["L"] else "ltr"
