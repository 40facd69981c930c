"""Accuracy against the speed of decoding, for searn's settings and the peers.

UDPipe takes over an hour to train, so its model is named by `SEARN_UDPIPE_MODEL`.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import ours
from benchmarks.corpora import EWT, EWT_TREES, WNUT_17, Corpus, read
from benchmarks.encoders import BASE, NETWORK, SMALL
from benchmarks.peers import crfsuite, spacy_ner, vowpal_wabbit
from benchmarks.plot import Point, scatter
from benchmarks.processes import run
from benchmarks.speed import all_of_ewt, fastest, write_text
from benchmarks.tables import Cell, save_picture, table

# Each system's settings, and the cores that it is trained on.
TAGGERS = {"searn": ((), 1), "searn, CRF": (("method=crf",), 1), "searn, roberta-base": ((BASE, NETWORK), 2)}
RECOGNISERS = {
    "searn": ((), 1),
    "searn, CRF": (("method=crf",), 1),
    "searn, MiniLM's layer 0": ((SMALL, "features.encoder_layers=[0]"), 2),
    "searn, MiniLM": ((SMALL,), 2),
    "searn, roberta-base": ((BASE, NETWORK), 2),
}
_SLOW_SENTENCES = 1000  # are timed with an encoder, and all of EWT without one


def report(scratch: Path) -> str:
    panels = {
        "EWT tags, accuracy": list(_labellers(EWT, TAGGERS, scratch)),
        "WNUT17 entities, F1": list(_labellers(WNUT_17, RECOGNISERS, scratch)),
        "EWT trees from gold tags, LAS": list(_parsers(scratch)),
    }
    save_picture("overview.svg", scatter(panels))
    header = ["System", "Test", "Words a second", "Training, s", "File, MB"]
    return "\n\n".join(table(title, header, map(_row, points)) for title, points in panels.items())


def _row(point: Point) -> list[Cell]:
    seconds = None if point.training_seconds is None else round(point.training_seconds)
    return [point.name, point.score, int(float(f"{point.speed:.2g}")), seconds, round(point.file_bytes / 1e6)]


def _labellers(
    corpus: Corpus, systems: dict[str, tuple[tuple[str, ...], int]], scratch: Path
) -> Iterator[Point]:
    sentences, source, output = all_of_ewt(), scratch / "timed.txt", scratch / "timed.out"
    for name, (settings, jobs) in systems.items():
        model = ours.train(corpus, scratch, *settings, jobs=jobs)
        is_slow = BASE in settings or settings == (SMALL,)
        words = write_text(sentences[:_SLOW_SENTENCES] if is_slow else sentences, source)
        yield _point(name, model, model.score(), words / _seconds(model, source, scratch))
    chain = max((crfsuite.train(corpus, scratch, each) for each in crfsuite.NAMES), key=crfsuite.Model.score)
    yield Point("CRFsuite", chain.score(), chain.tokens_a_second(), chain.training.seconds, _size(chain.path))
    wabbit = vowpal_wabbit.train(corpus, scratch)
    vowpal_wabbit.write_examples(sentences, source)
    start, whole = (
        fastest(lambda path=each: wabbit.decode(path, output)) for each in (Path(os.devnull), source)
    )
    speed = sum(len(each.words) for each in sentences) / (whole.seconds - start.seconds)
    yield Point(wabbit.name, wabbit.score(), speed, wabbit.training.seconds, _size(wabbit.path))
    if corpus.task == "ner":
        network = spacy_ner.train(corpus, scratch)
        speed = network.tokens_a_second([each.words for each in sentences])
        size = _size(*(network.folder / "model-best").rglob("*"))
        yield Point(network.name, network.score(), speed, network.training.seconds, size)


def _parsers(scratch: Path) -> Iterator[Point]:
    test, everything, output = EWT.path("test"), scratch / "timed.conllu", scratch / "parsed.conllu"
    everything.write_bytes(b"".join(EWT.path(split).read_bytes() for split in ("test", "dev", "train")))
    systems = {
        "searn": (("tags=given",), (), everything),
        "searn, beam 8": (("tags=given",), ("--beam", "8"), test),
        "searn, roberta-base": ((BASE, NETWORK), (), test),
    }
    for name, (settings, options, source) in systems.items():
        model = ours.train(EWT_TREES, scratch, *settings, jobs=2)
        speed = _words(source) / _seconds(model, source, scratch, *options)
        yield _point(
            name, model, ours.scores("--task", "dep", test, _decoded(model, source, scratch))["las"], speed
        )
    if peer := os.environ.get("SEARN_UDPIPE_MODEL"):
        command = [sys.executable, "-m", "benchmarks.peers.udpipe", peer]
        start, whole = (run([*command, each, output]).seconds for each in (os.devnull, test))
        score = ours.scores("--task", "dep", test, output)["las"]
        yield Point("UDPipe 1", score, _words(test) / (whole - start), None, _size(Path(peer)))


def _decoded(model: ours.Model, timed: Path, scratch: Path) -> Path:
    """Return the model's output for the test set, which `_seconds` has left if that is what was `timed`."""
    if timed != EWT.path("test"):
        model.decode(EWT.path("test"), scratch / "timed.out")
    return scratch / "timed.out"


def _seconds(model: ours.Model, source: Path, scratch: Path, *options: str) -> float:
    """Return the time to decode a file, less the time to start and to load the model."""
    short, output = scratch / "short.txt", scratch / "timed.out"
    short.write_text("A word\n")
    start = fastest(lambda: model.decode(short, output, *options)).seconds
    whole = model.decode(source, output, *options).seconds
    if whole < 5:  # a short run is easily disturbed
        whole = min(whole, fastest(lambda: model.decode(source, output, *options)).seconds)
    return whole - start


def _point(name: str, model: ours.Model, score: float, speed: float) -> Point:
    return Point(name, score, speed, model.training.seconds, _size(model.path))


def _words(path: Path) -> int:
    return sum(len(sentence.words) for sentence in read(path))


def _size(*paths: Path) -> int:
    return sum(path.stat().st_size for path in paths if path.is_file())
