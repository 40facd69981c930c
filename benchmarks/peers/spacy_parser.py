"""spaCy's tagger and parser at their CPU defaults. Run as a module, this is the training that is measured."""

import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from timeit import timeit

from benchmarks.corpora import Corpus
from benchmarks.processes import Run, once, run_training

LANGUAGE = "en"
_ROOT = "ROOT"  # spaCy's name for the relation `root`


@dataclass(frozen=True)
class Model:
    folder: Path
    training: Run
    name: str = "spaCy"

    def parse(self, source: Path, output: Path) -> float:
        """Parse a treebank's words, and return the words a second of the pipeline alone."""
        import spacy
        from spacy.tokens import Doc

        pipeline, sentences = spacy.load(self.folder / "model-best"), _rows(source)
        # Without these starts, the parser could cut a given sentence in two.
        documents = [
            Doc(pipeline.vocab, [row[1] for row in rows], sent_starts=[row[0] == "1" for row in rows])
            for rows in sentences
        ]
        seconds = timeit(lambda: list(pipeline.pipe(documents)), number=1)
        with output.open("w", encoding="utf-8") as file:
            for document in documents:
                for word in document:
                    arc = (0, "root") if word.dep_ == _ROOT else (word.head.i + 1, word.dep_)
                    print(word.i + 1, word, "_", "_", word.tag_, "_", *arc, "_", "_", sep="\t", file=file)
                print(file=file)
        return sum(map(len, documents)) / seconds


@once
def train(corpus: Corpus, scratch: Path) -> Model:
    folder = Path(mkdtemp(dir=scratch))
    command = [sys.executable, "-m", __name__, corpus.path("train"), corpus.path("dev"), folder]
    return Model(folder, run_training(command))


def _rows(treebank: Path) -> list[list[list[str]]]:
    """Return the fields of each word, as [sentence][word][field]."""
    blocks = treebank.read_text(encoding="utf-8").strip().split("\n\n")
    lines = ([line.split("\t") for line in block.split("\n")] for block in blocks)
    return [[row for row in rows if row[0].isdecimal()] for rows in lines]


def _fit(training: Path, dev: Path, folder: Path) -> None:
    import spacy
    from spacy.cli.init_config import init_config
    from spacy.cli.train import train as train_pipeline
    from spacy.tokens import Doc, DocBin

    vocabulary, overrides = spacy.blank(LANGUAGE).vocab, {}
    for split, path in {"train": training, "dev": dev}.items():
        documents = [
            Doc(
                vocabulary,
                [row[1] for row in rows],
                tags=[row[4] for row in rows],
                heads=[int(row[0] if row[6] == "0" else row[6]) - 1 for row in rows],
                deps=[_ROOT if row[6] == "0" else row[7] for row in rows],
            )
            for rows in _rows(path)
        ]
        overrides[f"paths.{split}"] = converted = str(folder / f"{split}.spacy")
        DocBin(docs=documents).to_disk(converted)
    config = folder / "config.cfg"
    init_config(lang=LANGUAGE, pipeline=["tagger", "parser"], optimize="efficiency", silent=True).to_disk(
        config
    )
    train_pipeline(config, folder, overrides=overrides)


if __name__ == "__main__":
    _fit(*map(Path, sys.argv[1:]))
