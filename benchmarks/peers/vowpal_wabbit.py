"""Vowpal Wabbit's `--search`. Its features are written beforehand, and that time is not counted."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.corpora import Corpus, Sentence, read
from benchmarks.peers.features import window_features
from benchmarks.processes import Run, once, run, run_training

TRAINING = "--search_task sequence --search_history_length 2 --passes 5 -b 24 --holdout_off -c -k"
# The extension module alone: the Python wrapper adds start-up time that the native `vw` does not have.
DRIVER = "import sys, pylibvw; vw = pylibvw.vw(sys.argv[1:]); vw.run_parser(); vw.finish()"
RESERVED = str.maketrans({":": "COL", "|": "BAR", " ": "_"})


@dataclass(frozen=True)
class Model:
    corpus: Corpus
    path: Path
    labels: Mapping[str, int]  # VW numbers its classes from 1
    training: Run
    name: str = "Vowpal Wabbit"

    def decode(self, examples: Path, output: Path) -> Run:
        return run(_vw("-t", "-i", self.path, "-d", examples, "-p", output))

    def score(self) -> float:
        folder = Path(mkdtemp(dir=self.path.parent))
        examples, output = folder / "test", folder / "out"
        write_examples(read(self.corpus.path("test")), examples)
        self.decode(examples, output)
        names = {str(number): label for label, number in self.labels.items()}
        lines = [line.split() for line in output.read_text().splitlines()]
        return self.corpus.score([[names[number] for number in line] for line in lines if line])


@once
def train(corpus: Corpus, scratch: Path) -> Model:
    path, examples = scratch / f"{corpus.folder}.vw", scratch / f"{corpus.folder}.train"
    sentences = list(read(corpus.path("train")))
    seen = dict.fromkeys(label for sentence in sentences for label in sentence.labels)
    labels = {label: number for number, label in enumerate(seen, 1)}
    write_examples(sentences, examples, labels)
    training = run_training(_vw("-d", examples, "-f", path, "--search", str(len(labels)), *TRAINING.split()))
    return Model(corpus, path, labels, training)


def write_examples(
    sentences: Iterable[Sentence], path: Path, labels: Mapping[str, int] | None = None
) -> None:
    """A line a token, with its class if `labels` numbers them, and a blank line after each sentence."""
    with path.open("w", encoding="utf-8") as stream:
        for sentence in sentences:
            for label, row in zip(sentence.labels, window_features(sentence), strict=True):
                features = " ".join(feature.translate(RESERVED) for feature in row)
                stream.write(f"{labels[label] if labels else ''} |f {features}\n")
            stream.write("\n")


def _vw(*arguments: str | Path) -> list[str | Path]:
    return [sys.executable, "-c", DRIVER, *arguments, "--quiet"]
