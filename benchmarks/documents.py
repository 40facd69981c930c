"""Documents with offsets: their speed beside tokenised text, and prose in a script with no spaces."""

import json
import re
from functools import partial
from pathlib import Path

from benchmarks import ours
from benchmarks.corpora import CHINESE, LITBANK, WNUT_17
from benchmarks.speed import fastest
from benchmarks.tables import Cell, table

COPIES = 5


def report(scratch: Path) -> str:
    return "\n\n".join([_nested(scratch), _speed(scratch), _chinese(scratch)])


def _nested(scratch: Path) -> str:
    models = {
        "searn": ours.train(LITBANK, scratch),
        "searn `space=word`": ours.train(LITBANK, scratch, "space=word"),
    }
    rows: list[list[Cell]] = [
        [name, model.score(), round(model.training.seconds), round(model.training.megabytes)]
        for name, model in models.items()
    ]
    return table(
        "LitBank, F1 of all spans, from the brat files", ["System", "Test", "Training, s", "Memory, MB"], rows
    )


def _speed(scratch: Path) -> str:
    """The texts are LitBank's, which have spaces between their tokens."""
    texts = [path.read_text(encoding="utf-8") for path in sorted(LITBANK.path("train").glob("*.txt"))]
    inputs = {
        "Tokenised text": "".join(texts),
        "JSON Lines, a chapter in each object": _objects(texts),
        "JSON Lines, a sentence in each object": _objects(
            [line for text in texts for line in text.splitlines()]
        ),
    }
    models = [ours.train(corpus, scratch) for corpus in (LITBANK, WNUT_17)]
    source, output, words = scratch / "documents", scratch / "decoded", COPIES * len("".join(texts).split())
    rows: list[list[Cell]] = []
    for name, content in inputs.items():
        source.write_text(COPIES * content, encoding="utf-8")
        runs = [fastest(partial(model.decode, source, output)) for model in models]
        rows.append(
            [name, *(int(round(words / each.seconds, -3)) for each in runs), round(runs[0].megabytes)]
        )
    header = ["Words a second", "A model of documents", "A model of columns", "Memory, MB"]
    return table(f"Finding entities in {words:,} words", header, rows)


def _objects(texts: list[str]) -> str:
    return "".join(json.dumps({"id": number, "text": text}) + "\n" for number, text in enumerate(texts))


def _chinese(scratch: Path) -> str:
    model, gold = ours.train(CHINESE, scratch), CHINESE.path("test")
    sentences = re.findall(r"(?m)^# text = (.*)", gold.read_text(encoding="utf-8"))
    source, output = scratch / "chinese.txt", scratch / "chinese.conllu"
    rows: list[list[Cell]] = []
    for name, between in {"A sentence a line": "\n", "Nothing between sentences": ""}.items():
        source.write_text(between.join(sentences), encoding="utf-8")
        ours.searn("decode", "--model", model.path, "--raw", source, "--output", output)
        scores = ours.scores("--task", "pos", "--align", gold, output)
        rows.append([name, *(scores[key] for key in ("words_f1", "sentences_f1", "upos"))])
    return table("Chinese prose, CoNLL 2018 F1", ["Input", "Words", "Sentences", "UPOS"], rows)
