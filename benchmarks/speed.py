"""How fast a tagger tags and starts, against the peer that is best at each."""

import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks import ours
from benchmarks.corpora import EWT, Sentence, read
from benchmarks.peers import crfsuite, vowpal_wabbit
from benchmarks.processes import Run, run
from benchmarks.tables import Cell, table

COPIES, REPEATS, STARTS = 8, 2, 15


def report(scratch: Path) -> str:
    return "\n\n".join([_tagging(scratch), _starting(scratch)])


def all_of_ewt() -> list[Sentence]:
    """The test set alone has few distinct words, which would flatter a cache."""
    return [sentence for split in ("test", "dev", "train") for sentence in read(EWT.path(split))]


def write_text(sentences: list[Sentence], path: Path, copies: int = 1) -> int:
    """Returns the number of tokens."""
    path.write_text(copies * "".join(" ".join(each.words) + "\n" for each in sentences), encoding="utf-8")
    return copies * sum(len(each.words) for each in sentences)


def fastest(measure: Callable[[], Run], repeats: int = REPEATS) -> Run:
    return min((measure() for _ in range(repeats)), key=lambda each: each.seconds)


def _tagging(scratch: Path) -> str:
    text, features, output = scratch / "large.txt", scratch / "large.vw", scratch / "large.out"
    sentences = all_of_ewt()
    tokens = write_text(sentences, text, COPIES)
    vowpal_wabbit.write_examples(sentences, features)
    features.write_bytes(COPIES * features.read_bytes())

    def rate(model: ours.Model) -> float:
        return tokens / fastest(lambda: model.decode(text, output)).seconds

    wabbit = vowpal_wabbit.train(EWT, scratch)
    pairs = {
        "`method=searn` and Vowpal Wabbit": (
            rate(ours.train(EWT, scratch)),
            tokens / fastest(lambda: wabbit.decode(features, output)).seconds,
        ),
        "`method=crf` and CRFsuite": (
            rate(ours.train(EWT, scratch, "method=crf")),
            crfsuite.train(EWT, scratch, "lbfgs").tokens_a_second(),
        ),
    }
    return table(
        f"Tagging {tokens:,} tokens, best of {REPEATS}",
        ["Tokens a second", "searn, from text", "The peer, from ready-made features", "Ratio"],
        [
            [name, int(round(own, -3)), int(round(peer, -3)), own / peer]
            for name, (own, peer) in pairs.items()
        ],
    )


def _starting(scratch: Path) -> str:
    model, text = ours.train(EWT, scratch), scratch / "one.txt"
    write_text(all_of_ewt()[1:2], text)
    own = fastest(lambda: ours.searn("decode", "--model", model.path, text), STARTS).seconds
    floor = fastest(lambda: run([sys.executable, "-c", "import numpy, click"]), STARTS).seconds
    header = ["Milliseconds", "searn", '`python -c "import numpy, click"`', "Ratio"]
    rows: list[list[Cell]] = [["Tagging one sentence", round(1000 * own), round(1000 * floor), own / floor]]
    return table(f"Starting, best of {STARTS}", header, rows)
