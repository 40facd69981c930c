"""The time and memory of the largest trainings, beside an earlier release."""

from pathlib import Path

from benchmarks import ours
from benchmarks.builds import BASELINE
from benchmarks.corpora import CONLL_2000, EWT_TREES
from benchmarks.tables import Cell, table

RUNS = {
    "EWT parser, gold tags, one core": (EWT_TREES, "tags=given", 1),
    "EWT parser, gold tags, two cores": (EWT_TREES, "tags=given", 2),
    "CoNLL-2000, `space=chunk`, one core": (CONLL_2000, "space=chunk", 1),
}


def report(scratch: Path) -> str:
    rows: list[list[Cell]] = []
    for name, (corpus, setting, jobs) in RUNS.items():
        new = ours.train(corpus, scratch, setting, jobs=jobs).training
        old = ours.train(corpus, scratch, setting, jobs=jobs, revision=BASELINE).training
        seconds = [round(new.seconds), round(old.seconds), old.seconds / new.seconds]
        memory = [round(new.megabytes), round(old.megabytes), old.megabytes / new.megabytes]
        rows.append([name, *seconds, *memory])
    header = ["Training", "Seconds", BASELINE, "Ratio", "Memory, MB", BASELINE, "Ratio"]
    return table("The largest trainings", header, rows)
