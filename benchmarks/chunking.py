"""Chunks and named entities."""

from pathlib import Path

from benchmarks.corpora import CONLL_2000, WNUT_17
from benchmarks.labelling import compare


def report_chunks(scratch: Path) -> str:
    figures = compare("CoNLL-2000, chunk F1", CONLL_2000, scratch)
    return f"{figures}\n\nThere is no dev set: searn holds out a share of the training data."


def report_entities(scratch: Path) -> str:
    return compare("WNUT17, entity F1", WNUT_17, scratch, ["space=word"])
