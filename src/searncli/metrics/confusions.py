"""Errors, gathered by their kind and labels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

from searncli.metrics.breakdown import Contrast, Mark
from searncli.metrics.report import Confusion, Example

_CONTEXT = 2  # words on each side of an example
_LONGEST = 6  # words of a span that are quoted in full


def confusions(contrasts: Iterable[Contrast]) -> list[Confusion]:
    """From the commonest down, and among equals from the first to occur."""
    found: defaultdict[tuple[str, str | None, str | None], list[Example]] = defaultdict(list)
    for contrast in contrasts:
        for pair in contrast.pairs:
            if kind := pair.error:
                line, text = contrast.lines[pair.place.start], _quoted(contrast.words, pair.place)
                found[kind, *pair.labels].append(Example(file=contrast.file, line=line, text=text))
    gathered = [Confusion(*key, len(examples), examples) for key, examples in found.items()]
    return sorted(gathered, key=lambda confusion: -confusion.count)


def _quoted(words: Sequence[str], mark: Mark) -> str:
    own = words[mark.start : mark.end]
    if len(own) > _LONGEST:
        own = [*own[:2], "...", *own[-2:]]
    before = _nearest(words, range(mark.start - 1, -1, -1))[::-1]
    return " ".join([*before, f"[{' '.join(own)}]", *_nearest(words, range(mark.end, len(words)))])


def _nearest(words: Sequence[str], positions: range) -> list[str]:
    """The first words at these positions, past a translation's gaps."""
    return list(islice(filter(None, map(words.__getitem__, positions)), _CONTEXT))
