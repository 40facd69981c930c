"""Translation. Multi30k is already tokenised, so it is scored as it stands."""

from pathlib import Path

from benchmarks import ours
from benchmarks.corpora import MULTI30K
from benchmarks.tables import Cell, table

SYSTEMS = {
    "SEARN": (),
    "`method=log-linear`": ("method=log-linear",),
}
HEADER = ("System", "Greedy", "Beam 32", "Training, s", "Memory, MB")


def report(scratch: Path) -> str:
    rows: list[list[Cell]] = []
    models = [ours.train(MULTI30K, scratch, "eval.tokenizer=none", *each) for each in SYSTEMS.values()]
    for name, model in zip(SYSTEMS, models, strict=True):
        scores = [model.score("--beam", beam) for beam in ("1", "32")]
        rows.append([name, *scores, round(model.training.seconds), round(model.training.megabytes)])
    title = "Multi30k German to English, test BLEU"
    return f"{table(title, HEADER, rows)}\n\n{_speed(models[0].path, scratch)}"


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
