"""Whether `select` saves labelling: the annotator's loop, simulated against random choice."""

import json
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

import searncli
from benchmarks.corpora import EWT, LITBANK, Corpus, read
from benchmarks.tables import Cell, save_picture, table
from searncli.api.selection import select

Example = dict[str, Any]  # a labelled sentence, as an object of JSON Lines
# Given a model, the unlabelled sentences, a number of words and a scratch folder: the sentences, best first.
Strategy = Callable[[searncli.Model, Sequence[Example], int, Path], Sequence[Example]]
Curves = dict[str, np.ndarray]  # by strategy; [seed, budget]

BUDGETS = (2000, 4000, 6000, 9000, 12000, 15000, 20000)  # words; the first are chosen at random
SEEDS = (1, 2, 3)
CORPORA = {"EWT, UPOS accuracy": EWT, "LitBank, F1 of all spans": LITBANK}
_SHORT_SENTENCE = 3  # words; asking for sentences as if all were so short fills a budget
_PANEL = 400  # the width of a chart, in pixels
_COLOURS = {"random": "#b84400", "select": "#0b5cad"}


def examples(corpus: Corpus, split: str) -> list[Example]:
    if corpus is EWT:
        return [{"tokens": each.words, "labels": each.labels} for each in read(corpus.path(split))]
    return [each for path in sorted(corpus.path(split).glob("*.txt")) for each in _brat_lines(path)]


def _brat_lines(path: Path) -> Iterator[Example]:
    """LitBank has a tokenised sentence on each line."""
    lines = path.with_suffix(".ann").read_text(encoding="utf-8").splitlines()
    fields = [line.split("\t")[1].split() for line in lines]
    spans, origin = [(int(start), int(end), label) for label, start, end in fields], 0
    for line in path.read_text(encoding="utf-8").split("\n"):
        own = [
            [a - origin, b - origin, label] for a, b, label in spans if origin <= a < b <= origin + len(line)
        ]
        if line.strip():
            yield {"text": line, "tokens": line.split(), "spans": own}
        origin += len(line) + 1


def written(path: Path, objects: Sequence[Example]) -> Path:
    path.write_text("".join(json.dumps(each) + "\n" for each in objects), encoding="utf-8")
    return path


def at_random(model: searncli.Model, pool: Sequence[Example], words: int, scratch: Path) -> Sequence[Example]:
    """The pool is shuffled already."""
    return pool


def by_select(model: searncli.Model, pool: Sequence[Example], words: int, scratch: Path) -> Sequence[Example]:
    path = written(scratch / "pool.jsonl", [{"tokens": each["tokens"]} for each in pool])
    selection = select(model, path, words // _SHORT_SENTENCE)
    return [pool[each.line - 1] for each in selection.selected]


def within(words: int, ranked: Sequence[Example]) -> list[Example]:
    """The first sentences, as many as have at most so many words."""
    totals = accumulate(len(each["tokens"]) for each in ranked)
    return [each for each, total in zip(ranked, totals, strict=True) if total <= words]


def curve(corpus: Corpus, strategy: Strategy, seed: int, split: str, scratch: Path) -> list[float]:
    """The score at each budget. Every third dev sentence serves to tune the bias towards spans."""
    pool = examples(corpus, "train")
    random.Random(seed).shuffle(pool)
    dev = written(scratch / "dev.jsonl", examples(corpus, "dev")[::3])
    gold = written(scratch / "gold.jsonl", examples(corpus, split))
    labelled, scores, model = list[Example](), [], None
    for budget in BUDGETS:
        words = budget - sum(len(each["tokens"]) for each in labelled)
        labelled += within(words, pool if model is None else strategy(model, pool, words, scratch))
        taken = set(map(id, labelled))
        pool = [each for each in pool if id(each) not in taken]
        data = written(scratch / "labelled.jsonl", labelled)
        settings = {"searn.iterations": 1, "seed": seed}
        model = searncli.train(corpus.task, data, dev=dev, save=False, settings=settings)
        scores.append(float(searncli.evaluate(gold, model).value(corpus.metric)))
    size = f"{len(labelled)} sentences, {sum(len(each['tokens']) for each in labelled)} words:"
    print(corpus.folder, strategy.__name__, seed, size, *(f"{each:.2f}" for each in scores), file=sys.stderr)
    return scores


def measure(split: str, scratch: Path) -> dict[str, Curves]:
    strategies = {"random": at_random, "select": by_select}
    return {
        title: {
            name: np.array([curve(corpus, strategy, seed, split, scratch) for seed in SEEDS])
            for name, strategy in strategies.items()
        }
        for title, corpus in CORPORA.items()
    }


def words_to_reach(goal: float, scores: np.ndarray) -> int | None:
    """Where a curve, drawn with straight lines, first reaches a score. None if it never does."""
    if scores.max() < goal:
        return None
    after = int(np.argmax(scores >= goal))
    around = slice(max(after - 1, 0), after + 1)
    return int(round(np.interp(goal, scores[around], BUDGETS[around]), -2))


def tables(measured: dict[str, Curves]) -> str:
    parts, savings = [], list[list[Cell]]()
    for title, curves in measured.items():
        rows: list[list[Cell]] = [
            [f"{budget:,}", *(cell for each in curves.values() for cell in _mean_and_range(each[:, step]))]
            for step, budget in enumerate(BUDGETS)
        ]
        parts.append(table(title, ["Words", "Random", "Range", "`select`", "Range"], rows))
        goals, selected = curves["random"][:, -1], curves["select"]
        words = words_to_reach(goals.mean(), selected.mean(axis=0))
        saved = None if words is None else f"{1 - words / BUDGETS[-1]:.0%}"
        by_seed = "; ".join(f"{n:,}" if n else "never" for n in map(words_to_reach, goals, selected))
        savings.append([title, float(goals.mean()), words or "never", saved, by_seed])
    header = ["Corpus", f"Random at {BUDGETS[-1]:,} words", "Words that `select` needs", "Saved", "By seed"]
    return "\n\n".join([table("Words saved by `select`", header, savings), *parts])


def _mean_and_range(scores: np.ndarray) -> tuple[float, str]:
    return float(scores.mean()), f"{scores.min():.2f} to {scores.max():.2f}"


def drawing(measured: dict[str, Curves]) -> str:
    """An SVG picture with a chart for each corpus."""
    width = _PANEL * len(measured)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="280" viewBox="0 0 {width} 280"'
        ' font-family="sans-serif" font-size="12" text-anchor="middle">',
        "<title>Score against labelled words, with select and with random choice</title>",
        f'<rect width="{width}" height="280" fill="#fff"/>',
    ]
    for number, (title, curves) in enumerate(measured.items()):
        lines += [f'<g transform="translate({_PANEL * number})">', *_chart(title, curves), "</g>"]
    return "\n".join([*lines, "</svg>", ""])


def _chart(title: str, curves: Curves) -> Iterator[str]:
    """Each strategy has a line for its mean and a band for the seeds' range. Random's last mean is dashed."""
    scores = np.array(list(curves.values()))
    step = next(each for each in (1, 2, 5, 10, 20) if np.ptp(scores) <= 7 * each)
    low, high = int(scores.min() // step) * step, int(scores.max() // step + 1) * step

    def x(words: int) -> float:
        return round(40 + (_PANEL - 100) * words / BUDGETS[-1], 1)

    def y(score: float) -> float:
        return round(235 - 200 * (score - low) / (high - low), 1)

    def points(values: np.ndarray) -> list[str]:
        return [f"{x(words)},{y(score)}" for words, score in zip(BUDGETS, values, strict=True)]

    left, middle, right = x(0), x(BUDGETS[-1] // 2), x(BUDGETS[-1])
    yield f'<text x="{middle}" y="20" font-weight="bold">{title}</text>'
    yield f'<text x="{middle}" y="272">labelled words</text>'
    for score in range(low, high + 1, step):
        yield f'<path d="M{left} {y(score)}H{right}" stroke="#dde1e6"/>'
        yield f'<text x="{left - 14}" y="{y(score)}" dy="4">{score}</text>'
    for words in range(0, BUDGETS[-1] + 1, 5000):
        yield f'<text x="{x(words)}" y="253">{words:,}</text>'
    goal = y(curves["random"][:, -1].mean())
    yield f'<path d="M{left} {goal}H{right}" stroke="{_COLOURS["random"]}" stroke-dasharray="3"/>'
    for name, seeds in curves.items():
        band, colour = [*points(seeds.min(axis=0)), *points(seeds.max(axis=0))[::-1]], _COLOURS[name]
        mean = seeds.mean(axis=0)
        yield f'<polygon points="{" ".join(band)}" fill="{colour}" opacity="0.15"/>'
        yield f'<polyline points="{" ".join(points(mean))}" fill="none" stroke="{colour}" stroke-width="2"/>'
        yield f'<text x="{right + 26}" y="{y(mean[-1])}" dy="4" fill="{colour}">{name}</text>'


def report(scratch: Path) -> str:
    measured = measure("test", scratch)
    save_picture("selecting.svg", drawing(measured))
    return tables(measured)
