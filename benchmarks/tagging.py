"""Part-of-speech tagging."""

from pathlib import Path

from benchmarks.corpora import EWT
from benchmarks.labelling import compare


def report(scratch: Path) -> str:
    return compare("EWT, UPOS accuracy", EWT, scratch)
