"""Tell whether a text nearly repeats an earlier one, without comparing it with them all.

Texts are compared as sets of *shingles*, which are runs of characters. MinHash signatures, cut into bands,
find the few earlier texts that may be alike (Broder 1997), and those are then compared exactly.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from searncli.data.blanks import code_points
from searncli.runtime.arrays import Hashes
from searncli.runtime.random import seeds_of

_SHINGLE = 5  # characters
_LEAST_OVERLAP = 0.7  # Dice's coefficient of two near-duplicates' shingles
# Two texts at that overlap agree in some band 99.6% of the time, and closer ones more often.
_BANDS, _ROWS = 32, 3
_MULTIPLIERS = seeds_of(0, np.arange(_BANDS * _ROWS)) | np.uint64(1)  # each permutes the hashes
_NUMBER = re.compile(r"\d+")
_LETTER = re.compile(r"[^\W\d_]")
_MARKS = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Fingerprint:
    """A fingerprint is what is kept of a text, to compare it with others."""

    shingles: Hashes  # distinct and sorted
    bands: Hashes  # [band]; a hash of that part of the signature

    @classmethod
    def of(cls, words: Sequence[str]) -> "Fingerprint":
        """Return the fingerprint of some words. Case, numbers and punctuation count only without letters."""
        text = "".join(words).casefold()
        if _LETTER.search(text):
            text = _NUMBER.sub("0", _MARKS.sub("", text))
        characters = code_points(text.ljust(_SHINGLE)).astype(np.uint64)
        hashes = np.zeros(len(characters) - _SHINGLE + 1, np.uint64)
        for place in range(_SHINGLE):
            hashes = (hashes + characters[place : place + len(hashes)]) * _MULTIPLIERS[place]
        shingles = np.unique(hashes ^ (hashes >> np.uint64(32)))
        # A long document is taken in parts, to keep the table of products small.
        parts = (shingles[start : start + 4096, None] for start in range(0, len(shingles), 4096))
        signature = np.min([(part * _MULTIPLIERS).min(axis=0) for part in parts], axis=0)
        return cls(shingles, (signature * _MULTIPLIERS).reshape(_BANDS, _ROWS).sum(axis=1))

    def is_near(self, other: "Fingerprint") -> bool:
        shared = len(np.intersect1d(self.shingles, other.shingles, assume_unique=True))
        return 2 * shared >= _LEAST_OVERLAP * (len(self.shingles) + len(other.shingles))


class NearDuplicates:
    """A set of texts, which also counts as holding any text that nearly repeats one of them."""

    def __init__(self) -> None:
        self._by_band: dict[int, list[Fingerprint]] = {}

    def __contains__(self, text: Fingerprint) -> bool:
        alike = {id(each): each for band in text.bands.tolist() for each in self._by_band.get(band, ())}
        return any(map(text.is_near, alike.values()))

    def add(self, text: Fingerprint) -> None:
        for band in text.bands.tolist():
            self._by_band.setdefault(band, []).append(text)
