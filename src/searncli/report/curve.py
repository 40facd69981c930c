"""The layout of the charts that `curve.svg` draws: a score by iteration, or by the amount of data.

Coordinates are in SVG units, and y grows downward.
"""

from collections.abc import Sequence
from itertools import groupby
from math import ceil
from typing import NamedTuple

from searncli.metrics.folds import CurvePoint
from searncli.pipeline.model import Iteration

_MOST_TICKS = 10
_NARROWEST_TICK = 0.13  # the share of the axis that a number of words needs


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


class Measurement(NamedTuple):
    """A measurement is a score, with what a chart says about it."""

    score: float
    across: float  # its place on the horizontal axis, from 0 to 1
    tick: str  # is written on the axis, unless it is empty
    remark: str  # follows the score in its tooltip
    is_filled: bool  # whether it is drawn filled, with its score above it


class Point(NamedTuple):
    """A point is a measurement at its place in a chart."""

    measured: Measurement
    x: float
    y: float


class Chart(NamedTuple):
    """A chart plots a score against whatever `axis` names."""

    title: str
    axis: str
    frame: Frame
    gridlines: list[Gridline]
    points: list[Point]


def lay_out_charts(iterations: Sequence[Iteration]) -> list[Chart]:
    """Return a chart for each stage that has several iterations. Those of a stage must be consecutive."""
    scored = (row for row in iterations if row.dev is not None)
    stages = [(stage, list(rows)) for stage, rows in groupby(scored, lambda row: row.stage)]
    return [_chart(stage, "iteration", _by_iteration(rows)) for stage, rows in stages if len(rows) > 1]


def lay_out_size_chart(metric: str, curve: Sequence[CurvePoint]) -> Chart | None:
    """Return the chart of a score against the training words, or None for fewer than two sizes."""
    if len(curve) < 2:
        return None
    measurements, last_tick = [], -1.0
    for point in curve:
        across = 0.95 * point.words / max(each.words for each in curve)
        has_tick = across - last_tick >= _NARROWEST_TICK
        last_tick = across if has_tick else last_tick
        tick, remark = f"{point.words:,}" * has_tick, f"with {point.size:.0%} of the data"
        measurements.append(Measurement(point.score, across, tick, remark, is_filled=has_tick))
    return _chart(metric, "training words", measurements)


def _by_iteration(rows: Sequence[Iteration]) -> list[Measurement]:
    tick_step = ceil(len(rows) / _MOST_TICKS)
    return [
        Measurement(
            row.dev or 0.0,
            across=(index + 0.5) / len(rows),
            tick="" if index % tick_step else str(row.iteration),
            remark=f"at iteration {row.iteration}, on {row.examples:,} examples",
            is_filled=row.kept,
        )
        for index, row in enumerate(rows)
    ]


def _chart(title: str, axis: str, measurements: Sequence[Measurement]) -> Chart:
    """Return a chart that runs from the lowest score to the highest. A flat curve is drawn half way up."""
    low = min(each.score for each in measurements)
    high = max(each.score for each in measurements)

    def x(across: float) -> float:
        return round(_FRAME.left + (_FRAME.right - _FRAME.left) * across, 1)

    def y(score: float) -> float:
        share = (score - low) / (high - low) if high > low else 0.5
        return round(_FRAME.bottom - (_FRAME.bottom - _FRAME.top) * share, 1)

    gridlines = [Gridline(score, y(score)) for score in sorted({low, (low + high) / 2, high})]
    points = [Point(each, x(each.across), y(each.score)) for each in measurements]
    return Chart(title, axis, _FRAME, gridlines, points)
