"""Choose the sentences to show, and draw them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

from searncli.report.view import render_differences, render_sentences
from searncli.runtime.errors import SearnError, log
from searncli.workflows.view.files import Viewed

_RANGE = re.compile(r"([0-9]{1,18})(?:(-)([0-9]{1,18})?)?")
_MANY_SENTENCES = 3000  # a browser takes seconds to open a page with more


@dataclass(frozen=True)
class Viewing:
    """The counts of the page that `view` wrote."""

    sentences: int  # in the file
    shown: int  # on the page
    different: int | None  # how many of those shown differ between two files; None for one file


def page_of(
    viewed: Viewed, names: Sequence[str], ranges: Sequence[tuple[int, int | None]]
) -> tuple[str, Viewing]:
    """Return the page of these ranges of sentences, or of all if there is none, and its counts."""
    total = len(viewed.corpus)
    chosen = _chosen(ranges or [(1, None)], total, names[0])
    if not ranges and total > _MANY_SENTENCES:
        log.warning(
            "%s: a page of %s sentences is slow to open; choose some with --sentences", names[0], total
        )
    if viewed.diff is None:
        return render_sentences(names[0], viewed.corpus, viewed.tiers, chosen), Viewing(
            total, len(chosen), None
        )
    diffs = {sentence: viewed.diff(sentence) for sentence in chosen}
    different = sum(diff.errors > 0 for diff in diffs.values())
    return render_differences(names, diffs, total), Viewing(total, len(chosen), different)


def ranges_of(sentences: str | Iterable[int] | None) -> list[tuple[int, int | None]]:
    """Return the first and last number of each range that is asked for. None stands for the file's end."""
    if sentences is None:
        return []
    if isinstance(sentences, str):
        parts = "".join(sentences.split()).split(",")
    else:
        numbers = list(sentences) if isinstance(sentences, Iterable) else [sentences]
        parts = [str(each) if isinstance(each, Integral) else repr(each) for each in numbers]
    ranges = []
    for part in parts or [""]:
        found = _RANGE.fullmatch(part)
        if not found or not 1 <= int(found[1]) <= int(found[3] or found[1]):
            raise SearnError(
                f"--sentences has {part!r}; give numbers from 1 and rising ranges, as in 3,10-20"
            )
        ranges.append((int(found[1]), int(found[3]) if found[3] else None if found[2] else int(found[1])))
    return ranges


def _chosen(ranges: Sequence[tuple[int, int | None]], total: int, name: str) -> list[int]:
    """Return the indices of the sentences to show, each once. A range may run past the end of the file."""
    chosen: list[int] = []
    for first, last in ranges:
        if first > total:
            raise SearnError(f"{name}: there is no sentence {first}; give --sentences from 1 to {total}")
        chosen += range(first - 1, min(last or total, total))
    return list(dict.fromkeys(chosen))
