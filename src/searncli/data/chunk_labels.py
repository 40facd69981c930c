"""Read one chunk label as its marker and its type, however the two are joined, and refuse what is none.

`B-PER`, `B_PER` and `PER-B` all have the marker `B` and the type `PER`. A spelling is named by the way in
which it writes `B` with the type `X`.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

from searncli.data.gaps import PARTIAL_REMEDY

OUTSIDE = "O"
UNTYPED = "_"  # the type of a plain `B` or `I`, named as seqeval names it
USUAL = "B-X"
_JOINERS = "-_:./|+="
SPELLINGS = (*(f"B{joiner}X" for joiner in _JOINERS), *(f"X{joiner}B" for joiner in _JOINERS))

_MARKERS = frozenset("BIESLUMWbieslumw")
# OntoNotes and CoNLL-2005 write `(PER*` for a chunk's first word, `*)` for its last, and `*` for any other.
BRACKET = re.compile(r"(?=.)((?:\([^()*]+)*)\*?(\)*)")
_NUMBER = re.compile(r"-?[0-9]+(\.0)?")
_NOT_LABELLED = frozenset(["_", "-", "?", "*", "x", "unk", "<unk>", "na", "n/a", "nan", "none", "null"])


def spell(marker: str, name: str, spelling: str = USUAL) -> str:
    """Return the label with this marker and this type."""
    if name == UNTYPED:
        return marker
    return f"{marker}{spelling[1]}{name}" if spelling[0] == "B" else f"{name}{spelling[1]}{marker}"


def is_chunk_label(label: str) -> bool:
    return label in ("O", "o") or label in _MARKERS or bool(_spellings_of(label))


def commonest_spelling(labels: Collection[str]) -> str:
    """Return the spelling that fits most of these labels. A tie goes to the more usual one."""
    counts = Counter(spelling for label in labels for spelling in _spellings_of(label))
    return max(SPELLINGS, key=counts.__getitem__)


def in_usual_spelling(label: str, likeliest: str) -> str | None:
    """Return the label spelt as `B-PER` is, or None if it is no chunk label.

    `likeliest` settles a label that two spellings fit, such as `B-S`.
    """
    spellings = _spellings_of(label)
    if not spellings:
        return label if is_chunk_label(label) else None
    spelling = likeliest if likeliest in spellings else spellings[0]
    return f"{label[0]}-{label[2:]}" if spelling[0] == "B" else f"{label[-1]}-{label[:-2]}"


def are_class_numbers(labels: Collection[str]) -> bool:
    return bool(labels) and all(map(_NUMBER.fullmatch, labels))


def remedy_for(label: str, labels: Collection[str]) -> str:
    """Say why this is no chunk label and what to do, given all the labels of its column.

    `data.scheme: bare` scores any labels at all, so it is advised only for labels that are plainly types.
    """
    others = [each for each in labels if each not in ("O", "o")]
    if are_class_numbers([each for each in labels if each != "_"]):
        return (
            "these labels are class numbers; name them in order with data.labels, "
            "as in --set 'data.labels=[O, B-PER, I-PER]'"
        )
    opening = f"{label!r} is not a chunk label"
    if label == "_":
        return f"{opening}, and nor is an empty cell; fill it in, or {PARTIAL_REMEDY}"
    if label.lower() in _NOT_LABELLED:
        return f"{opening}; write O for a word outside any chunk, or write _ and {PARTIAL_REMEDY}"
    if label == "0":
        return f"{opening}; write the letter O, not a zero, for a word outside any chunk"
    opening += ", such as B-NP, I-NP or O"
    if 2 * sum(map(is_chunk_label, others)) >= len(others):
        return f"{opening}; mend it"
    if len(others) == len(labels):
        return f"{opening}. Tags are for --task pos; or choose another column with --columns"
    if _are_plain_types(others):
        return f"{opening}; if each run of one label is a chunk, set data.scheme: bare"
    return f"{opening}; write B-TYPE for a chunk's first word and I-TYPE for its others"


@lru_cache(4096)
def _spellings_of(label: str) -> Sequence[str]:
    """Return the spellings that fit a label with both a marker and a type."""
    if len(label) < 3:
        return ()
    sides = ((f"B{label[1]}X", label[0]), (f"X{label[-2]}B", label[-1]))
    return [spelling for spelling, marker in sides if spelling in SPELLINGS and marker in _MARKERS]


def _are_plain_types(labels: Collection[str]) -> bool:
    """Return whether the labels are words, of which no two could be one type with different markers."""
    if not all(re.fullmatch(r"[^\W\d](?:[\w -]*[^\W\d])?", label) for label in labels):
        return False
    stems = Counter(
        stem
        for label in labels
        for stem in {*re.split("[-_ ]", label), label[1:], label[:-1]}
        if len(stem) > 2
    )
    return max(stems.values(), default=0) < 2
