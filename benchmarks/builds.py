"""Fresh builds of searn from git, so that this commit and an earlier one can be measured side by side."""

import os
import resource
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.tables import Cell, table

# The release that the tables compare with.
BASELINE = os.environ.get("SEARN_BASELINE", "fc4dc18")


@dataclass(frozen=True)
class Build:
    source: Path  # for PYTHONPATH
    cpu_seconds: float  # of Cython and the C compiler together


@cache
def build(revision: str, scratch: Path) -> Build:
    folder, archive = scratch / f"build-{revision}", scratch / f"{revision}.tar"
    subprocess.run(["git", "archive", "--output", archive, revision], check=True)
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    before = _cpu_seconds()
    for arguments in (["setup.py", "--quiet", "build_ext", "--inplace"], ["-m", "compileall", "-q", "src"]):
        subprocess.run([sys.executable, *arguments], cwd=folder, stdout=sys.stderr, check=True)
    return Build(folder / "src", _cpu_seconds() - before)


def python(revision: str | None, scratch: Path) -> tuple[str, ...]:
    """Return the command of a Python that imports searn as of this revision, or else the installed one."""
    if revision is None:
        return (sys.executable,)
    return ("env", f"PYTHONPATH={build(revision, scratch).source}", sys.executable)


def report(scratch: Path) -> str:
    now, then = (build(revision, scratch).cpu_seconds for revision in ("HEAD", BASELINE))
    rows: list[list[Cell]] = [["Compiling", round(now), round(then), then / now]]
    return table("Building the package", ["CPU seconds", "searn", BASELINE, "Ratio"], rows)


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
