"""Every method side by side: the same files, and one config key changed."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import ours
from benchmarks.corpora import CONLL_2000, EWT, EWT_TREES, GUM, WNUT_17, Corpus
from benchmarks.tables import Cell, table

HEADER = ("Method", "Test", "Training, s", "Words a second")
OBJECTIVES = ("log", "softmax-margin", "hinge", "perceptron", "mert")
SHORTEST_RUN, COPIES = 3.0, 20  # a test set that takes fewer seconds is timed again, so many times over


class System(NamedTuple):
    training: tuple[str, ...] = ()
    decoding: tuple[str, ...] = ()


def _chains(*more: System) -> list[System]:
    return [System(), System(("method=hmm",)), System(("method=crf",)), *more]


def _objectives() -> list[System]:
    return [System(("method=crf", f"objective={name}")) for name in OBJECTIVES[1:]]


def _parsers(method: str, inference: str) -> list[System]:
    scored = ("tags=given", f"method={method}")
    return [System(("tags=given",)), System(scored), System(scored, (f"inference={inference}",))]


def report(scratch: Path) -> str:
    tables = [
        _compare("EWT, UPOS accuracy", EWT, _chains(), scratch),
        _compare("CoNLL-2000, chunk F1", CONLL_2000, _chains(), scratch),
        _compare("WNUT17, entity F1", WNUT_17, _chains(*_objectives()), scratch),
        _compare("EWT, UAS with gold tags", EWT_TREES, _parsers("arc-factored", "ilp"), scratch),
        _compare("GUM, bracket F1 with gold tags", GUM, _parsers("pcfg", "cube"), scratch),
    ]
    return "\n\n".join(tables)


def _compare(title: str, corpus: Corpus, systems: Sequence[System], scratch: Path) -> str:
    rows: list[list[Cell]] = []
    for system in systems:
        model = ours.train(corpus, scratch, *system.training)
        named = [f"`{each}`" for each in (*system.training, *system.decoding) if each != "tags=given"]
        options = [f"--set={each}" for each in system.decoding]
        score, speed = _decode(model, options, scratch)
        rows.append([" ".join(named) or "`method=searn`", score, round(model.training.seconds), speed])
    return table(title, HEADER, rows)


def _decode(model: ours.Model, options: Sequence[str], scratch: Path) -> tuple[float, int]:
    """The test score, and words a second."""
    corpus, test = model.corpus, model.corpus.path("test")
    source, output = scratch / f"copies{test.suffix}", scratch / f"predicted{test.suffix}"
    done = ours.searn("decode", "--model", model.path, test, "--output", output, *options)
    score, words = ours.scores("--task", corpus.task, test, output)[corpus.metric], corpus.words("test")
    if done.seconds < SHORTEST_RUN:
        source.write_bytes(COPIES * (test.read_bytes() + b"\n"))
        done = ours.searn("decode", "--model", model.path, source, "--output", output, *options)
        words *= COPIES
    return score, int(float(f"{words / done.seconds:.3g}"))
