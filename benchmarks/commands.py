"""Each command and call on one sentence and on much text, and each search beside greedy search."""

import json
import os
import shlex
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks import ours
from benchmarks.corpora import EWT, EWT_TREES, LITBANK, read
from benchmarks.functions import CALLS
from benchmarks.processes import Run, run
from benchmarks.speed import fastest, write_text
from benchmarks.tables import Cell, table

# Each command's arguments, and the split of EWT that is its large input.
COMMANDS = {
    "`decode`": ("decode --model {tagger} {text} --output {out} --jobs 1", "train"),
    "`decode` of CoNLL-U": ("decode --model {tagger} {gold} --output {out} --jobs 1", "train"),
    "`decode` to JSON Lines": ("decode --model {tagger} {text} --output {out}.jsonl --jobs 1", "train"),
    "`eval` of a model": ("eval --model {parser} {gold} --jobs 1", "train"),
    "`eval` of a file": ("eval --task dep {gold} {parsed}", "train"),
    "`eval --align`": ("eval --task dep --align {gold} {parsed}", "train"),
    "`eval --errors`": ("eval --task dep --errors {gold} {parsed}", "train"),
    "`eval --report`": ("eval --task dep --report {out}.html {gold} {parsed}", "train"),
    "`convert` to JSON Lines": ("convert {gold} --output {out}.jsonl", "train"),
    "`convert` to CSV": ("convert {gold} --output {out}.csv", "train"),
    "`select`": ("select --model {tagger} {text} --count 100 --output {out} --jobs 1", "train"),
    "`view`": ("view {gold} {parsed} --output {out}.html", "dev"),
    "`explain`": ("explain --model {tagger} {text}", "dev"),
    "`inspect`": ("inspect --model {tagger}", None),
    "`oracle-check`": ("oracle-check --task pos", None),
}
# These need several sentences, so their small input is ten.
TRAINING = {
    "`train`": "train --task pos --train {gold} --model {out}.searn --jobs 1",
    "`cross-validate`": "cross-validate --task pos --train {gold} --jobs 1",
    "`audit`": "audit --task pos --train {gold} --jobs 1",
    "`tune`": "tune --task pos --train {gold} --grid liblinear.c=0.05,0.1 --output {out} --jobs 1",
}
SEARCHES = {
    "Parser, `--beam 8`": (EWT_TREES, "--beam 8"),
    "Spans, `--beam 8`": (LITBANK, "--beam 8"),
    "Tagger, `--nbest 4`": (EWT, "--nbest 4"),
    "Spans, `--confidence`": (LITBANK, "--confidence"),
    "Tagger, `--raw`": (EWT, "--raw"),
}
_DOCUMENT_BYTES = 5_600_000


def report(scratch: Path) -> str:
    tagger, parser = ours.train(EWT, scratch), ours.train(EWT_TREES, scratch)
    sentences = EWT.path("dev").read_text(encoding="utf-8").split("\n\n")
    treebanks = {"train": EWT.path("train"), "dev": EWT.path("dev")}
    for name, count in ("one", 1), ("ten", 10):
        treebanks[name] = scratch / f"{name}.conllu"
        treebanks[name].write_text("\n\n".join([*sentences[1 : 1 + count], ""]), encoding="utf-8")
    files, words = {}, {}
    for name, gold in treebanks.items():
        text, parsed = scratch / f"{name}.txt", scratch / f"{name}.parsed.conllu"
        words[name] = write_text(list(read(gold)), text)
        parser.decode(gold, parsed, "--retag")
        files[name] = {
            "gold": gold,
            "text": text,
            "parsed": parsed,
            "tagger": tagger.path,
            "parser": parser.path,
        }

    def command(arguments: str, size: str) -> Run:
        for stale in scratch.glob("out*"):
            stale.unlink()
        filled = [each.format(out=scratch / "out", **files[size]) for each in shlex.split(arguments)]
        return run([sys.executable, "-m", "searncli", *filled, "--quiet"])

    def call(name: str, size: str) -> Run:
        done = run([sys.executable, "-m", "benchmarks.functions", name, tagger.path, treebanks[size]])
        return replace(done, seconds=float(done.output))

    def row(name: str, small: Run, large: Run | None, count: int) -> list[Cell]:
        milliseconds = 1000 * small.seconds
        rest = (
            [count, int(float(f"{count / large.seconds:.2g}")), round(large.megabytes) or None]
            if large
            else [None] * 3
        )
        return [name, milliseconds if milliseconds < 10 else round(milliseconds), *rest]

    rows = [
        row(
            name,
            command(arguments, "one"),
            command(arguments, size) if size else None,
            words.get(size or "", 0),
        )
        for name, (arguments, size) in COMMANDS.items()
    ]
    rows += [row(name, command(x, "ten"), command(x, "dev"), words["dev"]) for name, x in TRAINING.items()]
    rows += [row(name, call(name, "one"), call(name, "train"), words["train"]) for name in CALLS]
    header = ["Command or call", "One sentence, ms", "Words", "Words a second", "Memory, MB"]
    return "\n\n".join([table("Every command and call", header, rows), _one_document(scratch)])


def _one_document(scratch: Path) -> str:
    text = (_raw_text("novels") + _raw_text("news")).replace("\n", " ")[:_DOCUMENT_BYTES]
    (source := scratch / "document.jsonl").write_text(json.dumps({"text": text}) + "\n", encoding="utf-8")
    rows: list[list[Cell]] = []
    for name, corpus in ("Spans", LITBANK), ("Tagger", EWT):
        done = ours.train(corpus, scratch).decode(source, scratch / "document.out")
        rows.append([name, done.seconds, round(done.megabytes)])
    return table("One JSON document of 5.6 MB", ["Model", "Seconds", "Memory, MB"], rows)


def report_searches(scratch: Path) -> str:
    lines = _raw_text("novels").splitlines()[:12_000]
    (source := scratch / "novels.txt").write_text("\n".join([*lines, ""]), encoding="utf-8")
    words, rows = sum(len(line.split()) for line in lines), list[list[Cell]]()
    for name, (corpus, options) in SEARCHES.items():
        model = ours.train(corpus, scratch)
        greedy, own = (
            fastest(lambda model=model, more=more: model.decode(source, scratch / "searched", *more)).seconds
            for more in ([], options.split())
        )
        rows.append([name, int(round(words / own, -3)), own / greedy])
    return table(f"Searching {words:,} words", ["Search", "Words a second", "Times greedy's time"], rows)


def _raw_text(name: str) -> str:
    return Path(os.environ["SEARN_CORPORA"], "text", f"{name}.txt").read_text(encoding="utf-8")
