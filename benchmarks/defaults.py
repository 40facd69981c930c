"""Each task's default beside our other spaces and methods and a peer, on every corpus and a tenth of each."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks import derived, ours
from benchmarks.corpora import (
    CHINESE,
    CHINESE_TREES,
    CONLL_2000,
    EWT,
    EWT_TREES,
    GUM,
    LITBANK,
    MULTI30K,
    WNUT_17,
    Corpus,
)
from benchmarks.peers import crfsuite
from benchmarks.tables import Cell, table

CRFSUITE = "CRFsuite"


def report_tags(scratch: Path) -> str:
    corpora = {"EWT": EWT, "Chinese": CHINESE}
    return _compare("UPOS accuracy", corpora, ["method=crf", "method=hmm", CRFSUITE], scratch)


def report_chunks(scratch: Path) -> str:
    rivals = ["space=span", "space=chunk", "method=crf", CRFSUITE]
    return _compare("Chunk F1", {"CoNLL-2000": CONLL_2000}, rivals, scratch)


def report_entities(scratch: Path) -> str:
    corpora = {
        "WNUT17": WNUT_17,
        "LitBank, all spans": LITBANK,
        "LitBank, capitalised names": derived.litbank_names(scratch),
        "EWT, proper nouns": derived.english_names(scratch),
        "Chinese nouns, by character": derived.chinese_nouns(scratch),
    }
    return _compare("Entity F1", corpora, ["space=word", "method=crf", CRFSUITE], scratch)


def report_dependencies(scratch: Path) -> str:
    corpora = {"EWT": EWT_TREES, "Chinese": CHINESE_TREES}
    rivals = ["space=arc-hybrid", "space=shift-reduce", "method=arc-factored"]
    return _compare("UAS with gold tags", corpora, rivals, scratch, "tags=given")


def report_constituents(scratch: Path) -> str:
    rivals = ["method=pcfg", "method=pcfg inference=cube"]
    return _compare("Bracket F1 with gold tags", {"GUM": GUM}, rivals, scratch, "tags=given")


def report_translations(scratch: Path) -> str:
    rivals = ["method=log-linear", "space=word"]
    return _compare("BLEU", {"Multi30k": MULTI30K}, rivals, scratch, "eval.tokenizer=none")


def _compare(
    title: str, corpora: Mapping[str, Corpus], rivals: Sequence[str], scratch: Path, *shared: str
) -> str:
    """Each rival is a peer's name, or settings with spaces between them. All our rows have `shared` too."""
    rows: list[list[Cell]] = []
    for name, whole in corpora.items():
        for label, corpus in ((name, whole), ("a tenth of it", derived.tenth(whole, scratch))):
            default, *others = (_score(corpus, system, scratch, shared) for system in ["", *rivals])
            best = max(score for score in others if score is not None)
            rows.append([label, default, *others, None if default is None else f"{default - best:+.2f}"])
    names = [rival if rival == CRFSUITE else f"`{rival}`" for rival in rivals]
    return table(title, ["Test set", "Default", *names, "The default's lead"], rows)


def _score(corpus: Corpus, system: str, scratch: Path, shared: Sequence[str]) -> float | None:
    if system != CRFSUITE:
        settings, _, inference = system.partition(" inference=")  # which needs no model of its own
        model = ours.train(corpus, scratch, *shared, *settings.split())
        return model.score(*([f"--set=inference={inference}"] if inference else []))
    if corpus.path("train").is_dir():  # the peer reads columns, which cannot hold nested spans
        return None
    return max(crfsuite.train(corpus, scratch, algorithm).score() for algorithm in crfsuite.NAMES)
