"""Keep the most doubtful items of a pool as it streams past, in memory that does not grow with the pool."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from searncli.data import Answers
from searncli.runtime.arrays import Floats, owners
from searncli.workflows.selection.duplicates import Fingerprint, NearDuplicates
from searncli.workflows.selection.items import Excerpt, Items

# The shortlist is longer than the selection, so that the final choice can spread over different words.
_ITEMS_FOR_EACH = 5
_LEAST_WORDS = 30_000
_SLACK = 1.5  # how far it may outgrow its size before it is pruned


@dataclass(eq=False)
class Candidate:
    """A candidate is a sentence or a document that may yet be chosen."""

    words: Sequence[str]
    doubts: Floats  # [word]; as `word_doubts` gives them
    mean_doubt: float
    excerpt: Excerpt | Callable[[], Excerpt]  # it is cut only if the candidate outlasts its own block

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint.of(self.words)

    def cut(self) -> Excerpt:
        """Return the excerpt, and let go of the block that it is from."""
        if callable(self.excerpt):
            self.excerpt = self.excerpt()
        return self.excerpt


class Shortlist:
    """The items with the most doubt for each word, less those that nearly repeat a more doubtful one."""

    def __init__(self, count: int, excluded: NearDuplicates) -> None:
        self._least_items = _ITEMS_FOR_EACH * count
        self._excluded = excluded
        self._candidates: list[Candidate] = []
        self._floor = -1.0  # once the list is full, an item needs more doubt than this

    def add(self, items: Items, answers: Answers, doubts: Floats) -> None:
        """Consider a block's items. One with no words, or with none that was decoded, is passed over."""
        lengths, owner = np.diff(items.offsets), owners(items.offsets)
        is_decoded = np.bincount(owner, ~np.isnan(doubts), len(lengths)) > 0
        doubts = np.nan_to_num(doubts)
        means = np.bincount(owner, doubts, len(lengths)) / lengths.clip(min=1)
        for item in np.flatnonzero(is_decoded & (means > self._floor)).tolist():
            tokens, excerpt = items.tokens(item), partial(items.excerpt, item, answers)
            self._candidates.append(
                Candidate(items.forms[tokens], doubts[tokens].copy(), means[item], excerpt)
            )
        words = sum(len(each.words) for each in self._candidates)
        if self._is_full(len(self._candidates) / _SLACK, words / _SLACK):
            self.prune()
        for candidate in self._candidates:
            candidate.cut()

    def prune(self) -> list[Candidate]:
        """Cut the list down to its size, and return it. Of equally doubtful items the earliest come first."""
        ranked = sorted(self._candidates, key=lambda each: -each.mean_doubt)
        self._candidates, words, kept, seen = [], 0, NearDuplicates(), set[tuple[str, ...]]()
        for candidate in ranked:
            if (text := tuple(candidate.words)) in seen:  # an exact copy needs no fingerprint
                continue
            seen.add(text)
            if candidate.fingerprint in kept or candidate.fingerprint in self._excluded:
                continue
            kept.add(candidate.fingerprint)
            self._candidates.append(candidate)
            words += len(text)
            if self._is_full(len(self._candidates), words):
                self._floor = candidate.mean_doubt
                break
        return self._candidates

    def _is_full(self, items: float, words: float) -> bool:
        return items >= self._least_items and words >= _LEAST_WORDS
