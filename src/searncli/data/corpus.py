"""Sentences in memory: flat columns of string ids, cut by offsets."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat

import numpy as np

from searncli.runtime.arrays import Ints, offsets_of, renumbered, select_runs
from searncli.runtime.errors import SearnError

MISSING = -1  # the id of a token that has no value in a column


class ListName(str):
    """It stands for a file's name where sentences came as a list. Their numbers are then their lines."""


@dataclass(frozen=True)
class Column:
    """One string per token. Work on spellings is done on `values`, once per distinct string."""

    values: Sequence[str]  # distinct; after `take`, some may be unused
    ids: Ints  # [token]; an index into `values`, or MISSING
    per_sentence: bool = False  # `ids` has an entry for each sentence instead, as a translation does

    @classmethod
    def of(cls, strings: Iterable[str | None], *, per_sentence: bool = False) -> Column:
        """Intern strings in order of first appearance. None is a missing value."""
        strings = strings if isinstance(strings, list | tuple) else list(strings)
        values = [value for value in dict.fromkeys(strings) if value is not None]
        index: dict[str | None, int] = dict(zip(values, range(len(values)), strict=True))
        index[None] = MISSING
        return cls(values, np.fromiter(map(index.__getitem__, strings), np.int64, len(strings)), per_sentence)

    @classmethod
    def missing(cls, tokens: int) -> Column:
        return cls([], np.full(tokens, MISSING))

    @classmethod
    def concatenate(cls, columns: Sequence[Column]) -> Column:
        values = list(dict.fromkeys(value for column in columns for value in column.values))
        index = {value: place for place, value in enumerate(values)}
        return cls(
            values, np.concatenate([column.encode(index) for column in columns]), columns[0].per_sentence
        )

    def strings(self, missing: str = "_") -> list[str]:
        """Each token's value."""
        strings: list[str] = np.array([*self.values, missing], object)[self.ids].tolist()
        return strings

    def take(self, tokens: Ints) -> Column:
        return replace(self, ids=self.ids[tokens])

    def compacted(self) -> Column:
        """Without the values that no token has."""
        used, ids = renumbered(np.append(self.ids, MISSING) - MISSING, len(self.values) + 1)
        if len(used) > len(self.values):
            return self
        values = [self.values[place] for place in (used[1:] + MISSING).tolist()]
        return replace(self, values=values, ids=ids[:-1] + MISSING)

    def map(self, function: Callable[[str], str | None]) -> Column:
        """The column of `function(value)`."""
        mapped = Column.of(list(map(function, self.values)))
        return replace(self, values=mapped.values, ids=np.append(mapped.ids, MISSING)[self.ids])

    def filled(self) -> Column:
        """With `_` as the value of the tokens that have none."""
        values = list(dict.fromkeys([*self.values, "_"]))
        return replace(self, values=values, ids=np.where(self.ids == MISSING, values.index("_"), self.ids))

    def encode(self, index: Mapping[str, int]) -> Ints:
        """Each token's number in `index`; MISSING where it has none."""
        numbers = chain(map(index.get, self.values, repeat(MISSING)), [MISSING])
        return np.fromiter(numbers, np.int64, len(self.values) + 1)[self.ids]

    def counts(self) -> dict[str, int]:
        """How often each value occurs, for those that do."""
        counts = np.bincount(self.ids[self.ids != MISSING], minlength=len(self.values)).tolist()
        return {value: count for value, count in zip(self.values, counts, strict=True) if count}


@dataclass(frozen=True)
class Corpus:
    """Sentences, with a column per role (`form`, `upos`, `label`...), and where each token was read."""

    offsets: Ints  # [sentence + 1]; a sentence may be empty
    columns: Mapping[str, Column]
    files: Column  # [token]; the name of its file
    lines: Ints  # [token]; its line there, from 1
    layout: tuple[str, ...] = ()  # a column file's roles from left to right; empty for other formats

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
        """The parts end to end. A role that only some of them have is missing in the others."""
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
        return int(self.offsets[-1])

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    def column(self, role: str) -> Column:
        """The column with this role, all missing if there is none."""
        return self.columns[role] if role in self.columns else Column.missing(self.tokens)

    def require(self, role: str) -> None:
        """Raise SearnError at the first token that has no value in this column."""
        for token in np.flatnonzero(self.column(role).ids == MISSING)[:1]:
            raise SearnError(
                f"{self.where(token)}: this word has no {role}; fill it in, or drop the sentence"
            )

    def sentences(self, role: str) -> list[list[str]]:
        """A column as one list of strings per sentence."""
        strings, bounds = self.column(role).strings(), self.offsets.tolist()
        if self.column(role).per_sentence:
            return [[string] for string in strings]
        return [strings[bounds[n] : bounds[n + 1]] for n in range(len(self))]

    def take(self, sentences: Ints) -> Corpus:
        """These sentences, in this order; one may be taken several times."""
        offsets, tokens = select_runs(self.offsets, sentences)
        columns = {
            role: column.take(sentences if column.per_sentence else tokens)
            for role, column in self.columns.items()
        }
        return Corpus(offsets, columns, self.files.take(tokens), self.lines[tokens], self.layout)

    def with_columns(self, columns: Mapping[str, Column]) -> Corpus:
        return replace(self, columns={**self.columns, **columns})

    def only(self, roles: Iterable[str]) -> Corpus:
        """Without the other columns."""
        return replace(self, columns={role: self.columns[role] for role in roles if role in self.columns})

    def without(self, roles: Sequence[str]) -> Corpus:
        return self.only(role for role in self.columns if role not in roles)

    def where(self, token: int) -> str:
        """`file:line`, to open a message about this token."""
        name = self.files.values[self.files.ids[token]]
        if isinstance(name, ListName):
            first = self.offsets[np.searchsorted(self.offsets, token, "right") - 1]
            return f"{name}, sentence {self.lines[token]}, token {token - first + 1}"
        return f"{name}:{self.lines[token]}"
