"""From prose to every field of CoNLL-U."""

from pathlib import Path

from benchmarks import ours
from benchmarks.corpora import EWT
from benchmarks.tables import Cell, table


def report(scratch: Path) -> str:
    model, gold = ours.train(EWT, scratch, "data.target=[upos, xpos, feats, lemma]"), EWT.path("test")
    source, output = scratch / "prose.txt", scratch / "prose.conllu"
    source.write_text(_text(gold), encoding="utf-8")
    ours.searn("decode", "--model", model.path, "--raw", source, "--output", output)
    marked = ours.scores("--task", "pos", "--align", gold, output)
    unmarked = ours.scores("--model", model.path, "--align", gold)
    given = ours.scores("--model", model.path, gold)
    rows: list[list[Cell]] = [
        [name, *(scores.get(key) for key in ("words_f1", "sentences_f1", "upos", "xpos", "feats", "lemma"))]
        for name, scores in [
            ("Prose with its paragraphs, CoNLL 2018 F1", marked),
            ("Prose as one paragraph, CoNLL 2018 F1", unmarked),
            ("Gold words, exact match", given),
        ]
    ]
    header = ["Input", "Words", "Sentences", "UPOS", "XPOS", "Features", "Lemmas"]
    cost = f"Training takes {model.training.seconds:.0f} s, and {model.training.megabytes:.0f} MB."
    return f"{table('EWT test, one model', header, rows)}\n\n{cost}"


def _text(conllu: Path) -> str:
    lines = conllu.read_text(encoding="utf-8").split("\n")
    kept = (line for line in lines if line.startswith(("# text = ", "# newdoc", "# newpar")))
    return "".join(
        f"{line.removeprefix('# text = ')}\n" if line.startswith("# text") else "\n" for line in kept
    )
