"""Time `predict` as a service calls it: `python -m benchmarks.calls MODEL TEXT` prints the figures as JSON.

This is a process of its own, so that it can run under any build of searn. It uses only the public interface.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SHORT, LONG, CALLS = 30, 3000, 300
CALL_SIZES = (1, 10, 50)  # the sentences in each call that a thread makes


def short_sentences(words: list[str]) -> list[list[str]]:
    return [words[start : start + SHORT] for start in range(0, SHORT * CALLS, SHORT)]


def median_seconds(call: Callable[..., object], arguments: Sequence[object]) -> float:
    """Call a function once with each argument, and return the median time of a call."""
    times = []
    for argument in arguments:
        start = time.perf_counter()
        call(argument)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    import searncli

    model = searncli.load(sys.argv[1])
    sentences = [line.split() for line in Path(sys.argv[2]).read_text(encoding="utf-8").splitlines()]
    words = [word for sentence in sentences for word in sentence]
    # No sentence is decoded twice, so each has its natural share of words that the model has yet to meet.
    short = [[sentence] for sentence in short_sentences(words)]
    figures = {"short": median_seconds(model.predict, short)}
    long = [[words[start : start + LONG]] for start in range(3 * LONG, 6 * LONG, LONG)]
    figures["long"] = median_seconds(model.predict, long) / LONG
    batch = sentences[-2000:]
    figures["batch"] = median_seconds(model.predict, [batch] * 3) / sum(map(len, batch))
    for size in CALL_SIZES:
        calls = [[each for (each,) in short[start : start + size]] for start in range(0, CALLS, size)]
        for threads in (1, 2):
            with ThreadPoolExecutor(threads) as pool:
                seconds = median_seconds(lambda work: list(pool.map(model.predict, work)), [calls] * 5)
            figures[f"threads{threads}x{size}"] = seconds / CALLS
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
