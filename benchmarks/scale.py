"""More cores, more data, and shards."""

import string
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from benchmarks import ours
from benchmarks.corpora import EWT, EWT_TREES, Corpus, read
from benchmarks.speed import all_of_ewt, fastest, write_text
from benchmarks.tables import Cell, table

SIZES, SHARDS = (1, 3), (1, 4)
COPIES = 20


def report_cores(scratch: Path) -> str:
    text, output = scratch / "larger.txt", scratch / "larger.out"
    tokens, tagger = write_text(all_of_ewt(), text, COPIES), ours.train(EWT, scratch)
    decode = partial(tagger.decode, text, output)
    runs = {
        "Training a parser on EWT, gold tags": [
            ours.searn(*ours.training_arguments(EWT_TREES, scratch / "cores.searn", "tags=given"), jobs=jobs)
            for jobs in (1, 2)
        ],
        f"Tagging {tokens:,} tokens": [fastest(partial(decode, jobs=jobs)) for jobs in (1, 2)],
    }
    rows: list[list[Cell]] = [
        [name, f"{one.seconds:.1f}", f"{two.seconds:.1f}", one.seconds / two.seconds]
        for name, (one, two) in runs.items()
    ]
    return table("Two cores", ["Seconds", "One core", "Two", "Ratio"], rows)


def report_growth(scratch: Path) -> str:
    runs = [ours.train(_enlarged(size, scratch), scratch).training for size in SIZES]
    rows: list[list[Cell]] = [
        [
            f"{size * EWT.words('train'):,}",
            *(round(each.seconds), f"{each.seconds / runs[0].seconds:.1f}"),
            *(round(each.megabytes), f"{each.megabytes / runs[0].megabytes:.1f}"),
        ]
        for size, each in zip(SIZES, runs, strict=True)
    ]
    return table(
        "Training a tagger on more data", ["Tokens", "Seconds", "Growth", "Memory, MB", "Growth"], rows
    )


def report_shards(scratch: Path) -> str:
    models = [ours.train(EWT, scratch, *([f"searn.shards={n}"] if n > 1 else [])) for n in SHARDS]
    rows: list[list[Cell]] = [
        [str(count), model.score(), round(model.training.seconds), round(model.training.megabytes)]
        for count, model in zip(SHARDS, models, strict=True)
    ]
    return table(
        "EWT, UPOS accuracy by shards", ["`searn.shards`", "Test", "Training, s", "Memory, MB"], rows
    )


def _enlarged(copies: int, scratch: Path) -> Corpus:
    """Each copy of the training set has its alphabet rotated, so no word or affix repeats."""
    folder, lower, upper = Path(mkdtemp(dir=scratch)), string.ascii_lowercase, string.ascii_uppercase
    for split, turns in ("train", copies), ("dev", 1):
        with (folder / f"{split}.txt").open("w", encoding="utf-8") as file:
            for turn in range(turns):
                cipher = str.maketrans(
                    lower + upper, lower[turn:] + lower[:turn] + upper[turn:] + upper[:turn]
                )
                for words, _, labels in read(EWT.path(split)):
                    pairs = zip(words, labels, strict=True)
                    file.write(
                        "".join(f"{word.translate(cipher)}\t{label}\n" for word, label in pairs) + "\n"
                    )
    return Corpus(str(folder), ".txt", "pos")
