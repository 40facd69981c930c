"""Time `model(text)` beside `predict`: `python -m benchmarks.text_calls MODEL TREEBANK` prints JSON.

Each call has one sentence of the treebank: its words, or its text.
A document's tokens are built on first use, so that is timed too.
"""

import json
import statistics
import sys
from pathlib import Path

import searncli
from benchmarks.calls import median_seconds
from benchmarks.corpora import read

_TEXT = "# text = "


def main() -> None:
    treebank = Path(sys.argv[2])
    lines = treebank.read_text(encoding="utf-8").splitlines()
    texts = [line.removeprefix(_TEXT) for line in lines if line.startswith(_TEXT)]
    # Each kind of call has its own model, so that none finds its words cached by another.
    first, second, third = (searncli.load(sys.argv[1]) for _ in range(3))
    seconds: dict[str, list[float]] = {"predict": [], "words": [], "text": []}
    # The calls take turns, so that a busy moment of the machine slows all alike.
    for text, sentence in zip(texts, read(treebank), strict=True):
        seconds["predict"].append(median_seconds(first.predict, [[sentence.words]]))
        seconds["words"].append(median_seconds(lambda words: second(words).tokens, [sentence.words]))
        seconds["text"].append(median_seconds(lambda text: third(text).tokens, [text]))
    print(json.dumps({name: statistics.median(each) for name, each in seconds.items()}))


if __name__ == "__main__":
    main()
