"""Markdown tables, and the pictures that go with them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

Cell = str | int | float | None


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """The first column holds names; the others hold figures, aligned right."""
    names, *lines = (f"| {' | '.join(map(_written, row))} |" for row in [header, *rows])
    return "\n".join([f"## {title}", "", names, "|---" + "|--:" * (len(header) - 1) + "|", *lines])


def save_picture(name: str, svg: str) -> None:
    """Write a picture into the folder `build`."""
    Path("build").mkdir(exist_ok=True)
    Path("build", name).write_text(svg, encoding="utf-8")


def _written(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.2f}"
    if isinstance(cell, int):
        return f"{cell:,}"
    return cell or ""
