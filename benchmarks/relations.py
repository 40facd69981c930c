"""Relations, intents and classes: their scores, and their speed beside `ner` on the same corpus."""

import json
from dataclasses import replace
from pathlib import Path

from benchmarks import ours
from benchmarks.corpora import CONLL_04, SNIPS, SNIPS_CLASSES, SNIPS_INTENTS, Corpus
from benchmarks.encoders import BASE, NETWORK
from benchmarks.peers import text_classifiers
from benchmarks.speed import fastest
from benchmarks.tables import Cell, table

TIMED_WORDS = 500_000
FIRST_ITERATION = "searn.iterations=1"


def report(scratch: Path) -> str:
    return "\n\n".join([_relations(scratch), _intents(scratch), _classes(scratch), _speed(scratch)])


def _settings(corpus: Corpus, scratch: Path) -> dict[str, ours.Model]:
    return {
        "Default": ours.train(corpus, scratch),
        "First iteration alone": ours.train(corpus, scratch, FIRST_ITERATION),
        "roberta-base and the network": ours.train(corpus, scratch, BASE, NETWORK),
    }


def _scores(model: ours.Model, *options: str) -> dict[str, float]:
    return ours.scores("--model", model.path, model.corpus.path("test"), *options)


def _relations(scratch: Path) -> str:
    test, spans, linked = CONLL_04.path("test"), scratch / "spans.json", scratch / "linked.jsonl"
    spans.write_text(json.dumps([{**each, "relations": []} for each in json.loads(test.read_bytes())]))
    rows: list[list[Cell]] = []
    for name, model in _settings(CONLL_04, scratch).items():
        model.decode(spans, linked, "--keep-labels")
        greedy, given = _scores(model), ours.scores("--task", "rel", test, linked)
        figures = [each["relations_f1"] for each in (greedy, _scores(model, "--beam", "8"), given)]
        rows.append([name, greedy["f1"], *figures, round(model.training.seconds)])
    header = ["Setting", "Spans", "Relations", "Beam 8", "Given the true spans", "Training, s"]
    return table("CoNLL04, F1", header, rows)


def _intents(scratch: Path) -> str:
    rows: list[list[Cell]] = []
    for name, model in _settings(SNIPS_INTENTS, scratch).items():
        usual, greedy = _scores(model), _scores(model, "--beam", "1")
        figures = [usual[key] for key in ("class_accuracy", "f1", "exact_match")]
        rows.append([name, *figures, greedy["exact_match"], round(model.training.seconds)])
    header = ["Setting", "Class, accuracy", "Spans, F1", "Whole request right", "With no beam", "Training, s"]
    return table("SNIPS as `intent`", header, rows)


def _classes(scratch: Path) -> str:
    model, texts = ours.train(SNIPS_CLASSES, scratch), _texts(SNIPS)
    rows: list[list[Cell]] = [
        [
            "searn",
            _scores(model)["accuracy"],
            _words_a_second(model, scratch),
            f"{model.training.seconds:.1f}",
        ]
    ]
    for library, name in text_classifiers.NAMES.items():
        peer = text_classifiers.train(SNIPS, scratch, library)
        speed = int(round(peer.words_a_second(texts), -3))
        rows.append([name, peer.score(), speed, f"{peer.training.seconds:.1f}"])
    return table("SNIPS as `class`", ["System", "Accuracy", "Words a second", "Training, s"], rows)


def _speed(scratch: Path) -> str:
    rows: list[list[Cell]] = []
    for corpus in CONLL_04, SNIPS_INTENTS, SNIPS_CLASSES:
        own, entities = (
            _words_a_second(ours.train(each, scratch), scratch)
            for each in (corpus, replace(corpus, task="ner"))
        )
        rows.append([f"`{corpus.task}`", own, entities, own / entities])
    return table("Decoding beside `ner`", ["Words a second", "The task", "`ner`", "Ratio"], rows)


def _texts(corpus: Corpus) -> list[str]:
    """Return all the corpus's texts, repeated until there are enough to time."""
    paths = [corpus.path(split) for split in corpus.splits]
    if corpus == CONLL_04:
        texts = [" ".join(each["tokens"]) for path in paths for each in json.loads(path.read_bytes())]
    else:
        texts = [text for path in paths for text in text_classifiers.requests(path)[0]]
    return texts * (1 + TIMED_WORDS // sum(len(text.split()) for text in texts))


def _words_a_second(model: ours.Model, scratch: Path) -> int:
    """From JSON Lines to JSON Lines, less the time to start and to load the model."""
    texts = _texts(CONLL_04 if model.corpus.folder == CONLL_04.folder else SNIPS)
    source, output, seconds = scratch / "texts.jsonl", scratch / "answers.jsonl", []
    for timed in texts[:1], texts:
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in timed), encoding="utf-8")
        seconds.append(fastest(lambda: model.decode(source, output)).seconds)
    return int(round(sum(len(text.split()) for text in texts) / (seconds[1] - seconds[0]), -3))
