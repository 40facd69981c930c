"""Dependency parsing."""

from pathlib import Path

from benchmarks import ours
from benchmarks.corpora import EWT_TREES as EWT
from benchmarks.tables import Cell, table

HEADER = (
    "System",
    "Test",
    "Test, beam 8",
    "Dev LAS, first iteration",
    "Dev LAS, kept",
    "Training, s",
    "Memory, MB",
)
SYSTEMS = {
    "Gold tags": (("tags=given",), ()),
    "From words alone": ((), ("--retag",)),
}


def report(scratch: Path) -> str:
    rows: list[list[Cell]] = []
    for name, (settings, options) in SYSTEMS.items():
        model = ours.train(EWT, scratch, *settings)
        scores = [_scores("--model", model.path, EWT.path("test"), *options, "--beam", beam) for beam in "18"]
        training = model.training
        rows.append([name, *scores, *model.dev_scores(), round(training.seconds), round(training.megabytes)])
    return table("EWT, UAS / LAS", HEADER, rows)


def _scores(*arguments: str | Path) -> str:
    scores = ours.scores("--task", "dep", *arguments)
    return f"{scores['uas']:.2f} / {scores['las']:.2f}"
