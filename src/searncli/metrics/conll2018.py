"""Scores where the prediction has split the text in its own way, as in the CoNLL 2018 shared task.

Both sides spell the same characters. Tokens and sentences match by their spans of those; so do words, but for
those of multiword tokens, which match by their forms (Zeman and others 2018).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from searncli.data.corpus import MISSING, Column, Corpus
from searncli.data.dependencies import ROOT, read_heads
from searncli.data.formats.writing import TAG_FIELDS
from searncli.data.tokens import TOKEN, token_offsets
from searncli.metrics.report import Report, f_scores
from searncli.metrics.tags import number_jointly
from searncli.runtime.arrays import Bools, Ints, offsets_of, owners
from searncli.runtime.errors import SearnError
from searncli.version import __version__

_UNIVERSAL = frozenset(
    "Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood Number NumType Person Polarity "  # noqa: SIM905
    "Polite Poss PronType Reflex Tense VerbForm Voice".split()
)
_UNALIGNED = -2


@dataclass(frozen=True)
class _Side:
    text: str  # without white space
    tokens: Ints  # [token + 1]; offsets in the text
    sentences: Ints  # [sentence + 1]
    starts: list[int]  # [word]; of its token
    ends: list[int]
    multiword: list[bool]
    forms: list[str]  # in lower case

    @classmethod
    def of(cls, corpus: Corpus) -> "_Side":
        words = token_offsets(corpus)
        surface = corpus.column(TOKEN if TOKEN in corpus.columns else "form").take(words[:-1])
        written = surface.map(lambda token: normalize("NFD", "".join(token.split()))).strings()
        tokens, owner = offsets_of(np.array(list(map(len, written)), np.int64)), owners(words)
        multiword: list[bool] = (np.diff(words) > 1)[owner].tolist()
        forms = [
            (normalize("NFD", form) if within else written[token]).lower()
            for form, within, token in zip(corpus.column("form").strings(), multiword, owner, strict=True)
        ]
        starts, ends = tokens[owner], tokens[owner + 1]
        sentences = np.append(starts, tokens[-1])[corpus.offsets]
        return cls("".join(written), tokens, sentences, starts.tolist(), ends.tolist(), multiword, forms)

    def within(self, word: int, end: int) -> bool:
        """Whether the word belongs to a stretch of multiword tokens that so far ends there."""
        if word == len(self.forms):
            return False
        return self.starts[word] < end if self.multiword[word] else self.ends[word] <= end


def score_aligned(gold: Corpus, predicted: Corpus, roles: Sequence[str]) -> Report:
    """Every figure is an F1. The report has a label for each, with its precision and recall."""
    ours, theirs = _Side.of(gold), _Side.of(predicted)
    _check_text(gold, predicted, ours, theirs)
    true, found = np.array(list(_aligned(ours, theirs)), np.int64).reshape(-1, 2).T
    rows = {
        name: f_scores(_shared_spans(first, second), len(first) - 1, len(second) - 1)
        for name, first, second in [
            ("tokens", ours.tokens, theirs.tokens),
            ("sentences", ours.sentences, theirs.sentences),
        ]
    }
    rows["words"] = f_scores(len(true), gold.tokens, predicted.tokens)
    metrics = {f"{name}_f1": row["f1"] for name, row in rows.items()}

    def same(role: str) -> Bools:
        first, second = _compared(gold, role).take(true), _compared(predicted, role).take(found)
        equal: Bools = np.equal(*number_jointly(first, second)[1:])
        return equal | (first.ids == MISSING) if role == "lemma" else equal

    right = {role: same(role) for role in TAG_FIELDS if role in roles or role in predicted.columns}
    if "head" in roles:
        match = np.full(predicted.tokens + 1, _UNALIGNED)
        match[found], match[ROOT] = true, ROOT
        heads, guessed = _heads(gold), match[_heads(predicted)[found]]
        right["uas"] = heads[true] == guessed
        right["las"] = right["uas"] & same("deprel")
        right["undirected"] = right["uas"] | ((guessed >= 0) & (heads[np.maximum(guessed, 0)] == true))
    else:
        right["accuracy"] = np.all([right[role] for role in roles], axis=0)
    for name, words in right.items():
        rows[name] = f_scores(int(words.sum()), gold.tokens, predicted.tokens)
        metrics[name] = rows[name]["f1"]
    return Report(metrics, rows, f"metric:conll2018|column:{','.join(roles)}|version:{__version__}")


def _check_text(gold: Corpus, predicted: Corpus, ours: _Side, theirs: _Side) -> None:
    if ours.text == theirs.text:
        return
    pairs = enumerate(zip(ours.text, theirs.text, strict=False))
    place = next((n for n, (a, b) in pairs if a != b), min(len(ours.text), len(theirs.text)))
    here, there = (
        corpus.where(min(int(np.searchsorted(side.ends, place, "right")), corpus.tokens - 1))
        for corpus, side in ((predicted, theirs), (gold, ours))
    )
    raise SearnError(
        f"{here}: the text goes on with {theirs.text[place : place + 20]!r}, but at {there} with "
        f"{ours.text[place : place + 20]!r}; decode the gold's own text, and score that output"
    )


def _shared_spans(first: Ints, second: Ints) -> int:
    ours, theirs = (set(zip(side[:-1].tolist(), side[1:].tolist(), strict=True)) for side in (first, second))
    return len(ours & theirs)


def _aligned(gold: _Side, found: _Side) -> Iterator[tuple[int, int]]:
    g = f = 0
    while g < len(gold.forms) and f < len(found.forms):
        if gold.multiword[g] or found.multiword[f]:
            ours, theirs = _stretch(gold, found, g, f)
            common = _common(gold.forms[ours], found.forms[theirs])
            yield from ((ours.start + a, theirs.start + b) for a, b in common)
            g, f = ours.stop, theirs.stop
        elif (gold.starts[g], gold.ends[g]) == (found.starts[f], found.ends[f]):
            yield g, f
            g, f = g + 1, f + 1
        elif gold.starts[g] <= found.starts[f]:
            g += 1
        else:
            f += 1


def _stretch(gold: _Side, found: _Side, g: int, f: int) -> tuple[slice, slice]:
    """Each side's words under a run of overlapping multiword tokens, where one of these two begins it."""
    end = gold.ends[g] if gold.multiword[g] else found.ends[f]
    if not found.multiword[f] and found.starts[f] < gold.starts[g]:
        f += 1
    elif not gold.multiword[g] and gold.starts[g] < found.starts[f]:
        g += 1
    first_g, first_f = g, f
    while gold.within(g, end) or found.within(f, end):
        if g < len(gold.forms) and (f == len(found.forms) or gold.starts[g] <= found.starts[f]):
            end, g = max(end, gold.ends[g] * gold.multiword[g]), g + 1
        else:
            end, f = max(end, found.ends[f] * found.multiword[f]), f + 1
    return slice(first_g, g), slice(first_f, f)


def _common(first: Sequence[str], second: Sequence[str]) -> Iterator[tuple[int, int]]:
    """A longest common subsequence."""
    rest = [[0] * (len(second) + 1) for _ in range(len(first) + 1)]  # its length from each pair of places on
    for a in reversed(range(len(first))):
        for b in reversed(range(len(second))):
            rest[a][b] = max(rest[a + 1][b], rest[a][b + 1], rest[a + 1][b + 1] + (first[a] == second[b]))
    a = b = 0
    while a < len(first) and b < len(second):
        if first[a] == second[b]:
            yield a, b
            a, b = a + 1, b + 1
        elif rest[a][b] == rest[a + 1][b]:
            a += 1
        else:
            b += 1


def _compared(corpus: Corpus, role: str) -> Column:
    """Only the universal part of features and relations counts."""
    column = corpus.column(role)
    if role == "feats":
        return column.map(
            lambda feats: (
                "|".join(sorted(f for f in feats.split("|") if f.partition("=")[0] in _UNIVERSAL)) or None
            )
        )
    return column.map(lambda label: label.partition(":")[0]) if role == "deprel" else column


def _heads(corpus: Corpus) -> Ints:
    """[word]; its head among all the words, or ROOT."""
    heads = read_heads(corpus)
    return np.where(heads == ROOT, ROOT, heads + corpus.offsets[owners(corpus.offsets)])
