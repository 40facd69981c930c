"""Convert chunk labels to spans and back, in every common scheme."""

from collections.abc import Sequence

import numpy as np

from searncli.data.chunk_labels import (
    BRACKET,
    OUTSIDE,
    UNTYPED,
    USUAL,
    commonest_spelling,
    in_usual_spelling,
    is_chunk_label,
    remedy_for,
    spell,
)
from searncli.data.column import MISSING, Column
from searncli.data.corpus import Corpus
from searncli.data.layers import SpanLayer
from searncli.data.spans import Spans
from searncli.runtime.arrays import Bools, Ints, ranges
from searncli.runtime.errors import SearnError

SPAN_ROLES = ("chunk", "ner")  # the columns of a file whose labels stand for spans
# The most spans that may hold one word. Time grows with the cube of this depth, and real data has under ten.
DEEPEST = 50

# The markers of a chunk's only, first, inner and last token.
_MARKERS = {
    "iob2": "BBII",
    "iob1": "BBII",  # but B only right after a chunk of the same type
    "ioe2": "EIIE",
    "ioe1": "EIIE",  # but E only right before a chunk of the same type
    "iobes": "SBIE",
    "bilou": "UBIL",
    "bmes": "SBME",
    "bmewo": "WBME",
    "io": "IIII",
}
_BRACKETS = ("({})", "({}*", "*", "*)")
SCHEMES = (*_MARKERS, "brackets", "bare")
OPENING, CLOSING = "BSUW", "ESLUW"  # the markers that begin a chunk, and those that end one


def looks_like_chunks(column: Column) -> bool:
    """Return whether nearly all of the column is chunk labels, and some of them mark a chunk."""
    counts = column.counts()
    labels = list(filter(is_chunk_label, counts))
    marks_a_chunk = any(len(label) > 1 or label in "BI" for label in labels)
    return marks_a_chunk and sum(counts[label] for label in labels) >= 0.95 * sum(counts.values())


def read_spans(corpus: Corpus, role: str, bare: bool = False) -> Spans:
    """Return the outermost chunks as conlleval reads them: a label that cannot continue a chunk starts one.

    With `bare`, labels have no markers, and each run of one label is a chunk. A token with no label is
    outside.
    """
    if isinstance(layer := corpus.layers.get(role), SpanLayer):
        return layer.spans.outermost()
    if bare:
        return _bare_spans(corpus.column(role), corpus.offsets)
    return _marked_spans(usual_labels(corpus, role), corpus.offsets)


def read_all_spans(corpus: Corpus, role: str, bare: bool = False) -> Spans:
    """Return the chunks at every depth."""
    if isinstance(layer := corpus.layers.get(role), SpanLayer):
        return layer.spans
    if not bare and _are_brackets(labels := corpus.column(role)):
        return _bracketed_spans(corpus, labels)
    return read_spans(corpus, role, bare)


def read_span_layer(corpus: Corpus, role: str, bare: bool = False) -> SpanLayer:
    """Return a layer as spans, with its labels as they are."""
    return SpanLayer(read_all_spans(corpus, role, bare), corpus.column(role), bare)


def usual_labels(corpus: Corpus, role: str) -> Column:
    """Return the outermost labels, spelt as `B-PER` is. Raise SearnError at one that is no chunk label."""
    labels = corpus.column(role)
    if _are_brackets(labels):
        spans = _bracketed_spans(corpus, labels)
        outer = write_spans(spans.outermost(), corpus.offsets, "iobes")
        return Column(outer.values, np.where(labels.ids == MISSING, MISSING, outer.ids))
    spelling = commonest_spelling(labels.values)
    usual = labels.map(lambda label: in_usual_spelling(label, spelling))
    malformed = (usual.ids == MISSING) & (labels.ids != MISSING)
    if malformed.any():
        token = int(malformed.argmax())
        remedy = remedy_for(labels.values[labels.ids[token]], labels.counts())
        raise SearnError(f"{corpus.where(token)}: {remedy}")
    return usual


def detect_spelling(labels: Column) -> str:
    """Return the one of `chunk_labels.SPELLINGS` that most of the labels have."""
    return commonest_spelling(labels.counts())


def detect_scheme(corpus: Corpus, role: str) -> str:
    """Return the scheme that most of the labels follow, so that a few ill-formed chunks do not change it."""
    labels = usual_labels(corpus, role)
    if _are_brackets(corpus.column(role)):
        return "brackets"
    prefixes = _markers(labels)
    used = prefixes.counts().keys()
    if used & {"L", "U"}:
        return "bilou"
    if used & {"M", "W"}:
        return "bmewo" if "W" in used else "bmes"
    if "S" in used or used >= {"B", "E"}:
        return "iobes"
    if not used & {"B", "E"}:
        return "io" if "I" in used else "iob2"
    # The first and second versions of a scheme differ only where no like chunk is adjacent.
    spans = _marked_spans(labels, corpus.offsets)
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


def within_depth(spans: Spans, corpus: Corpus) -> Spans:
    """Return these spans over the corpus's words, or raise SearnError if they are nested too deeply."""
    depths = np.arange(1, len(spans) + 1) - np.sort(spans.end).searchsorted(spans.start, "right")  # [span]
    if depths.max(initial=0) > DEEPEST:
        raise SearnError(
            f"{corpus.where(spans.start[depths.argmax()])}: spans are nested {depths.max():,} deep here, "
            f"and the limit is {DEEPEST}; remove the inner ones"
        )
    return spans


def span_layer(spans: Spans, offsets: Ints, scheme: str = "iob2", spelling: str = USUAL) -> SpanLayer:
    """Return the layer of these spans, in sentences with these offsets.

    The schemes `io` and `bare` cannot part two neighbours of one type, so under those they become one span.
    """
    if scheme in ("io", "bare") and spans.parts is None:
        merged = [_bare_spans(labels, offsets) for labels in labels_by_depth(spans, offsets, "bare")]
        spans = merged[0] if len(merged) == 1 else Spans.of(row for each in merged for row in each.rows())
    return SpanLayer(spans, write_spans(spans.outermost(), offsets, scheme, spelling), scheme == "bare")


def labels_by_depth(spans: Spans, offsets: Ints, scheme: str) -> list[Column]:
    """Return [depth]: the labels of the spans at that depth, from the outermost."""
    depths = spans.depths()
    return [write_spans(spans.take(depths == n), offsets, scheme) for n in range(1 + depths.max(initial=0))]


def labels_at_all_depths(corpus: Corpus, role: str, separator: str) -> list[str]:
    """Return a layer as strings that tell all of it: a word of nested spans has a label for each depth."""
    layer = corpus.layers[role]
    if not isinstance(layer, SpanLayer) or not layer.is_nested:
        return layer.column.strings()
    rows = zip(
        *(each.strings() for each in labels_by_depth(layer.spans, corpus.offsets, "iob2")), strict=True
    )
    return [separator.join([outer, *(each for each in inner if each != OUTSIDE)]) for outer, *inner in rows]


def write_spans(spans: Spans, offsets: Ints, scheme: str, spelling: str = USUAL) -> Column:
    """Return well-formed labels for chunks that do not overlap. `io` and `bare` merge like neighbours."""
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
    return Column.of(scheme_labels(spans.types, scheme, spelling)).take(codes)


def scheme_labels(types: Sequence[str], scheme: str, spelling: str = USUAL) -> list[str]:
    """Return `O`, and then for each type the labels of a chunk's only, first, inner and last token."""
    if scheme == "brackets":
        return ["*", *(label.format(name) for name in types for label in _BRACKETS)]
    if scheme == "bare":
        return [OUTSIDE, *(name for name in types for _ in range(4))]
    return [OUTSIDE, *(spell(marker, name, spelling) for name in types for marker in _MARKERS[scheme])]


def _bare_spans(labels: Column, offsets: Ints) -> Spans:
    types = labels.map(lambda label: None if label.upper() == OUTSIDE else label)
    return _spans(types, offsets, np.zeros(len(labels.ids), np.bool_))


def _markers(labels: Column) -> Column:
    """Return the markers, in upper case, of labels in the usual spelling."""
    return labels.map(lambda label: label[0].upper())


def _are_brackets(labels: Column) -> bool:
    if not any(map(BRACKET.fullmatch, labels.values)):  # which is quicker than counting
        return False
    used = labels.counts()
    return bool(used) and all(map(BRACKET.fullmatch, used))


def _bracketed_spans(corpus: Corpus, labels: Column) -> Spans:
    """Return the chunks that brackets mark, or raise SearnError if those are unbalanced."""
    rows, unclosed = [], list[tuple[int, str]]()
    marked = np.flatnonzero(labels.map(lambda label: label.strip("*") or None).ids != MISSING)
    sentence_starts = corpus.offsets[np.searchsorted(corpus.offsets, marked, "right") - 1]
    for token, first, label in zip(
        marked.tolist(), sentence_starts.tolist(), labels.take(marked).strings(), strict=True
    ):
        if unclosed and unclosed[0][0] < first:
            break
        unclosed += [(token, name) for name in label.rstrip("*)").split("(")[1:]]
        for _ in range(label.count(")")):
            if not unclosed:
                raise SearnError(f"{corpus.where(token)}: {label!r} closes a chunk that is not open; mend it")
            start, name = unclosed.pop()
            rows.append((start, token + 1, name))
    if unclosed:
        raise SearnError(f"{corpus.where(unclosed[0][0])}: the chunk that opens here never closes; add a )")
    return within_depth(Spans.of(reversed(rows)), corpus)


def _marked_spans(labels: Column, offsets: Ints) -> Spans:
    """Return the chunks that labels in the usual spelling mark."""
    prefixes = _markers(labels)
    cut = _among(prefixes, OPENING)
    cut[1:] |= _among(prefixes, CLOSING)[:-1]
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
