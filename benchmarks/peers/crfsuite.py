"""python-crfsuite. Run as a module, this is the training process that gets measured."""

import sys
from dataclasses import dataclass
from pathlib import Path
from timeit import repeat

import pycrfsuite

from benchmarks.calls import median_seconds
from benchmarks.corpora import Corpus, Sentence, read
from benchmarks.peers.features import window_features
from benchmarks.processes import Run, once, run_training

NAMES = {"lbfgs": "CRFsuite L-BFGS", "ap": "CRFsuite perceptron"}
PARAMETERS = {"lbfgs": {"c1": 0.05, "c2": 0.05, "max_iterations": 100}, "ap": {"max_iterations": 10}}


@dataclass(frozen=True)
class Model:
    name: str
    corpus: Corpus
    path: Path
    training: Run

    def score(self) -> float:
        tagger = pycrfsuite.Tagger()
        with tagger.open(str(self.path)):
            predicted = [tagger.tag(window_features(sentence)) for sentence in read(self.corpus.path("test"))]
        return self.corpus.score(predicted)

    def tokens_a_second(self) -> float:
        """Of the tagger alone, with the features in memory: no start, reading or writing is counted."""
        tagger, rows = pycrfsuite.Tagger(), list(map(window_features, read(self.corpus.path("train"))))
        with tagger.open(str(self.path)):
            seconds = min(repeat(lambda: list(map(tagger.tag, rows)), number=1, repeat=2))
        return sum(map(len, rows)) / seconds

    def seconds_a_sentence(self, sentences: list[list[str]]) -> float:
        """Return the median time to make one sentence's features in Python, and to tag it."""
        tagger = pycrfsuite.Tagger()
        with tagger.open(str(self.path)):
            return median_seconds(
                lambda words: tagger.tag(window_features(Sentence(words, [], []))), sentences
            )


@once
def train(corpus: Corpus, scratch: Path, algorithm: str) -> Model:
    path = scratch / f"{Path(corpus.folder).name}-{algorithm}.crfsuite"
    training = run_training([sys.executable, "-m", __name__, algorithm, corpus.path("train"), path])
    return Model(NAMES[algorithm], corpus, path, training)


def _fit(algorithm: str, data: str, model: str) -> None:
    trainer = pycrfsuite.Trainer(algorithm, PARAMETERS[algorithm], verbose=False)
    for sentence in read(Path(data)):
        trainer.append(window_features(sentence), sentence.labels)
    trainer.train(model)


if __name__ == "__main__":
    _fit(*sys.argv[1:])
