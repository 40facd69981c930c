"""The context layer and the teacher: what each gains, and what a taught network costs."""

import os
from pathlib import Path

from benchmarks import ours
from benchmarks.corpora import CHINESE_TREES, CONLL_2000, EWT, EWT_TREES, GUM, LITBANK, WNUT_17, Corpus
from benchmarks.encoders import BASE, MULTILINGUAL, NETWORK, score_from_words
from benchmarks.tables import Cell, table

PIECES = "features.encoder_layers=[0]"
POOLS = {EWT_TREES: ("web", "news"), LITBANK: ("novels",), WNUT_17: ("web", "tweets")}
CORPORA = {
    "EWT, LAS": EWT_TREES,
    "LitBank, F1": LITBANK,
    "WNUT17, F1": WNUT_17,
    "GUM, bracket F1": GUM,
    "CoNLL-2000, F1": CONLL_2000,
    "Chinese, LAS": CHINESE_TREES,
}
POOL_WORDS = (300_000,)


def accurate(corpus: Corpus, scratch: Path, *settings: str) -> ours.Model:
    encoder = MULTILINGUAL if corpus == CHINESE_TREES else BASE
    return ours.train(corpus, scratch, encoder, NETWORK, *settings)


def taught(corpus: Corpus, scratch: Path, *settings: str) -> ours.Model:
    pool = ", ".join(
        str(Path(os.environ["SEARN_CORPORA"], "text", f"{name}.txt").absolute()) for name in POOLS[corpus]
    )
    teaching = f"data.teacher={accurate(corpus, scratch).path}", f"data.unlabelled=[{pool}]"
    return ours.train(corpus, scratch, *teaching, *settings)


def report_settings(scratch: Path) -> str:
    rows: list[list[Cell]] = []
    for name, corpus in CORPORA.items():
        models = [
            ours.train(corpus, scratch),
            accurate(corpus, scratch, PIECES),
            taught(corpus, scratch, NETWORK) if corpus in POOLS else None,
            accurate(corpus, scratch),
        ]
        rows.append([name, *(model and score_from_words(model) for model in models)])
    return table("The four settings", ["Test set", "Default", "Word pieces", "Taught", "Whole encoder"], rows)


def report_parsers(scratch: Path) -> str:
    models = {
        "Word pieces": accurate(EWT_TREES, scratch, PIECES),
        "Taught": taught(EWT_TREES, scratch, NETWORK),
        "Whole encoder": accurate(EWT_TREES, scratch),
    }
    rows: list[list[Cell]] = [
        [
            name,
            score_from_words(model),
            score_from_words(model, "--beam", "8"),
            ours.scores("--model", model.path, "--align", EWT.path("test"))["las"],
            round(model.training.megabytes),
        ]
        for name, model in models.items()
    ]
    return table(
        "Parsing EWT with the network, LAS",
        ["Setting", "Greedy", "Beam 8", "From raw text", "Memory in training, MB"],
        rows,
    )


def report_pool(scratch: Path) -> str:
    models = {
        "Network, no pool": accurate(LITBANK, scratch, PIECES),
        **{
            f"Network, {words:,} words": taught(LITBANK, scratch, NETWORK, f"data.pool_words={words}")
            for words in POOL_WORDS
        },
        "Network, the whole pool": taught(LITBANK, scratch, NETWORK),
        "LIBLINEAR, no pool": ours.train(LITBANK, scratch),
        "LIBLINEAR, the whole pool": taught(LITBANK, scratch),
    }
    rows: list[list[Cell]] = [
        [name, model.score(), round(model.path.stat().st_size / 1e6)] for name, model in models.items()
    ]
    return table("LitBank as the pool grows", ["Student", "F1", "File, MB"], rows)
