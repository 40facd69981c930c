"""The lexicon, which numbers the values that the attributes of words had in training.

An attribute is a column followed by any spellings, such as `form.lower.suffix3`. Tokens that agree in every
column that is read form one type, and attributes are computed and stored once for each type.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from searncli.data.corpus import MISSING, Column, Corpus
from searncli.features.memory import WordMemory
from searncli.features.spelling import spelling
from searncli.features.vocabulary import Vocabulary
from searncli.runtime.arrays import Ids, Ints, Reals, renumbered, select_runs

TYPE = ""  # the name of the last attribute, whose value is the number of the token's type


@dataclass(frozen=True)
class Tokens:
    """A corpus encoded for feature extraction. A token's attributes are `values[types[token]]`."""

    offsets: Ints  # [sentence + 1]; where each sentence's tokens start
    types: Ints  # [token]
    values: Ids  # [type, attribute]; an index into the attribute's vocabulary, counted from 1, or MISSING
    reals: Mapping[str, Reals] = field(default_factory=dict)  # [token, number], for each dense attribute

    def take(self, sentences: Ints) -> Tokens:
        """Return these sentences, with only the types that they use, renumbered."""
        offsets, tokens = select_runs(self.offsets, sentences)
        used, types = renumbered(self.types[tokens], len(self.values))
        values = self.values[used]
        values[:, -1] = np.arange(1, len(used) + 1)
        return Tokens(offsets, types, values, {name: each[tokens] for name, each in self.reals.items()})


class Lexicon:
    """The vocabulary of each attribute that a model's templates read, and the user's patterns by name."""

    def __init__(self, vocabularies: Mapping[str, Sequence[str]], patterns: Mapping[str, str]) -> None:
        self.vocabularies = vocabularies
        self.patterns = patterns
        by_role: dict[str, dict[str, Sequence[str]]] = {}
        for name, vocabulary in vocabularies.items():
            by_role.setdefault(name.partition(".")[0], {})[name] = vocabulary
        self._encoders = {role: _ColumnEncoder(role, own, patterns) for role, own in by_role.items()}
        # These name the columns of `Tokens.values`, in order.
        self.attributes = [*(name for own in by_role.values() for name in own), TYPE]

    @classmethod
    def collect(cls, corpus: Corpus, attributes: Iterable[str], patterns: Mapping[str, str]) -> Lexicon:
        """Return the lexicon of the values that these attributes have in a training corpus."""
        columns = dict(corpus.columns)
        return cls({name: sorted(_derive(name, columns, patterns).counts()) for name in attributes}, patterns)

    def encode(self, corpus: Corpus) -> Tokens:
        """Return the corpus with its attributes' values as numbers. Values unseen in training are MISSING."""
        columns = [corpus.column(role) for role in self._encoders]
        types, examples = _types(columns, corpus.tokens)
        parts = [
            encoder.encode(column.take(examples))
            for encoder, column in zip(self._encoders.values(), columns, strict=True)
        ]
        values = np.hstack([*parts, np.arange(len(examples), dtype=np.int32)[:, None]])
        # Known values count from 1, since 0 stands for "no word".
        return Tokens(corpus.offsets, types, values + (values != MISSING))


class _ColumnEncoder:
    """An encoder of all the attributes that derive from one column, with a cache of the words it has met."""

    def __init__(
        self, role: str, vocabularies: Mapping[str, Sequence[str]], patterns: Mapping[str, str]
    ) -> None:
        self._role, self._patterns, self._memory = role, patterns, WordMemory(len(vocabularies))
        self._vocabularies = {name: Vocabulary(each) for name, each in vocabularies.items()}

    def encode(self, column: Column) -> Ids:
        """Return [token, attribute]: an index into each attribute's vocabulary, or MISSING."""
        return self._memory.rows(column.compacted(), self._compute)

    def _compute(self, words: Column) -> Ids:
        known = {self._role: words}
        numbers = [
            each.numbers(_derive(name, known, self._patterns)) for name, each in self._vocabularies.items()
        ]
        return np.stack(numbers, axis=1, dtype=np.int32)


def _types(columns: Sequence[Column], tokens: int) -> tuple[Ints, Ints]:
    """Return the type of each token, and one example token of each type.

    All tokens start as one type, and each column splits the types whose tokens differ in it.
    """
    types, examples = np.zeros(tokens, np.int64), np.zeros(min(tokens, 1), np.int64)
    for column in columns:
        if not np.array_equal(column.ids[examples][types], column.ids):
            width = len(column.values) + 1
            used, types = renumbered(types * width + column.ids - MISSING, len(examples) * width)
            examples = np.empty_like(used)
            examples[types] = np.arange(tokens)
    return types, examples


def _derive(name: str, known: dict[str, Column], patterns: Mapping[str, str]) -> Column:
    """Return an attribute's column, by applying its last spelling to the column of the rest of its name.

    `known` holds the columns found so far and is added to, since attributes share their first steps.
    """
    if name not in known:
        source, _, last = name.rpartition(".")
        function = spelling(name.partition(".")[0], last, patterns)
        assert function is not None  # `TemplateParser` has checked the name.
        known[name] = _derive(source, known, patterns).map(function)
    return known[name]
