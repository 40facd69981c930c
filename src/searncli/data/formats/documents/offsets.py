"""Check the offsets that a file gives for its spans, and say how they were counted if they do not fit."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple
from unicodedata import normalize

from searncli.data.chunks import IN_PARTS
from searncli.data.documents import Document, Extent, Span
from searncli.runtime.errors import SearnError, log

_NOT_IN_LABELS = re.compile(f"[\x00-\x1f\ud800-\udfff]|{re.escape(IN_PARTS)}")
_INCLUSIVE = "inclusive ends"
_SAMPLE = 2000  # documents
_MOSTLY = 0.5


class GivenSpan(NamedTuple):
    """A span as its file gives it."""

    extents: Sequence[Extent]
    label: str
    text: str | None  # what the file says that it covers
    where: str


Counting = Callable[[Sequence[Extent]], list[Extent] | None]  # from a file's offsets to code points


def checked_spans(text: str, given: Sequence[GivenSpan], has_mark: bool = False) -> list[Span]:
    """Return the spans without the blanks at their edges, or raise SearnError at one that does not fit.

    `has_mark` says that a byte-order mark stood before the text.
    """
    if not all(_fits(text, span.extents, span.text) for span in given):
        given = _recounted(text, given, has_mark)
    spans = []
    for each in given:
        label = normalize("NFC", each.label.strip())
        if not label or _NOT_IN_LABELS.search(label):
            raise SearnError(
                f"{each.where}: {each.label[:60]!r} cannot be a label; give some text on one line"
            )
        if span := Span.of_extents(text, each.extents, label):
            spans.append(span)
        else:
            log.warning("%s: a span of %s holds no text, and is left out", each.where, label)
    return list(dict.fromkeys(spans))


def _fits(text: str, extents: Sequence[Extent] | None, said: str | None) -> bool:
    """Return whether the stretches lie in the text and spell what is said. Tools differ in their blanks."""
    if extents is None or not all(0 <= start <= end <= len(text) for start, end in extents):
        return False
    covered = " ".join(text[start:end] for start, end in extents)
    return said is None or said == covered or _bare(said) == _bare(covered)


def _bare(text: str) -> str:
    return normalize("NFC", "".join(text.replace("\\n", "").split()))  # Label Studio spells out a line break


def _recounted(text: str, given: Sequence[GivenSpan], has_mark: bool) -> list[GivenSpan]:
    """Return mended spans, if the text has since gained CRLF or a mark. Else raise SearnError."""

    def all_fit(counting: Counting) -> bool:
        return all(_fits(text, counting(span.extents), span.text) for span in given)

    one_for_crlf = [int(text[place : place + 2] != "\r\n") for place in range(len(text))]
    resaved = [_by_widths(one_for_crlf, 0), *([_by_widths([1] * len(text), 1)] if has_mark else [])]
    if all(span.text is not None for span in given) and (counting := next(filter(all_fit, resaved), None)):
        return [span._replace(extents=counting(span.extents) or ()) for span in given]
    span = next(span for span in given if not _fits(text, span.extents, span.text))
    start, end = span.extents[0][0], span.extents[-1][1]
    if _fits(text, span.extents, None):
        fault = (
            f"the text from {start} to {end} is {text[start:end][:60]!r}, but the span says {span.text!s:.60}"
        )
    else:
        fault = f"a span from {start} to {end} is not within the text, which has {len(text)} characters"
    cause = next(
        (f". The offsets fit {name}" for name, each in _other_countings(text).items() if all_fit(each)), ""
    )
    raise SearnError(f"{span.where}: {fault}{cause}; count code points from 0, with the end exclusive")


def warn_if_miscounted(documents: Sequence[Document]) -> None:
    """Warn if spans often cut words, and would not if their offsets were counted in another way.

    This is the only sign of that in a file whose spans do not repeat their text.
    """
    cutting, mended = 0, Counter[str]()
    for document in documents[:_SAMPLE]:
        text = document.text
        edges = [
            (edge, side) for span in document.spans or () for side, edge in enumerate((span.start, span.end))
        ]
        odd = [(edge, side) for edge, side in edges if _is_inside_word(text, edge)]
        cutting += len(odd)
        for name, counting in _other_countings(text).items() if odd else ():
            recounted = (extents[0][side] for edge, side in odd if (extents := counting([(edge, edge)])))
            mended[name] += sum(not _is_inside_word(text, edge) for edge in recounted)
    spans = sum(len(document.spans or ()) for document in documents[:_SAMPLE])
    for name, count in mended.most_common(1):
        # A few spans that are one letter short are slips, but no slip depends on an emoji or an accent.
        if count > max(1, _MOSTLY * (spans if name == _INCLUSIVE else cutting)):
            log.warning(
                "%s: %d edge(s) of spans lie inside a word, and would not if their offsets were %s; "
                "count code points from 0, with the end exclusive",
                documents[0].file,
                count,
                name,
            )


def _is_inside_word(text: str, offset: int) -> bool:
    """Return whether an offset lies between two letters of a script that has cases."""
    pair = text[max(offset - 1, 0) : offset + 1]
    return len(pair) == 2 and pair.isalpha() and pair.lower() != pair.upper()


def _other_countings(text: str) -> dict[str, Counting]:
    return {
        "UTF-16 units, as JavaScript counts": _by_widths([1 + (each > "\uffff") for each in text], 0),
        "bytes of UTF-8": _by_widths([len(each.encode(errors="replace")) for each in text], 0),
        _INCLUSIVE: lambda extents: [(start, end + 1) for start, end in extents],
    }


def _by_widths(widths: Sequence[int], first: int) -> Counting:
    """Return the counting in which each character takes up so many units, and the text begins at `first`."""
    places: dict[int, int] = {}
    for place, units in enumerate(accumulate(widths, initial=first)):
        places.setdefault(units, place)

    def counting(extents: Sequence[Extent]) -> list[Extent] | None:
        if not all(start in places and end in places for start, end in extents):
            return None
        return [(places[start], places[end]) for start, end in extents]

    return counting
