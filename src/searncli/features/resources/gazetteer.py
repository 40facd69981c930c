"""A list of names, matched against the words of each sentence."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import accumulate

import numpy as np

from searncli.data.corpus import MISSING, Column, Corpus
from searncli.features.resources.resource import Resource
from searncli.features.resources.words import as_in_corpora, filled_lines
from searncli.runtime.arrays import owners
from searncli.runtime.errors import SearnError
from searncli.runtime.tables import Tables, checked_strings

_POSITIONS = "OBILU"
_OUT, _BEGIN, _IN, _LAST, _UNIT = range(5)
_LONGEST = 50  # words in an entry; it bounds the work at each token
_QUOTED = re.compile(r'"(.*[,;"].*)"')  # as a spreadsheet saves a cell that holds a separator


class Gazetteer(Resource):
    kind = "gazetteer"
    at_focus = beside_focus = in_pairs = ("",)

    def __init__(self, name: str, tables: Tables) -> None:
        super().__init__(name, tables)
        self._entries = checked_strings(tables, "entries")
        if any(entry.count(" ") >= _LONGEST for entry in self._entries):
            raise ValueError("a gazetteer's entry is too long")

    @classmethod
    def read(cls, name: str, path: str, encoding: str) -> Gazetteer:
        entries = set()
        for batch in filled_lines(path, encoding, "an entry a line"):
            for index, text in enumerate(batch.texts):
                if "\t" in text:
                    raise SearnError(
                        f"{batch.where(index)}: {text[:60]!r} has a tab, as if it had columns; "
                        "give only an entry a line, with spaces between its words"
                    )
                quoted = _QUOTED.fullmatch(text)
                words = (quoted[1].replace('""', '"') if quoted else text).split()
                if len(words) > _LONGEST:
                    raise SearnError(
                        f"{batch.where(index)}: this entry has over {_LONGEST} words; give an entry a line"
                    )
                plain = text.isascii() and "B-" not in text
                entries.add(" ".join(words if plain else as_in_corpora(words).strings()).casefold())
        return cls(name, {"entries": sorted(entries - {""})})

    @cached_property
    def _is_entry(self) -> dict[str, bool]:
        """For each run of words that some entry starts with."""
        starts = (accumulate(entry.split(" ")[:-1], "{} {}".format) for entry in self._entries)
        return {start: False for each in starts for start in each} | dict.fromkeys(self._entries, True)

    def column(self, corpus: Corpus) -> Column:
        """Each word's position in an entry. Of those that overlap, the first and then the longest counts."""
        form, is_entry = corpus.column("form").compacted().map(str.casefold), self._is_entry
        words, positions, free = form.strings(), np.full(corpus.tokens, _OUT), 0
        starts = np.flatnonzero(form.map(lambda word: word if word in is_entry else None).ids != MISSING)
        ends = corpus.offsets[1:][owners(corpus.offsets)[starts]]
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            if start < free:
                continue
            for last in range(start, end):
                if (whole := is_entry.get(" ".join(words[start : last + 1]))) is None:
                    break
                free = last + 1 if whole else free
            if free > start:
                positions[start:free] = _IN
                positions[start], positions[free - 1] = _BEGIN, _LAST if free > start + 1 else _UNIT
        return Column(list(_POSITIONS), positions)
