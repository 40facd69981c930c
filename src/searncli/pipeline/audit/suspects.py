"""Rank the labels that a held-out model disagrees with, by how strongly it prefers its own."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import log10, sqrt
from typing import NamedTuple

import numpy as np

from searncli.data.corpus import Corpus
from searncli.data.dependencies import ROOT
from searncli.metrics.breakdown import Mark, Pair, SentenceDiff
from searncli.metrics.confusions import in_context
from searncli.pipeline.folds.held_out import HeldOut
from searncli.runtime.arrays import Floats, Ints

NO_SPAN = "O"
_LEAST_PROBABILITY = 1e-6


@dataclass(frozen=True)
class Suspect:
    """A label that may be wrong."""

    file: str
    line: int
    text: str  # the words in context, as in "flew to [New York] last week"
    given: str  # the data's label, or "O" where it has no span
    suggested: str  # the model's, likewise
    score: float  # about the logarithm, to base 10, of how much likelier the model finds its own label
    kind: str  # "label", "head", "head+label", "boundary", "missing", "superfluous" or "output"


class Found(NamedTuple):
    """A suspect with its sentence."""

    suspect: Suspect
    sentence: SentenceDiff
    pair: Pair | None = None  # None if the whole sentence's output is the suspect

    def alone(self) -> SentenceDiff:
        """Return the sentence as if the model agreed with the data on all but the suspect."""
        if self.pair is None:
            return self.sentence
        pairs = [
            pair if pair is self.pair else Pair(pair.gold, pair.gold, (pair.ranks[0], pair.ranks[0]))
            for pair in self.sentence.pairs
            if pair is self.pair or pair.gold
        ]
        return replace(self.sentence, pairs=pairs)


def suspect_marks(diffs: Sequence[SentenceDiff], held: HeldOut, fold_of: Ints) -> Iterator[Found]:
    """Yield each tag, span or arc that differs from the model's."""
    folds_with = defaultdict[str, set[int]](set)  # by label
    for diff, fold in zip(diffs, fold_of.tolist(), strict=True):
        for mark in given_marks(diff):
            folds_with[mark.label].add(fold)
    confusions = Counter((pair.error, pair.labels) for diff in diffs for pair in diff.pairs)
    suggestions = Counter(pair.labels[1] for diff in diffs for pair in diff.pairs)
    for diff, first in zip(diffs, held.guess.offsets.tolist(), strict=False):
        for pair in diff.pairs:
            if pair.error is None:
                continue
            marks = [mark for mark in (pair.gold, pair.predicted) if mark]
            words = slice(first + min(mark.start for mark in marks), first + max(mark.end for mark in marks))
            given, own = held.probabilities[words].min(axis=0)
            if pair.gold and len(folds_with[pair.gold.label]) == 1:  # the model has never seen this label
                given = 0.0
            elif pair.error == "label" and pair.place.head is None:
                given = min(given, 1 - own)  # a shortlist of tags may have had no move for the given one
            # Where the model often has this label for that one, the fault is likelier to be its own.
            habit = confusions[pair.error, pair.labels] / suggestions[pair.labels[1]]
            score = _preference(given, own, habit)
            yield Found(_suspect(diff, pair, score), diff, pair)


def suspect_outputs(
    diffs: Sequence[SentenceDiff], held: HeldOut, truth: Corpus, role: str
) -> Iterator[Found]:
    """Yield each output of a whole sentence, such as a translation, that differs from the model's."""
    sides = truth.sentences("form"), truth.columns[role].strings(""), held.guess.columns[role].strings("")
    for diff, first, words, given, own in zip(diffs, truth.offsets.tolist(), *sides, strict=False):
        if words and diff.errors:
            probabilities: Floats = np.mean(held.probabilities[first : first + len(words)], axis=0)
            place = truth.files.values[truth.files.ids[first]], int(truth.lines[first])
            outputs = given.partition("\n")[0], own  # the first of several references
            yield Found(
                Suspect(*place, " ".join(words), *outputs, _preference(*probabilities.tolist()), "output"),
                diff,
            )


def given_marks(diff: SentenceDiff) -> list[Mark]:
    return [pair.gold for pair in diff.pairs if pair.gold]


def describe(mark: Mark, words: Sequence[str]) -> str:
    """Return a mark's label, and for an arc its head too: `obj of 2:saw`."""
    if mark.head is None:
        return mark.label
    return f"{mark.label} of {'0:ROOT' if mark.head == ROOT else f'{mark.head + 1}:{words[mark.head]}'}"


def _preference(given: float, own: float, habit: float = 1.0) -> float:
    ratio = (own + _LEAST_PROBABILITY) / (max(given, 0) + _LEAST_PROBABILITY)
    return round(log10(ratio / sqrt(habit)), 3)


def _suspect(diff: SentenceDiff, pair: Pair, score: float) -> Suspect:
    given, suggested = (
        describe(mark, diff.words) if mark else NO_SPAN for mark in (pair.gold, pair.predicted)
    )
    if pair.error == "boundary" and pair.predicted:
        suggested += f" [{' '.join(diff.words[pair.predicted.start : pair.predicted.end])}]"
    # `eval` names an error from the model's side. Here it is the data that lacks a span, or has one too many.
    kind = {"spurious": "missing", "missed": "superfluous"}.get(str(pair.error), str(pair.error))
    place = diff.file, diff.lines[pair.place.start]
    return Suspect(*place, in_context(diff.words, pair.place), given, suggested, score, kind)
