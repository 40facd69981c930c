"""spaCy's entity recogniser at its CPU defaults. Run as a module, this is the training that gets measured."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from timeit import timeit

from benchmarks.corpora import Corpus, read
from benchmarks.processes import Run, once, run_training

LANGUAGE = "en"


@dataclass(frozen=True)
class Model:
    corpus: Corpus
    folder: Path
    training: Run
    name: str = "spaCy"

    def score(self) -> float:
        return self.corpus.score(list(self._predictions()))

    def tokens_a_second(self, sentences: list[list[str]]) -> float:
        """Of the recogniser alone, with its documents in memory."""
        import spacy
        from spacy.tokens import Doc

        recogniser = spacy.load(self.folder / "model-best")
        documents = [Doc(recogniser.vocab, words) for words in sentences]
        return sum(map(len, sentences)) / timeit(lambda: list(recogniser.pipe(documents)), number=1)

    def _predictions(self) -> Iterator[list[str]]:
        import spacy
        from spacy.tokens import Doc

        recogniser = spacy.load(self.folder / "model-best")
        sentences = (Doc(recogniser.vocab, each.words) for each in read(self.corpus.path("test")))
        for sentence in recogniser.pipe(sentences):
            yield [f"{word.ent_iob_}-{word.ent_type_}" if word.ent_type_ else "O" for word in sentence]


@once
def train(corpus: Corpus, scratch: Path) -> Model:
    folder = Path(mkdtemp(dir=scratch))
    return Model(
        corpus,
        folder,
        run_training([sys.executable, "-m", __name__, corpus.path("train"), corpus.path("dev"), folder]),
    )


def _fit(training: Path, dev: Path, folder: Path) -> None:
    import spacy
    from spacy.cli.init_config import init_config
    from spacy.cli.train import train as train_pipeline
    from spacy.tokens import Doc, DocBin

    vocabulary, overrides = spacy.blank(LANGUAGE).vocab, {}
    for split, path in {"train": training, "dev": dev}.items():
        overrides[f"paths.{split}"] = converted = str(folder / f"{split}.spacy")
        DocBin(docs=[Doc(vocabulary, each.words, ents=each.labels) for each in read(path)]).to_disk(converted)
    config = folder / "config.cfg"
    init_config(lang=LANGUAGE, pipeline=["ner"], optimize="efficiency", silent=True).to_disk(config)
    train_pipeline(config, folder, overrides=overrides)


if __name__ == "__main__":
    _fit(*map(Path, sys.argv[1:]))
