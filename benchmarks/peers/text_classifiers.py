"""scikit-learn's linear classifier and spaCy's `textcat`. Run as a module, this is the measured training."""

import pickle
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from timeit import timeit

from benchmarks.corpora import Corpus
from benchmarks.processes import Run, once, run_training

SCIKIT_LEARN, SPACY = "scikit-learn", "spaCy"
NAMES = {SCIKIT_LEARN: "scikit-learn `LinearSVC`", SPACY: "spaCy `textcat`"}


def requests(folder: Path) -> tuple[list[str], list[str]]:
    """Return the texts of a folder of requests, and their classes."""
    texts, classes = (
        (folder / name).read_text(encoding="utf-8").splitlines() for name in ("seq.in", "label")
    )
    return [" ".join(text.split()) for text in texts], [each.strip() for each in classes]


@dataclass(frozen=True)
class Model:
    corpus: Corpus
    library: str
    folder: Path
    training: Run

    def score(self) -> float:
        texts, classes = requests(self.corpus.path("test"))
        return 100 * sum(map(str.__eq__, classes, self._classifier()(texts))) / len(texts)

    def words_a_second(self, texts: list[str]) -> float:
        """With the texts in memory."""
        classify = self._classifier()
        return sum(len(text.split()) for text in texts) / timeit(lambda: classify(texts), number=1)

    def _classifier(self) -> Callable[[list[str]], Iterable[str]]:
        if self.library == SCIKIT_LEARN:
            return pickle.loads((self.folder / "model.pickle").read_bytes()).predict
        import spacy

        pipeline = spacy.load(self.folder / "model-best")
        return lambda texts: [max(each.cats, key=each.cats.get) for each in pipeline.pipe(texts)]


@once
def train(corpus: Corpus, scratch: Path, library: str) -> Model:
    folder = Path(mkdtemp(dir=scratch))
    command = [sys.executable, "-m", __name__, library, corpus.path("train"), corpus.path("dev"), folder]
    return Model(corpus, library, folder, run_training(command))


def _fit_scikit_learn(training: Path, _dev: Path, folder: Path) -> None:
    """A linear SVM over TF-IDF of words and pairs of words."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    pipeline = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC())
    (folder / "model.pickle").write_bytes(pickle.dumps(pipeline.fit(*requests(training))))


def _fit_spacy(training: Path, dev: Path, folder: Path) -> None:
    """spaCy's defaults for a CPU, which are a bag of words."""
    import spacy
    from spacy.cli.init_config import init_config
    from spacy.cli.train import train as train_pipeline
    from spacy.tokens import DocBin

    blank, overrides, names = spacy.blank("en"), {}, sorted(set(requests(training)[1]))
    for split, path in {"train": training, "dev": dev}.items():
        documents = DocBin()
        for text, own in zip(*requests(path), strict=True):
            document = blank(text)
            document.cats = {name: float(name == own) for name in names}
            documents.add(document)
        overrides[f"paths.{split}"] = converted = str(folder / f"{split}.spacy")
        documents.to_disk(converted)
    config = folder / "config.cfg"
    init_config(lang="en", pipeline=["textcat"], optimize="efficiency", silent=True).to_disk(config)
    train_pipeline(config, folder, overrides=overrides)


if __name__ == "__main__":
    {SCIKIT_LEARN: _fit_scikit_learn, SPACY: _fit_spacy}[sys.argv[1]](*map(Path, sys.argv[2:]))
