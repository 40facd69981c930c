"""Plain-text tables for the terminal."""

import json
from collections.abc import Sequence


def format_table(rows: Sequence[Sequence[str]], alignments: str, indent: str = "") -> str:
    """Return the rows as lines with aligned columns. `alignments` has `<` (left) or `>` (right) for each."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = [f"{cell:{side}{width}}" for cell, side, width in zip(row, alignments, widths, strict=True)]
        lines.append(indent + "  ".join(cells).rstrip())
    return "\n".join(lines)


def format_setting(value: object) -> str:
    """Return a config value as it would be typed after `--set KEY=`."""
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def format_score(score: float | None) -> str:
    """Return a dev score as a table shows it, and a dash for none."""
    return "-" if score is None else f"{score:.2f}"
