"""searn, driven through its command as a user would."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.corpora import Corpus
from benchmarks.processes import Run, once, run, run_training


def searn(*arguments: str | Path, jobs: int = 1) -> Run:
    return run(_command(*arguments, jobs=jobs), jobs)


def _command(*arguments: str | Path, jobs: int = 1) -> list[str | Path]:
    return [sys.executable, "-m", "searncli", *arguments, "--jobs", str(jobs), "--quiet"]


def scores(*arguments: str | Path) -> dict[str, float]:
    return json.loads(searn("eval", "--json", *arguments).output)


@dataclass(frozen=True)
class Model:
    corpus: Corpus
    path: Path
    training: Run

    def decode(self, source: Path, output: Path, *options: str, jobs: int = 1) -> Run:
        return searn("decode", "--model", self.path, source, "--output", output, *options, jobs=jobs)

    @once
    def score(self, *options: str) -> float:
        """The corpus's metric on its test set."""
        return scores("--model", self.path, self.corpus.argument("test"), *options)[self.corpus.metric]

    def dev_scores(self) -> tuple[float | None, float | None]:
        """On dev, the first iteration, which is plain imitation, and the one that was kept."""
        rows = json.loads(self.training.output)["iterations"]
        own = [row for row in rows if row["stage"] == rows[-1]["stage"]]  # A tagger's rows may come first.
        return own[0]["dev"], [row["dev"] for row in own if row["kept"]][-1]


@once
def train(corpus: Corpus, scratch: Path, *settings: str) -> Model:
    """Train with the defaults and these `KEY=VALUE` settings."""
    path = Path(mkdtemp(dir=scratch), "model.searn")
    return Model(corpus, path, run_training(_command(*training_arguments(corpus, path, *settings))))


def training_arguments(corpus: Corpus, path: Path, *settings: str) -> list[str | Path]:
    options: list[str | Path] = ["--task", corpus.task, "--train", corpus.argument("train"), "--model", path]
    if corpus.has_dev:
        options += ["--dev", corpus.argument("dev")]
    return ["train", *options, *(f"--set={setting}" for setting in settings), "--json"]
