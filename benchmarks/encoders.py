"""Encoders and the network: what each gains, and what it costs."""

import sys
from pathlib import Path

from benchmarks import ours
from benchmarks.corpora import (
    CHINESE_TREES,
    WNUT_17,
    Corpus,
    read,
)
from benchmarks.processes import once, run
from benchmarks.tables import Cell, table

ROBERTA = "FacebookAI/roberta-base"
SMALL = "features.encoder=sentence-transformers/all-MiniLM-L6-v2"
BASE = f"features.encoder={ROBERTA}"
MULTILINGUAL = "features.encoder=FacebookAI/xlm-roberta-base"
NETWORK = "learner=network"
TIMED_SENTENCES = 500


def report_iterations(scratch: Path) -> str:
    single = ours.train(CHINESE_TREES, scratch, MULTILINGUAL, NETWORK)
    twice = ours.train(CHINESE_TREES, scratch, MULTILINGUAL, NETWORK, "searn.iterations=2", "searn.keep=last")
    row: list[Cell] = [
        "Chinese LAS, xlm-roberta-base",
        score_from_words(single),
        score_from_words(single, "--beam", "8"),
        score_from_words(twice),
    ]
    return table(
        "What search adds to the network", ["Test set", "One iteration", "Beam 8", "Two iterations"], [row]
    )


def report_runtimes(scratch: Path) -> str:
    source, _ = _text(WNUT_17, scratch)
    peers = {
        "transformers, all 12 layers, encoder alone": ("pytorch", "12"),
        "transformers, 8 layers, encoder alone": ("pytorch", "8"),
        "CTranslate2, 8 layers, int8, encoder alone": ("ctranslate2", "8"),
    }
    command = [sys.executable, "-m", "benchmarks.peers.transformer"]
    speeds = {
        name: float(run([*command, runtime, ROBERTA, layers, source]).output)
        for name, (runtime, layers) in peers.items()
    }
    scores = {}
    for precision in "float32", "int8":
        more = ["features.encoder_precision=float32"] if precision == "float32" else []
        model, name = (
            ours.train(WNUT_17, scratch, BASE, NETWORK, *more),
            f"searn, 8 layers, {precision}, with search",
        )
        speeds[name], scores[name] = _words_a_second(model, scratch), model.score()
    slowest = next(iter(speeds.values()))
    rows: list[list[Cell]] = [
        [name, round(speed), speed / slowest, scores.get(name)] for name, speed in speeds.items()
    ]
    return table("roberta-base on one core", ["Runtime", "Words a second", "Ratio", "WNUT17 F1"], rows)


@once
def score_from_words(model: ours.Model, *options: str) -> float:
    """Parsers get words alone, and the other tasks their usual input."""
    corpus = model.corpus
    retag = ["--retag"] if corpus.task in ("dep", "const") else []
    scores = ours.scores("--model", model.path, corpus.argument("test"), *retag, *options)
    return scores["las" if corpus.task == "dep" else corpus.metric]


def _words_a_second(model: ours.Model, scratch: Path) -> float:
    """The time to start and to load the model is taken off, as it is for the peers."""
    (source, words), short = _text(model.corpus, scratch), scratch / "short.txt"
    short.write_text("A word\n")
    start, whole = (model.decode(each, scratch / "decoded").seconds for each in (short, source))
    return words / (whole - start)


def _text(corpus: Corpus, scratch: Path) -> tuple[Path, int]:
    """Write the first dev sentences as tokenised text. Return the file and its words."""
    sentences = [sentence.words for sentence in read(corpus.path("dev"))][:TIMED_SENTENCES]
    path = scratch / "sentences.txt"
    path.write_text("".join(" ".join(words) + "\n" for words in sentences), encoding="utf-8")
    return path, sum(map(len, sentences))
