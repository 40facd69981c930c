"""Translation. Multi30k is already tokenised, so it is scored as it stands."""

import json
from pathlib import Path

from benchmarks import ours
from benchmarks.corpora import MULTI30K
from benchmarks.tables import Cell, table

SYSTEMS = {
    "SEARN": (),
    "`method=log-linear`": ("method=log-linear",),
    "`space=word`": ("space=word",),
    "`loss=nist`": ("loss=nist",),
    "`searn.preset=classic`": ("searn.preset=classic",),
}
HEADER = ("System", "Greedy", "Beam 32", "Training, s", "Memory, MB")


def report(scratch: Path) -> str:
    rows: list[list[Cell]] = []
    models = [scratch / f"mt{number}.searn" for number in range(len(SYSTEMS))]
    for model, (name, settings) in zip(models, SYSTEMS.items(), strict=True):
        options = [word for setting in ("eval.tokenizer=none", *settings) for word in ("--set", setting)]
        data = "--train", MULTI30K.argument("train"), "--dev", MULTI30K.argument("dev")
        training = ours.searn("train", "--task", "mt", *data, "--model", model, *options, jobs=2)
        scores = [_bleu(model, beam) for beam in ("1", "32")]
        rows.append([name, *scores, round(training.seconds), round(training.megabytes)])
    title = "Multi30k German to English, test BLEU, trained on two cores"
    return f"{table(title, HEADER, rows)}\n\n{_speed(models[0], scratch)}"


def _bleu(model: Path, beam: str) -> float:
    done = ours.searn(
        "eval", "--model", model, MULTI30K.argument("test"), "--tokenizer", "none", "--beam", beam, "--json"
    )
    return float(json.loads(done.output)["bleu"])


def _speed(model: Path, scratch: Path) -> str:
    twice = scratch / "test-twice.de"
    twice.write_bytes(2 * MULTI30K.path("test").read_bytes())
    rows: list[list[Cell]] = []
    for name, source, beam in ("Greedy", MULTI30K.path("train"), "1"), ("Beam 32", twice, "32"):
        words = len(source.read_bytes().split())
        done = ours.searn(
            "decode", "--model", model, source, "--beam", beam, "--output", scratch / "output.en"
        )
        rows.append([name, words, round(words / done.seconds), done.seconds, round(done.megabytes)])
    header = ["Search", "Source words", "Words a second", "Seconds", "Memory, MB"]
    return table("Translating on one core, as whole processes", header, rows)
