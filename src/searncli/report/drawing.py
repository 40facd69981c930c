"""A sentence with the true marks above its words and the predicted ones below.

It is a CSS grid, so the browser measures the text, in any script and direction. Each word has two columns,
and an arc runs from the line between them.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple
from unicodedata import bidirectional

import numpy as np

from searncli.data.dependencies import ROOT
from searncli.metrics.breakdown import Contrast, Mark
from searncli.report.markup import Markup, element

_SIDES = {"gold": -1, "predicted": 1}  # the way in which each side's rows run from the words
_LABEL_ROW, _ARC_ROW = "1.4em", "0.7em"
_CENTRED = 4  # words; the middle of a longer span may be out of sight


class _Shape(NamedTuple):
    mark: Mark
    side: str
    wrong: bool
    is_arc: bool  # or else a box with the label
    level: int = 0  # 1 is nearest to the words

    @property
    def bounds(self) -> tuple[int, int]:
        """The first position that it reaches, and the one after its last."""
        start, end, _, head = self.mark
        if not self.is_arc or head is None or head == ROOT:
            return start, end
        return min(start, head), max(end, head + 1)

    @property
    def lines(self) -> tuple[int, int]:
        """The grid's lines that it lies between, from 0."""
        start, end = self.bounds
        return (2 * start + 1, max(2 * end - 1, 2 * start + 2)) if self.is_arc else (2 * start, 2 * end)


def draw(contrast: Contrast) -> Markup:
    length = len(contrast.words)
    shapes = [shape for side in _SIDES for shape in _stacked(_shapes(contrast, side), length)]
    above, below = (_rows([shape for shape in shapes if shape.side == side]) for side in _SIDES)
    has_words = contrast.source is None  # a translation's words are its marks
    rows, middle = " ".join([*reversed(above), "1.9em" if has_words else "0", *below]), len(above) + 1

    def piece(first: int, last: int) -> Markup:
        words = (
            element(
                "span", word, class_="word", dir="auto", style=f"grid-area:{middle}/{2 * n + 1}/auto/span 2"
            )
            for n, word in enumerate(contrast.words[first:last] if has_words else ())
        )
        own = (_drawn(shape, first, middle) for shape in shapes if first <= shape.mark.start < last)
        return element("div", words, own, class_="piece", style=f"grid-template-rows:{rows}")

    pieces = [piece(first, last) for first, last in pairwise(_breaks(shapes, length))]
    kind = "drawing scroll" if has_words else "drawing scroll translation"
    return element("div", pieces, class_=kind, dir=_direction(contrast.words))


def _shapes(contrast: Contrast, side: str) -> Iterator[_Shape]:
    """Children before their parents."""
    own = list(_SIDES).index(side)
    for pair in sorted(contrast.pairs, key=lambda pair: -pair.ranks[own]):
        if mark := (pair.gold, pair.predicted)[own]:
            faults = set(pair.error.split("+") if pair.error else ())
            yield _Shape(mark, side, bool(faults - {"head"}), is_arc=False)
            if mark.head is not None:
                yield _Shape(mark, side, "head" in faults, is_arc=True)


def _stacked(shapes: Iterator[_Shape], length: int) -> list[_Shape]:
    """Each one level beyond all that lie under it: labels before arcs, and short before long."""
    heights, stacked = np.zeros(2 * length, np.int64), []
    for shape in sorted(shapes, key=lambda each: (each.is_arc, each.lines[1] - each.lines[0])):
        under = slice(*shape.lines)
        level = max(int(heights[under].max()), int(shape.is_arc)) + 1
        if not (shape.is_arc and shape.mark.head == ROOT):
            heights[under] = level
        stacked.append(shape._replace(level=level))
    top = int(heights.max(initial=1)) + 1
    return [each._replace(level=top) if each.is_arc and each.mark.head == ROOT else each for each in stacked]


def _rows(shapes: Sequence[_Shape]) -> list[str]:
    """The heights of one side's rows, from the words outward."""
    labels = max((shape.level for shape in shapes if not shape.is_arc), default=1)
    return [_LABEL_ROW] * labels + [_ARC_ROW] * (max((shape.level for shape in shapes), default=1) - labels)


def _breaks(shapes: Sequence[_Shape], length: int) -> list[int]:
    """The places that no shape crosses, where a line may wrap."""
    free = np.ones(length + 1, bool)
    for start, end in (shape.bounds for shape in shapes):
        free[start + 1 : end] = False
    return list(map(int, np.flatnonzero(free)))


def _drawn(shape: _Shape, first: int, middle: int) -> Markup:
    mark, way = shape.mark, _SIDES[shape.side]
    left, right = (line - 2 * first + 1 for line in shape.lines)
    far = middle + way * shape.level
    near = middle + way * 2 if shape.is_arc else far
    style = f"grid-area:{min(far, near)}/{left}/{max(far, near) + 1}/{right}"
    kind = f"{shape.side} wrong" if shape.wrong else shape.side
    if not shape.is_arc or mark.head is None:
        kind += " long" if mark.end - mark.start > _CENTRED else ""
        return element("span", mark.label, class_=f"mark {kind}", dir="auto", style=style)
    course = "root" if mark.head == ROOT else "forward" if mark.head < mark.start else "back"
    return element("i", class_=f"arc {course} {kind}", style=style)


def _direction(words: Sequence[str]) -> str:
    """By most letters. A browser goes by the first, which may be a label's or a foreign name's."""
    letters = Counter(map(bidirectional, "".join(words)))
    return "rtl" if letters["R"] + letters["AL"] > letters["L"] else "ltr"
