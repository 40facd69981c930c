"""Whether `audit` finds mistakes that were put into a corpus at random."""

import json
import random
from collections.abc import Callable, Sequence
from pathlib import Path

from seqeval.metrics.sequence_labeling import get_entities

from benchmarks.corpora import CONLL_2000, EWT, WNUT_17, Corpus, read
from benchmarks.ours import searn
from benchmarks.tables import Cell, table

_SHARE = 0.01  # of the tags, or of the spans
_SEEDS = (1, 2, 3)
_MOST_SENTENCES = 2001  # all of EWT dev
# Changes the labels of one sentence in place, given a span and all types. It returns the positions that it
# is about, or nothing if this span cannot be changed so.
Mistake = Callable[[list[str], int, int, Sequence[str], random.Random], range]


def retagged(labels: list[str], start: int, end: int, types: Sequence[str], draw: random.Random) -> range:
    labels[start] = draw.choice([each for each in types if each != labels[start]])
    return range(start, end)


def dropped(labels: list[str], start: int, end: int, types: Sequence[str], draw: random.Random) -> range:
    labels[start:end] = ["O"] * (end - start)
    return range(start, end)


def retyped(labels: list[str], start: int, end: int, types: Sequence[str], draw: random.Random) -> range:
    return _write(labels, start, end, draw.choice([each for each in types if each != labels[start][2:]]))


def moved(labels: list[str], start: int, end: int, types: Sequence[str], draw: random.Random) -> range:
    """Move one of the span's ends by a word, unless that would empty it or make it overlap another."""
    extents = [(start + 1, end), (start, end - 1)] * (end - start > 1)
    extents += [(start - 1, end)] * (labels[max(start - 1, 0) : start] == ["O"])
    extents += [(start, end + 1)] * (labels[end : end + 1] == ["O"])
    if not extents:
        return range(0)
    name, (first, last) = labels[start][2:], draw.choice(extents)
    dropped(labels, start, end, types, draw)
    _write(labels, first, last, name)
    return range(min(start, first), max(end, last))


def _write(labels: list[str], start: int, end: int, name: str) -> range:
    labels[start:end] = [f"B-{name}", *[f"I-{name}"] * (end - start - 1)]
    return range(start, end)


def found(corpus: Corpus, split: str, mistake: Mistake, seed: int, scratch: Path) -> tuple[int, float, float]:
    """The number of mistakes, and the percentages of them among as many suspects, and five times as many."""
    sentences, draw = list(read(corpus.path(split)))[:_MOST_SENTENCES], random.Random(seed)
    items = [
        (number, name, start, last + 1)
        for number, each in enumerate(sentences)
        for name, start, last in (
            [(tag, n, n) for n, tag in enumerate(each.labels)]
            if corpus.task == "pos"
            else get_entities(each.labels)
        )
    ]
    types, wanted = sorted({name for _, name, _, _ in items}), round(_SHARE * len(items))
    first_lines = [1]
    for each in sentences:
        first_lines.append(first_lines[-1] + len(each.words) + 1)
    mistakes: list[set[int]] = []  # the lines of each
    for number, _, start, end in draw.sample(items, len(items)):
        near = {first_lines[number] + position for position in range(start - 1, end + 1)}
        if corpus.task != "pos" and any(near & lines for lines in mistakes):
            continue
        if positions := mistake(sentences[number].labels, start, end, types, draw):
            mistakes.append({first_lines[number] + position for position in positions})
        if len(mistakes) == wanted:
            break
    path = scratch / "mistaken.txt"
    rows = (zip(each.words, *filter(None, [each.tags]), each.labels, strict=True) for each in sentences)
    path.write_text("".join("".join("\t".join(row) + "\n" for row in own) + "\n" for own in rows), "utf-8")
    run = searn("audit", "--task", corpus.task, "--train", path, "--top", str(5 * wanted), "--json")
    lines = [each["line"] for each in json.loads(run.output)["suspects"]]
    few, many = (sum(not own.isdisjoint(lines[:top]) for own in mistakes) for top in (wanted, 5 * wanted))
    return wanted, 100 * few / wanted, 100 * many / wanted


def report(scratch: Path) -> str:
    cases = [("EWT dev, tags", EWT, "dev", retagged)]
    for name, corpus, split in (
        ("CoNLL-2000 test, chunks", CONLL_2000, "test"),
        ("WNUT17 train, entities", WNUT_17, "train"),
    ):
        cases += [(name, corpus, split, mistake) for mistake in (dropped, retyped, moved)]
    rows: list[list[Cell]] = []
    for name, corpus, split, mistake in cases:
        counts, few, many = zip(
            *(found(corpus, split, mistake, seed, scratch) for seed in _SEEDS), strict=True
        )
        rows.append([f"{name} {mistake.__name__}", counts[0], sum(few) / len(few), sum(many) / len(many)])
    header = ["Mistakes", "How many", "Among as many suspects (%)", "Among five times as many (%)"]
    return table("Planted mistakes that audit finds, mean of three seeds", header, rows)
