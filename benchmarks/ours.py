"""searn, driven through its command as a user would."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from benchmarks import builds
from benchmarks.corpora import Corpus
from benchmarks.processes import Run, run


def searn(*arguments: str | Path, jobs: int = 1, python: Sequence[str] = (sys.executable,)) -> Run:
    return run([*python, "-m", "searncli", *arguments, "--jobs", str(jobs), "--quiet"], jobs)


def scores(*arguments: str | Path) -> dict[str, float]:
    return json.loads(searn("eval", "--json", *arguments).output)


@dataclass(frozen=True)
class Model:
    corpus: Corpus
    path: Path
    training: Run
    python: Sequence[str]  # runs the build that trained it

    def decode(self, source: Path, output: Path, jobs: int = 1) -> Run:
        return searn(
            "decode", "--model", self.path, source, "--output", output, jobs=jobs, python=self.python
        )

    def score(self, *options: str) -> float:
        """The corpus's metric on its test set."""
        return scores("--model", self.path, self.corpus.argument("test"), *options)[self.corpus.metric]

    def dev_scores(self) -> tuple[float | None, float | None]:
        """On dev, the first iteration, which is plain imitation, and the one that was kept."""
        rows = json.loads(self.training.output)["iterations"]
        own = [row for row in rows if row["stage"] == rows[-1]["stage"]]  # A tagger's rows may come first.
        return own[0]["dev"], [row["dev"] for row in own if row["kept"]][-1]


@cache  # so that sections share a model
def train(corpus: Corpus, scratch: Path, *settings: str, jobs: int, revision: str | None = None) -> Model:
    """Train with the defaults and these `KEY=VALUE` settings, by the installed searn or an earlier one."""
    path = Path(mkdtemp(dir=scratch), "model.searn")
    options: list[str | Path] = ["--task", corpus.task, "--train", corpus.argument("train"), "--model", path]
    if corpus.has_dev:
        options += ["--dev", corpus.argument("dev")]
    for setting in settings:
        options += ["--set", setting]
    python = builds.python(revision, scratch)
    return Model(corpus, path, searn("train", *options, "--json", jobs=jobs, python=python), python)
