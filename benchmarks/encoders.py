"""Encoders and the network: what each gains, and what it costs."""

import os
import sys
from pathlib import Path

from benchmarks import ours
from benchmarks.corpora import (
    CHINESE,
    CHINESE_TREES,
    CONLL_2000,
    EWT,
    EWT_TREES,
    GUM,
    LITBANK,
    WNUT_17,
    Corpus,
    read,
)
from benchmarks.processes import run
from benchmarks.tables import Cell, table

ROBERTA = "FacebookAI/roberta-base"
SMALL = "features.encoder=sentence-transformers/all-MiniLM-L6-v2"
BASE = f"features.encoder={ROBERTA}"
MULTILINGUAL = "features.encoder=FacebookAI/xlm-roberta-base"
NETWORK = "learner=network"
CHOICES = {
    "Templates": (),
    "Templates, network": (NETWORK,),
    "all-MiniLM-L6-v2, layer 0": (SMALL, "features.encoder_layers=[0]"),
    "all-MiniLM-L6-v2": (SMALL,),
    "all-MiniLM-L6-v2, CRF": (SMALL, "method=crf"),
    "roberta-base": (BASE,),
    "roberta-base, network": (BASE, NETWORK),
}
TASKS = {
    "EWT, UPOS": (EWT, BASE),
    "EWT, LAS from words": (EWT_TREES, BASE),
    "CoNLL-2000, F1": (CONLL_2000, BASE),
    "LitBank, F1": (LITBANK, BASE),
    "GUM, bracket F1 from words": (GUM, BASE),
    "Chinese, UPOS": (CHINESE, MULTILINGUAL),
    "Chinese, LAS from words": (CHINESE_TREES, MULTILINGUAL),
}
TIMED_SENTENCES = 1000


def report_choices(scratch: Path) -> str:
    rows: list[list[Cell]] = []
    for name, settings in CHOICES.items():
        model = ours.train(WNUT_17, scratch, *settings, jobs=2)
        copies = 1 if BASE in settings else 3 if settings[-1:] in [(SMALL,), ("method=crf",)] else 30
        speed = int(float(f"{_words_a_second(model, scratch, copies):.2g}"))
        rows.append([name, model.score(), speed, round(model.path.stat().st_size / 1e6)])
    return table(
        "WNUT17, entity F1, by features and learner", ["Features", "Test", "Words a second", "File, MB"], rows
    )


def report_tasks(scratch: Path) -> str:
    os.environ["SEARN_CACHE_GB"] = "0"  # so that the times include encoding
    rows: list[list[Cell]] = []
    for name, (corpus, encoder) in TASKS.items():
        model = ours.train(corpus, scratch, encoder, NETWORK, jobs=2)
        rows.append([name, _score(model), round(model.training.seconds), round(model.training.megabytes)])
    del os.environ["SEARN_CACHE_GB"]
    header = ["Test set", "Score", "Training, s", "Memory, MB"]
    raw = ours.scores(
        "--model", ours.train(EWT_TREES, scratch, BASE, NETWORK, jobs=2).path, "--align", EWT.path("test")
    )
    figures = table("A base encoder under the network", header, rows)
    return f"{figures}\n\nFrom raw text, EWT's LAS is {raw['las']:.2f}."


def report_iterations(scratch: Path) -> str:
    systems = {
        "WNUT17 F1, roberta-base": (WNUT_17, BASE),
        "Chinese LAS, xlm-roberta-base": (CHINESE_TREES, MULTILINGUAL),
        "Chinese LAS, no encoder": (CHINESE_TREES,),
    }
    rows: list[list[Cell]] = []
    for name, (corpus, *settings) in systems.items():
        once = ours.train(corpus, scratch, *settings, NETWORK, jobs=2)
        twice = ours.train(
            corpus, scratch, *settings, NETWORK, "searn.iterations=2", "searn.keep=last", jobs=2
        )
        rows.append([name, _score(once), _score(once, "--beam", "8"), _score(twice)])
    return table(
        "What search adds to the network", ["Test set", "One iteration", "Beam 8", "Two iterations"], rows
    )


def report_runtimes(scratch: Path) -> str:
    source, _ = _text(WNUT_17, scratch, 1)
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
            ours.train(WNUT_17, scratch, BASE, NETWORK, *more, jobs=2),
            f"searn, 8 layers, {precision}, with search",
        )
        speeds[name], scores[name] = _words_a_second(model, scratch, 1), model.score()
    slowest = next(iter(speeds.values()))
    rows: list[list[Cell]] = [
        [name, round(speed), speed / slowest, scores.get(name)] for name, speed in speeds.items()
    ]
    return table("roberta-base on one core", ["Runtime", "Words a second", "Ratio", "WNUT17 F1"], rows)


def _score(model: ours.Model, *options: str) -> float:
    """Parsers get words alone."""
    corpus = model.corpus
    retag = ["--retag"] if corpus.task in ("dep", "const") else []
    scores = ours.scores("--model", model.path, corpus.argument("test"), *retag, *options)
    return scores["las" if corpus.task == "dep" else corpus.metric]


def _words_a_second(model: ours.Model, scratch: Path, copies: int) -> float:
    """The time to start and to load the model is taken off, as it is for the peers."""
    (source, words), short = _text(model.corpus, scratch, copies), scratch / "short.txt"
    short.write_text("A word\n")
    start, whole = (model.decode(each, scratch / "decoded").seconds for each in (short, source))
    return words / (whole - start)


def _text(corpus: Corpus, scratch: Path, copies: int) -> tuple[Path, int]:
    """Write copies of the first dev sentences as tokenised text. Return the file and its words."""
    sentences = [sentence.words for sentence in read(corpus.path("dev"))][:TIMED_SENTENCES] * copies
    path = scratch / "sentences.txt"
    path.write_text("".join(" ".join(words) + "\n" for words in sentences), encoding="utf-8")
    return path, sum(map(len, sentences))
