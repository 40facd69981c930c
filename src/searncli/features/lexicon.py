"""Numbers for the values that tokens' attributes had in training."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from searncli.data.corpus import MISSING, Column, Corpus
from searncli.features.memory import WordMemory
from searncli.features.spelling import spelling
from searncli.features.vocabulary import Vocabulary
from searncli.runtime.arrays import Ids, Ints, Reals, renumbered, select_runs

TYPE = ""  # the last attribute: the number of the token's type


@dataclass(frozen=True)
class Tokens:
    """A corpus as features read it. Tokens of one type agree in every column."""

    offsets: Ints  # [sentence + 1]
    types: Ints  # [token]
    values: Ids  # [type, attribute]; a place in the attribute's vocabulary, counted from 1, or MISSING
    reals: Mapping[str, Reals] = field(default_factory=dict)  # by attribute; [token, number]

    def take(self, sentences: Ints) -> Tokens:
        offsets, tokens = select_runs(self.offsets, sentences)
        used, types = renumbered(self.types[tokens], len(self.values))
        values = self.values[used]
        values[:, -1] = np.arange(1, len(used) + 1)
        return Tokens(offsets, types, values, {name: each[tokens] for name, each in self.reals.items()})


class Lexicon:
    def __init__(self, vocabularies: Mapping[str, Sequence[str]], patterns: Mapping[str, str]) -> None:
        self.vocabularies, self.patterns = vocabularies, patterns  # by attribute; by name
        by_role: dict[str, dict[str, Sequence[str]]] = {}
        for name, vocabulary in vocabularies.items():
            by_role.setdefault(name.partition(".")[0], {})[name] = vocabulary
        self._spellers = {role: _Speller(role, own, patterns) for role, own in by_role.items()}
        self.attributes = [*(name for own in by_role.values() for name in own), TYPE]  # as `Tokens` has them

    @classmethod
    def collect(cls, corpus: Corpus, attributes: Iterable[str], patterns: Mapping[str, str]) -> Lexicon:
        columns = dict(corpus.columns)
        return cls({name: sorted(_derive(name, columns, patterns).counts()) for name in attributes}, patterns)

    def encode(self, corpus: Corpus) -> Tokens:
        columns = [corpus.column(role) for role in self._spellers]
        types, examples = _types(columns, corpus.tokens)
        parts = [
            each.encode(column.take(examples))
            for each, column in zip(self._spellers.values(), columns, strict=True)
        ]
        values = np.hstack([*parts, np.arange(len(examples), dtype=np.int32)[:, None]])
        return Tokens(corpus.offsets, types, values + (values != MISSING))


class _Speller:
    """The attributes of one column."""

    def __init__(
        self, role: str, vocabularies: Mapping[str, Sequence[str]], patterns: Mapping[str, str]
    ) -> None:
        self._role, self._patterns, self._memory = role, patterns, WordMemory(len(vocabularies))
        self._vocabularies = {name: Vocabulary(each) for name, each in vocabularies.items()}

    def encode(self, column: Column) -> Ids:
        return self._memory.rows(column.compacted(), self._spell)

    def _spell(self, words: Column) -> Ids:
        known = {self._role: words}
        spelt = [
            each.numbers(_derive(name, known, self._patterns)) for name, each in self._vocabularies.items()
        ]
        return np.stack(spelt, axis=1, dtype=np.int32)


def _types(columns: Sequence[Column], tokens: int) -> tuple[Ints, Ints]:
    """Each token's type, and a token of each type."""
    types, examples = np.zeros(tokens, np.int64), np.zeros(min(tokens, 1), np.int64)
    for column in columns:
        if not np.array_equal(column.ids[examples][types], column.ids):
            width = len(column.values) + 1
            used, types = renumbered(types * width + column.ids - MISSING, len(examples) * width)
            examples = np.empty_like(used)
            examples[types] = np.arange(tokens)
    return types, examples


def _derive(name: str, known: dict[str, Column], patterns: Mapping[str, str]) -> Column:
    """An attribute's column. `known` remembers those on the way, which other attributes share."""
    if name not in known:
        source, _, last = name.rpartition(".")
        function = spelling(name.partition(".")[0], last, patterns)
        assert function is not None  # the grammar has checked it
        known[name] = _derive(source, known, patterns).map(function)
    return known[name]
