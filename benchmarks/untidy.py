"""The defaults on little data, and on text that is written otherwise than the training text."""

import re
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import mean
from tempfile import mkdtemp

from benchmarks import ours
from benchmarks.corpora import (
    CONLL_2000,
    CROSSNER_AI,
    CROSSNER_MUSIC,
    EWT,
    EWT_TREES,
    GUM,
    LITBANK,
    SNIPS,
    WNUT_17,
    Corpus,
)
from benchmarks.peers import crfsuite, spacy_ner
from benchmarks.processes import once
from benchmarks.tables import Cell, table

CASINGS = {"Lower case": str.lower, "Capitals": str.upper, "Title case": str.capitalize}
HEADER = ("System", "As written", *CASINGS, "Trained and tested in lower case")
MINILM = "features.encoder=sentence-transformers/all-MiniLM-L6-v2"
ROBERTA = ("features.encoder=FacebookAI/roberta-base", "learner=network")
TRIPLES = 20
# What matches a word in each kind of file. Spans that are spelt as `-LRB-` are left alone.
_WORDS = {".conllu": r"(?m)^([\d.-]+\t)([^\t]+)", ".ptb": r"( )(?!-[LR].B-)([^\s()]+)(?=\))"}
_FIRST_COLUMN = r"(?m)^()(?!-[LR].B-)(\S+)"


def report_little_data(scratch: Path) -> str:
    rows: list[list[Cell]] = [
        [
            f"CrossNER `{Path(corpus.folder).name}`, test",
            ours.train(replace(corpus, has_dev=False), scratch).score(),
        ]
        for corpus in (CROSSNER_AI, CROSSNER_MUSIC)
    ]
    triples = (ours.train(_triple(number, scratch), scratch).score() for number in range(TRIPLES))
    rows.append([f"Three of LitBank's texts, its dev set, mean of {TRIPLES} triples", mean(triples)])
    return table("Entities with no dev set", ("Data", "F1"), rows)


def report_stops(scratch: Path) -> str:
    model = ours.train(_snips(scratch, ""), scratch)
    rows: list[list[Cell]] = [
        [name, replace(model, corpus=_snips(scratch, stop)).score()]
        for name, stop in {"As written": "", "With a final stop": "."}.items()
    ]
    return table("SNIPS slots", ("Requests", "F1"), rows)


def report_case(scratch: Path) -> str:
    corpora = {
        "CrossNER `music`, F1": CROSSNER_MUSIC,
        "WNUT17, F1": WNUT_17,
        "LitBank, F1": LITBANK,
        "EWT, UPOS accuracy": EWT,
        "CoNLL-2000, F1 from words": CONLL_2000,
        "GUM, bracket F1 from words": GUM,
        "EWT, UAS from words": EWT_TREES,
    }
    rows = [_our_row(name, corpus, scratch) for name, corpus in corpora.items()]
    return table("Recased test sets", HEADER, rows)


def report_case_with_encoders(scratch: Path) -> str:
    rows = [
        _our_row("WNUT17, MiniLM", WNUT_17, scratch, MINILM),
        _our_row("CrossNER `music`, roberta-base", CROSSNER_MUSIC, scratch, *ROBERTA),
    ]
    return table("Recased test sets with an encoder, F1", HEADER, rows)


def report_case_of_peers(scratch: Path) -> str:
    rows: list[list[Cell]] = []
    for name, corpus in {"CrossNER `music`": CROSSNER_MUSIC, "WNUT17": WNUT_17, "EWT": EWT}.items():
        peers: list[crfsuite.Model | spacy_ner.Model] = [crfsuite.train(corpus, scratch, "ap")]
        peers += [spacy_ner.train(corpus, scratch)] if corpus.task == "ner" else []
        for peer in peers:
            tests = [corpus, *(_recased(corpus, change, scratch) for change in CASINGS.values())]
            rows.append([f"{name}, {peer.name}", *(replace(peer, corpus=each).score() for each in tests)])
    return table("The peers on recased test sets", HEADER[:-1], rows)


def _our_row(name: str, corpus: Corpus, scratch: Path, *settings: str) -> list[Cell]:
    model, lower = (
        ours.train(each, scratch, *settings) for each in (corpus, _recased(corpus, str.lower, scratch))
    )
    recased = [replace(model, corpus=_recased(corpus, change, scratch)) for change in CASINGS.values()]
    return [name, *(each.score("--retag") for each in (model, *recased, lower))]


@once
def _recased(corpus: Corpus, change: Callable[[str], str], scratch: Path) -> Corpus:
    """Return the corpus with each of its words changed."""
    folder = Path(mkdtemp(prefix="recased-", dir=scratch))

    def changed(text: str, words: str) -> str:
        # A word whose length would change is left alone, so that offsets stay right.
        return re.sub(
            words,
            lambda found: found[1] + (new if len(new := change(found[2])) == len(found[2]) else found[2]),
            text,
        )

    for source in map(corpus.path, corpus.splits):
        if not source.is_dir():
            text = re.sub(r"(?m)^# text = .*\n", "", source.read_text(encoding="utf-8"))
            text = changed(text, _WORDS.get(corpus.suffix, _FIRST_COLUMN))
            (folder / source.name).write_text(text, encoding="utf-8")
            continue
        (folder / source.name).mkdir()
        for path in source.iterdir():
            words = r"()(\S+)" if path.suffix == ".txt" else r"(?m)([\t ])([^\t \n]+)(?=[^\t\n]*$)"
            text = changed(path.read_text(encoding="utf-8"), words)
            (folder / source.name / path.name).write_text(text, encoding="utf-8")
    return replace(corpus, folder=str(folder))


def _triple(number: int, scratch: Path) -> Corpus:
    """Return three of LitBank's training texts, with its dev set as their test set."""
    folder = Path(mkdtemp(prefix="triple-", dir=scratch))
    (folder / "test").symlink_to(LITBANK.path("dev"))
    (folder / "train").mkdir()
    for text in sorted(LITBANK.path("train").glob("*.txt"))[3 * number : 3 * number + 3]:
        for path in (text, text.with_suffix(".ann")):
            shutil.copy(path, folder / "train")
    return replace(LITBANK, folder=str(folder), has_dev=False)


def _snips(scratch: Path, stop: str) -> Corpus:
    """Return SNIPS in columns, with any stop as a further word of each request."""
    folder = Path(mkdtemp(prefix="snips-", dir=scratch))
    for split in SNIPS.splits:
        words, labels = (
            (SNIPS.path(split) / name).read_text(encoding="utf-8").splitlines()
            for name in ("seq.in", "seq.out")
        )
        with (folder / f"{split}.txt").open("w", encoding="utf-8") as file:
            for request, slots in zip(words, labels, strict=True):
                pairs = zip(f"{request} {stop}".split(), [*slots.split(), "O"], strict=False)
                print(*(f"{word}\t{label}\n" for word, label in pairs), sep="", file=file)
    return Corpus(str(folder), ".txt", "ner")
