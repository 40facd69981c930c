"""Every truth of a short sentence, for `oracle-check`."""

from collections.abc import Iterator
from itertools import chain, combinations, product


def chunkings(length: int) -> Iterator[tuple[str, ...]]:
    """Yield every well-formed sequence of labels over the types X and Y."""
    if length == 0:
        yield ()
        return
    for labels in chunkings(length - 1):
        inside = [f"I-{labels[-1][-1]}"] if labels and labels[-1] != "O" else []
        yield from ((*labels, label) for label in ["O", "B-X", "B-Y", *inside])


def nestings(length: int) -> Iterator[list[tuple[int, int, str]]]:
    """Yield every set of up to three spans, of the types X and Y, that nest within so many words.

    Two types on the same words multiply the states, so only sentences of one or two words have those.
    """
    extents = combinations(range(length + 1), 2)
    possible = [(start, end, name) for start, end in extents for name in "XY"]
    for spans in chain.from_iterable(combinations(possible, size) for size in range(4)):
        is_stacked = len({span[:2] for span in spans}) < len(spans)
        crosses = any(
            first[0] < second[0] < first[1] < second[1] for first, second in product(spans, repeat=2)
        )
        if not crosses and not (is_stacked and length > 2):
            yield list(spans)
