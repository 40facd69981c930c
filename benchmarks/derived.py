"""Corpora that are made from the public ones, for kinds of data that those lack."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.corpora import CHINESE, EWT, LITBANK, Corpus, Sentence, read
from benchmarks.processes import once

Labelled = list[tuple[str, str]]  # a sentence's words, each with its label


@once
def chinese_nouns(scratch: Path) -> Corpus:
    """Nouns and names as typed spans, with a character for a token."""

    def by_character(sentence: Sentence) -> Labelled:
        return [
            (character, f"{'I' if place else 'B'}-{tag}" if tag in ("NOUN", "PROPN") else "O")
            for word, tag in zip(sentence.words, sentence.labels, strict=True)
            for place, character in enumerate("".join(word.split()))
        ]

    return _written(scratch / "chinese-nouns", CHINESE, lambda path: map(by_character, read(path)))


@once
def english_names(scratch: Path) -> Corpus:
    """EWT's runs of proper nouns, which are short, and mostly capitalised."""

    def names(sentence: Sentence) -> Labelled:
        tags = ["", *sentence.labels]
        return [
            (word, "O" if tag != "PROPN" else "I-NAME" if before == tag else "B-NAME")
            for word, tag, before in zip(sentence.words, tags[1:], tags, strict=False)
        ]

    return _written(scratch / "english-names", EWT, lambda path: map(names, read(path)))


@once
def litbank_names(scratch: Path) -> Corpus:
    """LitBank's entities whose words all have capitals, with their types."""
    return _written(scratch / "litbank-names", LITBANK, _capitalised_spans)


@once
def tenth(corpus: Corpus, scratch: Path) -> Corpus:
    """The corpus with every tenth of its training sentences, or of its documents if it is a folder."""
    folder = Path(mkdtemp(prefix="tenth-", dir=scratch))
    for path in chain.from_iterable(map(corpus.paths, corpus.splits[1:])):
        (folder / path.name).symlink_to(path)
    for source in corpus.paths("train"):
        if source.is_dir():
            (folder / source.name).mkdir()
            for text in sorted(source.glob("*.txt"))[::10]:
                for path in (text, text.with_suffix(".ann")):
                    shutil.copy(path, folder / source.name)
        else:
            between = "\n" if corpus.target_suffix else "\n\n"
            sentences = re.sub(r"(?m)^[ \t]+$", "", source.read_text(encoding="utf-8")).strip().split(between)
            (folder / source.name).write_text(between.join(sentences[::10]) + between, encoding="utf-8")
    return replace(corpus, folder=str(folder))


def _written(folder: Path, source: Corpus, convert: Callable[[Path], Iterable[Labelled]]) -> Corpus:
    folder.mkdir()
    for split in source.splits:
        with (folder / f"{split}.txt").open("w", encoding="utf-8") as file:
            for sentence in convert(source.path(split)):
                print(*(f"{word}\t{label}\n" for word, label in sentence), sep="", file=file)
    return Corpus(str(folder), ".txt", "ner", source.has_dev)


def _is_name(text: str) -> bool:
    return all(word[0].isupper() for word in text.split())


def _capitalised_spans(folder: Path) -> Iterator[Labelled]:
    """Yield each line of the tokenised texts, with the labels of the outermost spans that are names."""
    for path in sorted(folder.glob("*.txt")):
        text = path.read_text(encoding="utf-8")
        lines = path.with_suffix(".ann").read_text(encoding="utf-8").splitlines()
        fields = [line.split("\t")[1].split() for line in lines if line.startswith("T")]
        spans = sorted((int(start), -int(end), kind) for kind, start, end in fields)
        labels: dict[int, str] = {}  # by character
        for start, negated_end, kind in spans:
            if start not in labels and _is_name(text[start:-negated_end]):
                labels |= dict.fromkeys(range(start, -negated_end), f"I-{kind}") | {start: f"B-{kind}"}
        for line in re.finditer(".+", text):
            words = re.finditer(r"\S+", line[0])
            yield [(word[0], labels.get(line.start() + word.start(), "O")) for word in words]
