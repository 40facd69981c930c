"""Run a target's cases, and keep those that show a fault."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from fuzz.isolation import FAULTS, Outcome, outcome_of
from fuzz.specimens import Variant, variants
from fuzz.targets import TARGETS


def campaign(
    target: str, runs: int, seed: int, work: Path, seconds: float, only: Sequence[str] = ()
) -> Iterator[tuple[Outcome, Path]]:
    """Each case's outcome and folder, which is kept only for a fault. The variants take turns."""
    tasks, methods = TARGETS[target].tasks, TARGETS[target].methods
    own = [
        each for each in variants() if each.task in tasks and each.method in methods and _is_among(each, only)
    ]
    for run in range(runs if own else 0):
        variant = own[run % len(own)]
        name = f"{target}-{variant.name}-{seed}-{run}"
        folder = work / "cases" / name
        TARGETS[target].case(variant, work / "specimens", Random(name)).save(folder)
        outcome = outcome_of(folder, seconds)
        if outcome not in FAULTS:
            shutil.rmtree(folder)
        yield outcome, folder


def _is_among(variant: Variant, names: Sequence[str]) -> bool:
    return not names or any(f"-{name}-" in f"-{variant.name}-" for name in names)
