"""What rules cost, and how well a label is learned that most of the data was not labelled for."""

import os
import random
from itertools import pairwise
from pathlib import Path

from benchmarks import ours
from benchmarks.corpora import LITBANK, SNIPS, WNUT_17
from benchmarks.speed import fastest
from benchmarks.tables import Cell, table

PHRASES, OLD_REQUESTS, NEW_REQUESTS = 100_000, 4000, 50
LATE_LABELS = "restaurant_type", "music_item", "timeRange"
EMAIL = r"{label: EMAIL, pattern: '\S+@\S+\.\w+'}"


def report_rules(scratch: Path) -> str:
    source, listed = Path(os.environ["SEARN_CORPORA"], "text", "novels.txt"), scratch / "names.txt"
    listed.write_text("".join(f"{name}\n" for name in _names(source.read_text("utf-8").split())), "utf-8")
    rules = {"100,000 phrases": f"{{label: NAME, list: '{listed}'}}", "A pattern for mail addresses": EMAIL}
    rows: list[list[Cell]] = [[name] for name in rules]
    for corpus in WNUT_17, LITBANK:
        models = [
            ours.train(corpus, scratch, *more) for more in ([], *([f"rules=[{x}]"] for x in rules.values()))
        ]
        plain, *ruled = (
            fastest(lambda each=each: each.decode(source, scratch / "ruled")).seconds for each in models
        )
        for row, seconds in zip(rows, ruled, strict=True):
            row.append(seconds / plain)
    return table(
        "Time with a rule, as a multiple of that without", ["Rule", "WNUT17's model", "LitBank's"], rows
    )


def _names(words: list[str]) -> list[str]:
    """Return distinct names. A thousand occur in the text, and the others pair its capitalised words."""
    draw, lower = random.Random(0), set(filter(str.islower, words))
    proper = {word for word in words if word.istitle() and word.isalpha() and word.lower() not in lower}
    pairs = {f"{a} {b}" for a, b in pairwise(words) if a in proper and b in proper}
    names, ordered = dict.fromkeys(draw.sample(sorted(pairs), min(1000, len(pairs)))), sorted(proper)
    while len(names) < PHRASES:
        names[" ".join(draw.sample(ordered, 2))] = None
    return list(names)


def report_late_label(scratch: Path) -> str:
    sides = ((SNIPS.path("train") / name).read_text("utf-8").splitlines() for name in ("seq.in", "seq.out"))
    requests = [
        list(zip(words.split(), labels.split(), strict=True)) for words, labels in zip(*sides, strict=True)
    ]
    random.Random(0).shuffle(requests)
    old, new, model = scratch / "old.txt", scratch / "new.txt", scratch / "late.searn"
    rows: list[list[Cell]] = []
    for label in LATE_LABELS:
        with_it = [each for each in requests[OLD_REQUESTS:] if any(tag == f"B-{label}" for _, tag in each)]
        _write(new, with_it[:NEW_REQUESTS])
        scores = []
        for hidden, options in (label, ()), (label, ("--set", f"data.unannotated.{label}={old}")), ("", ()):
            _write(
                old,
                [
                    [(word, "O" if tag[2:] == hidden else tag) for word, tag in x]
                    for x in requests[:OLD_REQUESTS]
                ],
            )
            ours.searn("train", "--task", "ner", "--train", old, "--train", new, "--model", model, *options)
            scores.append(_f1_of_it_and_the_others(label, model))
        rows.append([f"`{label}`", *(f"{own:.1f} / {others:.1f}" for own, others in scores)])
    header = ["Label", "Without the key", "With `data.unannotated`", "If all were labelled"]
    return table("F1 of the late label, and of the others", header, rows)


def _write(path: Path, requests: list[list[tuple[str, str]]]) -> None:
    path.write_text(
        "".join("".join(f"{word}\t{tag}\n" for word, tag in each) + "\n" for each in requests), "utf-8"
    )


def _f1_of_it_and_the_others(label: str, model: Path) -> tuple[float, float]:
    own = ours.scores("--model", model, SNIPS.path("test"))["labels"][label]["f1"]
    return own, ours.scores("--model", model, SNIPS.path("test"), "--set", f"data.drop={label}")["f1"]
