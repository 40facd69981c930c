"""Constituency parsing."""

from pathlib import Path

from benchmarks import ours
from benchmarks.corpora import GUM
from benchmarks.tables import Cell, table

HEADER = ("System", "Test", "Test, beam 8", "Dev, kept", "Training, s", "Memory, MB")
# A name, the settings to train with, and the options to score with.
SYSTEMS = [
    ("Gold tags, first iteration", ["tags=given", "searn.iterations=1"], []),
    ("Gold tags", ["tags=given"], []),
    ("From words alone", [], ["--retag"]),
]


def report(scratch: Path) -> str:
    rows: list[list[Cell]] = []
    for name, settings, options in SYSTEMS:
        model = ours.train(GUM, scratch, *settings)
        scores = [model.score(*options), model.score(*options, "--beam", "8"), model.dev_scores()[1]]
        rows.append([name, *scores, f"{model.training.seconds:.1f}", round(model.training.megabytes)])
    return table("GUM, bracket F1", HEADER, rows)
