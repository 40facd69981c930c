"""Convert chunk labels to spans and back, in every common scheme: IOB, IOE, IOBES, BILOU and IO."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from searncli.data.corpus import MISSING, Column, Corpus
from searncli.data.gaps import PARTIAL_REMEDY
from searncli.runtime.arrays import Bools, Ints, ranges
from searncli.runtime.errors import SearnError

OUTSIDE = "O"
UNTYPED = "_"  # the type of a plain `B` or `I`, named as seqeval names it

# The prefixes of a chunk's only, first, inner and last token.
_PREFIXES = {
    "iob2": "BBII",
    "iob1": "BBII",  # but B only right after a chunk of the same type
    "ioe2": "EIIE",
    "ioe1": "EIIE",  # but E only right before a chunk of the same type
    "iobes": "SBIE",
    "bilou": "UBIL",
    "io": "IIII",
}
SCHEMES = (*_PREFIXES, "bare")
_LABEL = re.compile(r"([BIESLUbieslu])(?:-(.+))?|[Oo]")


@dataclass(frozen=True)
class Spans:
    """Spans are a corpus's chunks, in order, as ranges of its flat tokens.

    None overlaps another or crosses the end of a sentence.
    """

    types: Sequence[str]
    start: Ints  # [span]; its first token
    end: Ints  # [span]; the token after its last
    type: Ints  # [span]; an index into `types`

    def __len__(self) -> int:
        return len(self.start)


def is_chunk_label(label: str) -> bool:
    return _LABEL.fullmatch(label) is not None


def looks_like_chunks(column: Column) -> bool:
    """Return whether nearly all of the column is chunk labels, and some of them mark a chunk."""
    counts = column.counts()
    labels = list(filter(is_chunk_label, counts))
    marks_a_chunk = any(len(label) > 1 or label in "BI" for label in labels)
    return marks_a_chunk and sum(counts[label] for label in labels) >= 0.95 * sum(counts.values())


def read_spans(corpus: Corpus, role: str, bare: bool = False) -> Spans:
    """Return the chunks as conlleval reads them: any label that cannot continue a chunk starts one.

    With `bare`, labels have no prefixes, and each run of one label is a chunk. A token with no label is
    outside.
    """
    labels = corpus.column(role)
    if bare:
        types = labels.map(lambda label: None if label.upper() == OUTSIDE else label)
        return _spans(types, corpus.offsets, np.zeros(corpus.tokens, np.bool_))
    return _prefixed_spans(labels, _prefixes(corpus, role), corpus.offsets)


def detect_scheme(corpus: Corpus, role: str) -> str:
    """Return the scheme that most of the labels follow, so that a few ill-formed chunks do not change it."""
    prefixes = _prefixes(corpus, role)
    used = prefixes.counts().keys()
    if used & {"L", "U"}:
        return "bilou"
    if "S" in used or used >= {"B", "E"}:
        return "iobes"
    if not used & {"B", "E"}:
        return "io" if "I" in used else "iob2"
    # The first and second versions of a scheme differ only where no like chunk is adjacent.
    spans = _prefixed_spans(corpus.column(role), prefixes, corpus.offsets)
    follows = _follows_same_type(spans, corpus.offsets)
    gap = prefixes.ids == MISSING  # which may hide the rest of a chunk
    if "B" in used:
        starts = spans.start[~follows & ~gap[spans.start - 1]]
        marked = _among(prefixes, "B")[starts]
        return "iob2" if 2 * marked.sum() >= len(marked) else "iob1"
    precedes = np.roll(follows, -1)
    ends = spans.end[~precedes & ~gap[spans.end % len(gap)]]
    marked = _among(prefixes, "E")[ends - 1]
    return "ioe2" if 2 * marked.sum() >= len(marked) else "ioe1"


def write_spans(spans: Spans, offsets: Ints, scheme: str) -> Column:
    """Return well-formed labels for these chunks. `io` and `bare` merge adjacent chunks of one type."""
    only, first, inner, last = range(4)
    lengths = spans.end - spans.start
    opens = closes = np.ones(len(spans), np.bool_)  # [span]; whether its start, and its end, is marked
    if scheme == "iob1":
        opens = _follows_same_type(spans, offsets)
        closes = np.zeros_like(opens)
    elif scheme == "ioe1":
        closes = np.roll(_follows_same_type(spans, offsets), -1)
        opens = np.zeros_like(closes)

    places = np.full(offsets[-1], inner)
    places[spans.start[opens]] = first
    places[spans.end[closes] - 1] = last
    places[spans.start[(lengths == 1) & opens & closes]] = only
    inside = ranges(spans.start, lengths)
    codes = np.zeros(offsets[-1], np.int64)  # [token]; an index into `scheme_labels`
    codes[inside] = 1 + 4 * np.repeat(spans.type, lengths) + places[inside]
    return Column.of(scheme_labels(spans.types, scheme)).take(codes)


def scheme_labels(types: Sequence[str], scheme: str) -> list[str]:
    """Return `O`, and then for each type the labels of a chunk's only, first, inner and last token."""
    return [OUTSIDE, *(_spell(scheme, place, name) for name in types for place in range(4))]


def _spell(scheme: str, place: int, name: str) -> str:
    """Return the label of a chunk's only, first, inner or last token, for `place` from 0 to 3."""
    if scheme == "bare":
        return name
    prefix = _PREFIXES[scheme][place]
    return prefix if name == UNTYPED else f"{prefix}-{name}"


def _prefixes(corpus: Corpus, role: str) -> Column:
    """Return each label's first letter in upper case, or raise SearnError at one that is no chunk label."""
    labels = corpus.column(role)
    prefixes = labels.map(lambda label: label[0].upper() if is_chunk_label(label) else None)
    malformed = (prefixes.ids == MISSING) & (labels.ids != MISSING)
    if malformed.any():
        token = int(malformed.argmax())
        if (label := labels.values[labels.ids[token]]) == "_":
            raise SearnError(
                f"{corpus.where(token)}: '_' is not a chunk label; fill it in, or {PARTIAL_REMEDY}"
            )
        raise SearnError(
            f"{corpus.where(token)}: {label!r} is not a chunk label, such as "
            "B-NP, I-NP or O. Tags are for --task pos; choose another column with --columns; or, if each "
            "run of one label is a chunk, set data.scheme: bare"
        )
    return prefixes


def _prefixed_spans(labels: Column, prefixes: Column, offsets: Ints) -> Spans:
    """Return the chunks that labels with these prefixes mark."""
    cut = _among(prefixes, "BSU")
    cut[1:] |= _among(prefixes, "ESLU")[:-1]
    # A lower-case prefix shows a label that was lower-cased whole: beside `B-PER`, `b-per` is a PER.
    cased = {label[2:].lower(): label[2:] for label in labels.values if label[:1].isupper()}

    def type_of(label: str) -> str | None:
        if label.upper() == OUTSIDE:
            return None
        name = label[2:]
        if label[:1].islower():
            name = cased.get(name, name)
        return name or UNTYPED

    return _spans(labels.map(type_of), offsets, cut)


def _spans(types: Column, offsets: Ints, cut: Bools) -> Spans:
    """Return the runs of one type within sentences. A run also ends before each token where `cut` is true."""
    edge = np.append(cut, True)  # [token + 1]; whether a run ends before it
    edge[offsets] = True
    edge[1:-1] |= types.ids[1:] != types.ids[:-1]
    inside = types.ids != MISSING
    start = np.flatnonzero(inside & edge[:-1])
    used = np.flatnonzero(np.bincount(types.ids[start])).tolist()
    names = sorted(types.values[n] for n in used)
    numbers = types.take(start).encode({name: n for n, name in enumerate(names)})
    return Spans(names, start, np.flatnonzero(inside & edge[1:]) + 1, numbers)


def _among(prefixes: Column, letters: str) -> Bools:
    """Return [token]: whether its prefix is one of these letters."""
    return np.array([*(prefix in letters for prefix in prefixes.values), False])[prefixes.ids]


def _follows_same_type(spans: Spans, offsets: Ints) -> Bools:
    """Return [span]: whether it starts right after a chunk of its type, in the same sentence."""
    follows = np.zeros(len(spans), np.bool_)
    follows[1:] = (spans.start[1:] == spans.end[:-1]) & (spans.type[1:] == spans.type[:-1])
    return follows & ~np.isin(spans.start, offsets)
