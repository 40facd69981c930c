"""Accuracy against the speed of decoding, for searn's settings and the peers.

UDPipe takes over an hour to train, so its model is named by `SEARN_UDPIPE_MODEL`.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import ours, teaching
from benchmarks.corpora import EWT, EWT_TREES, WNUT_17, Corpus, read
from benchmarks.encoders import BASE, NETWORK, SMALL, score_from_words
from benchmarks.peers import crfsuite, spacy_ner, spacy_parser, vowpal_wabbit
from benchmarks.plot import Point, scatter
from benchmarks.processes import run
from benchmarks.speed import all_of_ewt, fastest, write_text
from benchmarks.tables import Cell, save_picture, table

TAGGERS = {"searn": (), "searn, CRF": ("method=crf",), "searn, roberta-base": (BASE, NETWORK)}
RECOGNISERS = {
    "searn": (),
    "searn, CRF": ("method=crf",),
    "searn, MiniLM's layer 0": (SMALL, "features.encoder_layers=[0]"),
    "searn, MiniLM": (SMALL,),
    "searn, roberta-base": (BASE, NETWORK),
}
_SLOW_SENTENCES = 1000  # are timed with an encoder, and all of EWT without one


def report(scratch: Path) -> str:
    panels = {
        "EWT tags, accuracy": list(_labellers(EWT, TAGGERS, scratch)),
        "WNUT17 entities, F1": list(_labellers(WNUT_17, RECOGNISERS, scratch)),
        "EWT trees from words, LAS": list(_parsers(scratch)),
        "EWT trees from gold tags, LAS": list(_parsers_of_tags(scratch)),
    }
    save_picture("overview.svg", scatter(panels))
    header = ["System", "Test", "Words a second", "Training, s", "File, MB"]
    return "\n\n".join(table(title, header, map(_row, points)) for title, points in panels.items())


def _row(point: Point) -> list[Cell]:
    seconds = None if point.training_seconds is None else round(point.training_seconds)
    return [point.name, point.score, int(float(f"{point.speed:.2g}")), seconds, round(point.file_bytes / 1e6)]


def _labellers(corpus: Corpus, systems: dict[str, tuple[str, ...]], scratch: Path) -> Iterator[Point]:
    sentences, source, output = all_of_ewt(), scratch / "timed.txt", scratch / "timed.out"
    for name, settings in systems.items():
        model = ours.train(corpus, scratch, *settings)
        is_slow = BASE in settings or settings == (SMALL,)
        words = write_text(sentences[:_SLOW_SENTENCES] if is_slow else sentences, source)
        yield _point(name, model, model.score(), words / _seconds(model, source, scratch))
    if corpus in teaching.POOLS:
        model, words = teaching.taught(corpus, scratch, NETWORK), write_text(sentences, source)
        yield _point("searn, taught", model, model.score(), words / _seconds(model, source, scratch))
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
    sentences, source, output = all_of_ewt(), scratch / "timed.txt", scratch / "parsed.conllu"
    systems = {
        "searn": (ours.train(EWT_TREES, scratch), sentences),
        "searn, word pieces": (teaching.accurate(EWT_TREES, scratch, teaching.PIECES), sentences),
        "searn, taught": (teaching.taught(EWT_TREES, scratch, NETWORK), sentences),
        "searn, roberta-base": (teaching.accurate(EWT_TREES, scratch), sentences[:_SLOW_SENTENCES]),
    }
    for name, (model, timed) in systems.items():
        words = write_text(timed, source)
        yield _point(name, model, score_from_words(model), words / _seconds(model, source, scratch))
    network = spacy_parser.train(EWT_TREES, scratch)
    speed, size = network.parse(EWT.path("test"), output), _size(*(network.folder / "model-best").rglob("*"))
    score = ours.scores("--task", "dep", EWT.path("test"), output)["las"]
    yield Point(network.name, score, speed, network.training.seconds, size)


def _parsers_of_tags(scratch: Path) -> Iterator[Point]:
    test, everything, output = EWT.path("test"), scratch / "timed.conllu", scratch / "parsed.conllu"
    everything.write_bytes(b"".join(EWT.path(split).read_bytes() for split in ("test", "dev", "train")))
    model = ours.train(EWT_TREES, scratch, "tags=given")
    for name, options, source in ("searn", (), everything), ("searn, beam 8", ("--beam", "8"), test):
        score = ours.scores("--model", model.path, test, *options)["las"]
        yield _point(name, model, score, _words(source) / _seconds(model, source, scratch, *options))
    if peer := os.environ.get("SEARN_UDPIPE_MODEL"):
        command = [sys.executable, "-m", "benchmarks.peers.udpipe", peer]
        start, whole = (run([*command, each, output]).seconds for each in (os.devnull, test))
        score = ours.scores("--task", "dep", test, output)["las"]
        yield Point("UDPipe 1", score, _words(test) / (whole - start), None, _size(Path(peer)))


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
