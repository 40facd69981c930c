"""Dependency parsing. UDPipe takes over an hour to train, so its model is named by `SEARN_UDPIPE_MODEL`."""

import os
import sys
from pathlib import Path

from benchmarks import ours
from benchmarks.corpora import EWT_TREES as EWT
from benchmarks.corpora import read
from benchmarks.processes import run
from benchmarks.speed import fastest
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
    "Gold tags, `space=shift-reduce`": (("tags=given", "space=shift-reduce"), ()),
    "From words alone": ((), ("--retag",)),
}


def report(scratch: Path) -> str:
    rows: list[list[Cell]] = []
    for name, (settings, options) in SYSTEMS.items():
        model = ours.train(EWT, scratch, *settings, jobs=2)
        scores = [_scores("--model", model.path, EWT.path("test"), *options, "--beam", beam) for beam in "18"]
        training = model.training
        rows.append([name, *scores, *model.dev_scores(), round(training.seconds), round(training.megabytes)])
    return f"{table('EWT, UAS / LAS, trained on two cores', HEADER, rows)}\n\n{_speed(scratch)}"


def _scores(*arguments: str | Path) -> str:
    scores = ours.scores("--task", "dep", *arguments)
    return f"{scores['uas']:.2f} / {scores['las']:.2f}"


def _speed(scratch: Path) -> str:
    source, output = scratch / "tagged.conllu", scratch / "parsed.conllu"
    source.write_bytes(b"".join(EWT.path(split).read_bytes() for split in ("test", "dev", "train")))
    words = sum(len(sentence.words) for sentence in read(source))
    model = ours.train(EWT, scratch, "tags=given", jobs=2)
    runs = {"searn": fastest(lambda: model.decode(source, output))}
    if peer := os.environ.get("SEARN_UDPIPE_MODEL"):
        command = [sys.executable, "-m", "benchmarks.peers.udpipe", peer]
        runs["UDPipe 1"] = fastest(lambda: run([*command, source, output]))
        run([*command, EWT.path("test"), output])
        note = f"With gold tags, UDPipe scores {_scores(EWT.path('test'), output)} on test."
    else:
        note = "Set SEARN_UDPIPE_MODEL to a parser that UDPipe 1 trained on EWT, to run it too."
    rows: list[list[Cell]] = [
        [name, round(words / each.seconds), each.seconds, round(each.megabytes)]
        for name, each in runs.items()
    ]
    header = ["System", "Words a second", "Seconds", "Memory, MB"]
    return f"{table(f'Parsing {words:,} tagged words', header, rows)}\n\n{note}"
