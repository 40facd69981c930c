"""The layout of a model's learning curve, as a chart per stage, which `curve.svg` draws.

Coordinates are in SVG units, and y grows downward.
"""

from collections.abc import Sequence
from itertools import groupby
from math import ceil
from typing import NamedTuple

from searncli.pipeline.model import Iteration

_MOST_TICKS = 10


class Frame(NamedTuple):
    """A frame is the size of a chart, and the edges of the plot within it."""

    width: int
    height: int
    left: int
    right: int
    top: int
    bottom: int


_FRAME = Frame(width=440, height=190, left=66, right=420, top=24, bottom=146)


class Gridline(NamedTuple):
    """A gridline is a horizontal line that is labelled with its score."""

    score: float
    y: float


class Point(NamedTuple):
    """A point shows the dev score of one iteration."""

    row: Iteration
    x: float
    y: float
    has_tick: bool  # whether the iteration's number is written on the axis


class Chart(NamedTuple):
    """A chart plots one stage's dev score by iteration."""

    stage: str
    frame: Frame
    gridlines: list[Gridline]
    points: list[Point]


def lay_out_charts(iterations: Sequence[Iteration]) -> list[Chart]:
    """Return a chart for each stage that has several iterations. Those of a stage must be consecutive."""
    stages = [(stage, list(rows)) for stage, rows in groupby(iterations, lambda row: row.stage)]
    return [_chart(stage, rows) for stage, rows in stages if len(rows) > 1]


def _chart(stage: str, rows: Sequence[Iteration]) -> Chart:
    """Return a chart that runs from the lowest score to the highest. A flat curve is drawn half way up."""
    low = min(row.dev for row in rows)
    high = max(row.dev for row in rows)

    def x(index: int) -> float:
        return round(_FRAME.left + (_FRAME.right - _FRAME.left) * (index + 0.5) / len(rows), 1)

    def y(score: float) -> float:
        share = (score - low) / (high - low) if high > low else 0.5
        return round(_FRAME.bottom - (_FRAME.bottom - _FRAME.top) * share, 1)

    gridlines = [Gridline(score, y(score)) for score in sorted({low, (low + high) / 2, high})]
    tick_step = ceil(len(rows) / _MOST_TICKS)
    points = [Point(row, x(index), y(row.dev), index % tick_step == 0) for index, row in enumerate(rows)]
    return Chart(stage, _FRAME, gridlines, points)
