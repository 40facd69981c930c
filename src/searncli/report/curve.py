"""A model's learning curve, as a chart for each stage."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil

from searncli.pipeline.model import Iteration
from searncli.report.markup import Markup, element, isolated

_WIDTH, _HEIGHT = 440, 190
_LEFT, _RIGHT, _TOP, _BOTTOM = 66, 420, 24, 146  # of the plot
_MOST_TICKS = 10


def charts(iterations: Sequence[Iteration]) -> Iterator[Markup]:
    for stage, rows in groupby(iterations, lambda row: row.stage):
        yield element("figure", element("figcaption", isolated(stage)), _chart(list(rows)))


def _chart(rows: Sequence[Iteration]) -> Markup:
    low, high = min(row.dev for row in rows), max(row.dev for row in rows)

    def x(place: int) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (place + 0.5) / len(rows), 1)

    def y(score: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * ((score - low) / (high - low) if high > low else 0.5), 1)

    parts = [element("text", "iteration", x=(_LEFT + _RIGHT) // 2, y=_HEIGHT - 4)]
    for score in sorted({low, (low + high) / 2, high}):
        parts.append(element("line", x1=_LEFT, x2=_RIGHT, y1=y(score), y2=y(score)))
        parts.append(element("text", f"{score:.2f}", x=_LEFT - 8, y=y(score) + 4, class_="scale"))
    parts.append(element("polyline", points=" ".join(f"{x(n)},{y(row.dev)}" for n, row in enumerate(rows))))
    for place, row in enumerate(rows):
        title = element("title", f"{row.dev:.2f} at iteration {row.iteration}, on {row.examples:,} examples")
        parts.append(
            element("circle", title, cx=x(place), cy=y(row.dev), r=4, class_="kept" if row.kept else None)
        )
        if row.kept:
            parts.append(element("text", f"{row.dev:.2f}", x=x(place), y=y(row.dev) - 10))
        if place % ceil(len(rows) / _MOST_TICKS) == 0:
            parts.append(element("text", str(row.iteration), x=x(place), y=_BOTTOM + 22))
    return element(
        "svg", parts, viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", aria_label="Dev score by iteration"
    )
