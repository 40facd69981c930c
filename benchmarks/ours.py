"""searn, driven through its command as a user would."""

import json
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.corpora import Corpus
from benchmarks.processes import Run, run


def searn(*arguments: str | Path, jobs: int = 1) -> Run:
    return run([sys.executable, "-m", "searncli", *arguments, "--jobs", str(jobs), "--quiet"], jobs)


def scores(*arguments: str | Path) -> dict[str, float]:
    return json.loads(searn("eval", "--json", *arguments).output)


@dataclass(frozen=True)
class Model:
    corpus: Corpus
    path: Path
    training: Run

    def decode(self, source: Path, output: Path, *options: str, jobs: int = 1) -> Run:
        return searn("decode", "--model", self.path, source, "--output", output, *options, jobs=jobs)

    def score(self, *options: str) -> float:
        """The corpus's metric on its test set."""
        return scores("--model", self.path, self.corpus.argument("test"), *options)[self.corpus.metric]

    def dev_scores(self) -> tuple[float | None, float | None]:
        """On dev, the first iteration, which is plain imitation, and the one that was kept."""
        rows = json.loads(self.training.output)["iterations"]
        own = [row for row in rows if row["stage"] == rows[-1]["stage"]]  # A tagger's rows may come first.
        return own[0]["dev"], [row["dev"] for row in own if row["kept"]][-1]


@cache  # so that sections share a model
def train(corpus: Corpus, scratch: Path, *settings: str, jobs: int) -> Model:
    """Train with the defaults and these `KEY=VALUE` settings."""
    path = Path(mkdtemp(dir=scratch), "model.searn")
    options: list[str | Path] = ["--task", corpus.task, "--train", corpus.argument("train"), "--model", path]
    if corpus.has_dev:
        options += ["--dev", corpus.argument("dev")]
    for setting in settings:
        options += ["--set", setting]
    return Model(corpus, path, searn("train", *options, "--json", jobs=jobs))
