"""Sentences in memory. The tokens of all sentences lie end to end, and offsets say where each one starts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise, repeat

import numpy as np

from searncli.data.word_vectors import WordVectors
from searncli.runtime.arrays import Ints, offsets_of, renumbered, select_runs
from searncli.runtime.errors import SearnError

MISSING = -1  # the id of a token that has no value in a column


class ListName(str):
    """A ListName takes the place of a file's name for sentences that a program gave as a list.

    Messages then name the sentence and the token, where they would name a line.
    """


@dataclass(frozen=True)
class Column:
    """A column holds one string for each token, as ids into a list of the distinct strings.

    `Column.of(["a", "b", "a"])` has the values `["a", "b"]` and the ids `[0, 1, 0]`. Work on spellings is
    done on `values`, and so only once for each distinct string.
    """

    values: Sequence[str]  # distinct; after `take`, some may be unused
    ids: Ints  # [token]; an index into `values`, or MISSING
    per_sentence: bool = False  # `ids` has an entry for each sentence instead, as a translation does

    @classmethod
    def of(cls, strings: Iterable[str | None], *, per_sentence: bool = False) -> Column:
        """Build a column, numbering the strings in order of first appearance. None is a missing value."""
        strings = strings if isinstance(strings, list | tuple) else list(strings)
        values = [value for value in dict.fromkeys(strings) if value is not None]
        index: dict[str | None, int] = dict(zip(values, range(len(values)), strict=True))
        index[None] = MISSING
        return cls(values, np.fromiter(map(index.__getitem__, strings), np.int64, len(strings)), per_sentence)

    @classmethod
    def missing(cls, tokens: int) -> Column:
        """Build a column in which none of these tokens has a value."""
        return cls([], np.full(tokens, MISSING))

    @classmethod
    def concatenate(cls, columns: Sequence[Column]) -> Column:
        """Join the columns end to end."""
        values = list(dict.fromkeys(value for column in columns for value in column.values))
        index = {value: place for place, value in enumerate(values)}
        return cls(
            values, np.concatenate([column.encode(index) for column in columns]), columns[0].per_sentence
        )

    def strings(self, missing: str = "_") -> list[str]:
        """Return each token's value, and `missing` for a token that has none."""
        values = [*self.values, missing]
        return [values[number] for number in self.ids.tolist()]

    def take(self, tokens: Ints) -> Column:
        """Return the column of these tokens, in this order."""
        return Column(self.values, self.ids[tokens], self.per_sentence)

    def compacted(self) -> Column:
        """Return the column without the values that no token has."""
        # Ids are shifted so that MISSING is 0, and one is appended so that 0 is always among the used.
        used, ids = renumbered(np.append(self.ids, MISSING) - MISSING, len(self.values) + 1)
        if len(used) > len(self.values):
            return self
        values = [self.values[place] for place in (used[1:] + MISSING).tolist()]
        return replace(self, values=values, ids=ids[:-1] + MISSING)

    def map(self, function: Callable[[str], str | None]) -> Column:
        """Return the column of `function(value)`. The function is called once for each distinct value."""
        mapped = Column.of(list(map(function, self.values)))
        return replace(self, values=mapped.values, ids=np.append(mapped.ids, MISSING)[self.ids])

    def filled(self) -> Column:
        """Return the column with `_` as the value of the tokens that have none."""
        values = list(dict.fromkeys([*self.values, "_"]))
        return replace(self, values=values, ids=np.where(self.ids == MISSING, values.index("_"), self.ids))

    def encode(self, index: Mapping[str, int]) -> Ints:
        """Return [token]: the number that `index` gives its value, or MISSING."""
        numbers = chain(map(index.get, self.values, repeat(MISSING)), [MISSING])
        return np.fromiter(numbers, np.int64, len(self.values) + 1)[self.ids]

    def counts(self) -> dict[str, int]:
        """Return how often each value occurs, leaving out those that never do."""
        counts = np.bincount(self.ids[self.ids != MISSING], minlength=len(self.values)).tolist()
        return {value: count for value, count in zip(self.values, counts, strict=True) if count}


@dataclass(frozen=True)
class Corpus:
    """A corpus is a list of sentences, with a column for each role, such as `form`, `upos` or `label`.

    It also records the file and line of each token, for messages. `len(corpus)` counts the sentences.
    """

    offsets: Ints  # [sentence + 1]; where each starts among the tokens. A sentence may be empty
    columns: Mapping[str, Column]
    files: Column  # [token]; the name of its file
    lines: Ints  # [token]; its line there, from 1
    layout: tuple[str, ...] = ()  # a column file's roles from left to right; empty for other formats
    vectors: WordVectors | None = None  # an encoder's, so that all stages of a model share one encoding

    @classmethod
    def of(cls, **columns: Sequence[Sequence[str | None]]) -> Corpus:
        """Build from lists of sentences, one list per role: `Corpus.of(form=[["a", "b"]])`."""
        lengths = np.array([len(sentence) for sentence in columns["form"]], np.int64)
        flat = {
            role: Column.of(value for sentence in sentences for value in sentence)
            for role, sentences in columns.items()
        }
        lines = np.repeat(np.arange(1, len(lengths) + 1), lengths)
        return cls(offsets_of(lengths), flat, Column(["<sentences>"], np.zeros_like(lines)), lines)

    @classmethod
    def concatenate(cls, parts: Sequence[Corpus]) -> Corpus:
        """Join the parts end to end. A role that only some of them have is missing in the others."""
        roles = dict.fromkeys(role for part in parts for role in part.columns)
        return cls(
            offsets_of(np.concatenate([part.lengths for part in parts])),
            {role: Column.concatenate([part.column(role) for part in parts]) for role in roles},
            Column.concatenate([part.files for part in parts]),
            np.concatenate([part.lines for part in parts]),
            parts[0].layout,
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def tokens(self) -> int:
        """The number of tokens in all sentences."""
        return int(self.offsets[-1])

    @cached_property
    def lengths(self) -> Ints:
        """The number of tokens in each sentence."""
        return self.offsets[1:] - self.offsets[:-1]

    def column(self, role: str) -> Column:
        """Return the column with this role, or one of missing values if there is none."""
        return self.columns[role] if role in self.columns else Column.missing(self.tokens)

    def require(self, role: str) -> None:
        """Raise SearnError at the first token that has no value in this column."""
        missing = self.column(role).ids == MISSING
        if missing.any():
            token = int(missing.argmax())
            raise SearnError(
                f"{self.where(token)}: this word has no {role}; fill it in, or drop the sentence"
            )

    def sentences(self, role: str) -> list[list[str]]:
        """Return a column as a list of strings for each sentence."""
        column = self.column(role)
        strings = column.strings()
        if column.per_sentence:
            return [[string] for string in strings]
        return [strings[start:end] for start, end in pairwise(self.offsets.tolist())]

    def take(self, sentences: Ints) -> Corpus:
        """Return the corpus of these sentences, in this order. A sentence may be taken several times."""
        offsets, tokens = select_runs(self.offsets, sentences)
        columns = {
            role: column.take(sentences if column.per_sentence else tokens)
            for role, column in self.columns.items()
        }
        vectors = None if self.vectors is None else self.vectors.take(tokens)
        return Corpus(offsets, columns, self.files.take(tokens), self.lines[tokens], self.layout, vectors)

    def with_vectors(self, vectors: WordVectors | None) -> Corpus:
        """Return the corpus with these vectors of its words, or with none."""
        return self if vectors is self.vectors else replace(self, vectors=vectors)

    def with_columns(self, columns: Mapping[str, Column]) -> Corpus:
        """Return the corpus with these columns added, each in place of any that has its role."""
        return self._holding({**self.columns, **columns}) if columns else self

    def only(self, roles: Iterable[str]) -> Corpus:
        """Return the corpus with only those of its columns that have these roles."""
        return self._holding({role: self.columns[role] for role in roles if role in self.columns})

    def without(self, roles: Sequence[str]) -> Corpus:
        """Return the corpus without the columns that have these roles."""
        columns = {role: column for role, column in self.columns.items() if role not in roles}
        return self if len(columns) == len(self.columns) else self._holding(columns)

    def _holding(self, columns: Mapping[str, Column]) -> Corpus:
        # Decoding one sentence does this a dozen times, and `dataclasses.replace` is three times as slow.
        return Corpus(self.offsets, columns, self.files, self.lines, self.layout, self.vectors)

    @property
    def name(self) -> str:
        """What a message about all of it calls it: its file, or the first of its files and how many more."""
        first, *others = self.files.values
        return f"{first} and {len(others)} more" if others else first

    def where(self, token: int) -> str:
        """Return `file:line`, to open a message about this token."""
        name = self.files.values[self.files.ids[token]]
        if isinstance(name, ListName):
            first = self.offsets[np.searchsorted(self.offsets, token, "right") - 1]
            return f"{name}, sentence {self.lines[token]}, token {token - first + 1}"
        return f"{name}:{self.lines[token]}"
