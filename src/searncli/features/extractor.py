"""Read the values of the templates' atoms from a batch of states.

An `Extractor` compiles the templates of one decision. It gives each distinct atom a column, and `rows` fills
a [row, atom] array with their values. Its `KeyPlan` says which columns combine into each feature's key. For
the templates `[w.lower]` and `[w.lower, w-1.label]` there are two columns, and the first is used twice.

Checkpoints hold such arrays, so the order of the columns is fixed. The attributes of words come first, word
by word. The marks, facts and word types follow, in the order of their first use.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from searncli.features._atoms import read_marks, read_words
from searncli.features.context import StateContext
from searncli.features.dense import DenseFeatures
from searncli.features.index import KeyPlan
from searncli.features.lexicon import TYPE, Lexicon, Tokens
from searncli.features.rows import Rows
from searncli.features.templates import Atom, FeatureSchema
from searncli.runtime.arrays import Ints

Word = tuple[str, int]  # a place, and an offset from it


class _Reading(NamedTuple):
    """An atom, read at one member of its group. Each reading has a column of its own."""

    atom: Atom
    member: int  # 0 if the atom's place or fact is not a group


class Extractor:
    """The templates of one decision, compiled to tables that the kernels in `_atoms` follow."""

    plan: KeyPlan
    atoms: int  # the number of columns in `Rows.atoms`
    types: Ints  # [word of `summed`]; the column that holds the word's type
    reach: int  # the largest offset from a place at which a template reads a mark
    by_word: tuple[Extractor, list[KeyPlan]]  # a faster form for linear scorers; see `_by_word`

    def __init__(
        self,
        templates: Sequence[tuple[Atom, ...]],
        schema: FeatureSchema,
        lexicon: Lexicon,
        summed: Mapping[Word, Collection[int]] | None = None,
        dense_features: DenseFeatures | None = None,
    ) -> None:
        """Compile the templates.

        `summed` maps a word to the numbers of templates whose weights the caller sums once per word type.
        Those templates are left out, and the word's type is extracted in their place.
        """
        self.dense_features = dense_features or DenseFeatures()
        if summed is None:
            self.by_word = _by_word(templates, schema, lexicon, dense_features)
            summed = {}
        else:
            self.by_word = self, []

        # Find what has to be read.
        left_out = {number for numbers in summed.values() for number in numbers}
        copies = [[] if n in left_out else _copies(atoms, schema) for n, atoms in enumerate(templates)]
        type_readings = [_Reading(Atom(place, offset, TYPE), 0) for place, offset in summed]
        readings = [reading for template in copies for copy in template for reading in copy] + type_readings
        readings = list(dict.fromkeys(readings))

        # `rows` stacks the places into one array, with a line for each member of each place.
        self._places = list(dict.fromkeys(atom.place for atom, _ in readings if atom.place))
        members = [(place, member) for place in self._places for member in range(schema.places[place])]

        # Number the columns. Those of one word are adjacent, so that the kernel finds each word only once.
        words = _group_by_word(readings, members, schema)
        word_readings = [reading for group in words.values() for reading in group]
        columns = {reading: n for n, reading in enumerate(dict.fromkeys([*word_readings, *readings]))}
        self.atoms = len(columns)
        self.types = np.array([columns[reading] for reading in type_readings], np.int64)
        self.plan = _key_plan(copies, columns, schema, lexicon)

        # Tabulate where the value of each column comes from.
        self._words = _word_table(words, columns)
        self._attributes = np.array(
            [lexicon.attributes.index(atom.attribute) for atom, _ in word_readings], np.int64
        )
        self._marks = _mark_tables(columns, members, schema)
        self._facts = _fact_table(columns, schema)
        self.reach = max((int(np.abs(table[:, 1]).max()) for table in self._marks.values()), default=0)

    def rows(self, context: StateContext, tokens: Tokens) -> Rows:
        """Return the values of the atoms and of the dense features for each row of the context."""
        count = len(context.sentence)
        atoms = np.empty((count, self.atoms), np.int32)
        if self._places:
            starts = tokens.offsets[context.sentence]
            lengths = tokens.offsets[context.sentence + 1] - starts
            places = np.concatenate([context.places[place] for place in self._places], axis=None)
            places = places.reshape(-1, max(count, 1))
            read_words(
                tokens.values, tokens.types, starts, lengths, places, self._words, self._attributes, atoms
            )
            for mark, table in self._marks.items():
                assert context.first_cell is not None
                read_marks(context.marks[mark], context.first_cell, lengths, places, table, atoms)
        for column, fact, member in self._facts:
            atoms[:, column] = context.facts[fact][member] + 1
        if self.dense_features.atoms:
            return Rows(atoms, self.dense_features.read(context, tokens))
        if context.dense_values is not None:
            return Rows(atoms, context.dense_values)
        return Rows(atoms, np.empty((count, 0), np.float32))


def _group_size(atoms: Sequence[Atom], schema: FeatureSchema) -> int:
    """Return the number of members in the group that these atoms range over, or 1 if there is no group."""
    sizes = (
        schema.places[atom.place] if atom.place else schema.widths.get(atom.attribute, 1) for atom in atoms
    )
    return max(sizes, default=1)


def _copies(template: Sequence[Atom], schema: FeatureSchema) -> list[list[_Reading]]:
    """Return a copy of the template for each member of its group. All copies share their weights."""
    return [
        [_Reading(atom, member if _group_size([atom], schema) > 1 else 0) for atom in template]
        for member in range(_group_size(template, schema))
    ]


def _group_by_word(
    readings: Sequence[_Reading], members: Sequence[tuple[str, int]], schema: FeatureSchema
) -> dict[tuple[int, int], list[_Reading]]:
    """Group the readings of words' attributes by their word: an index into `members`, and an offset."""
    words: dict[tuple[int, int], list[_Reading]] = {}
    for reading in readings:
        atom = reading.atom
        if atom.place and atom.attribute not in schema.marks:
            word = members.index((atom.place, reading.member)), atom.offset
            words.setdefault(word, []).append(reading)
    return words


def _key_plan(
    copies: Sequence[Sequence[Sequence[_Reading]]],
    columns: Mapping[_Reading, int],
    schema: FeatureSchema,
    lexicon: Lexicon,
) -> KeyPlan:
    """Return the plan that turns a row of these columns into a key for each copy of each template."""
    values = {**lexicon.vocabularies, **schema.marks, **schema.facts, TYPE: ()}
    sizes = [len(values[atom.attribute]) + 1 for atom, _ in columns]  # one more for "no word"
    numbered = [[[columns[reading] for reading in copy] for copy in template] for template in copies]
    return KeyPlan.of(numbered, sizes)


def _word_table(words: Mapping[tuple[int, int], Sequence[_Reading]], columns: Mapping[_Reading, int]) -> Ints:
    """Return [word, 4] for `read_words`: the place, the offset, and the start and end of its columns."""
    lines = [(*word, columns[group[0]], columns[group[-1]] + 1) for word, group in words.items()]
    return np.array(lines, np.int64).reshape(-1, 4)


def _mark_tables(
    columns: Mapping[_Reading, int], members: Sequence[tuple[str, int]], schema: FeatureSchema
) -> dict[str, Ints]:
    """Return, for each mark, [reading, 3] for `read_marks`: the place, the offset and the column."""
    lines: dict[str, list[tuple[int, int, int]]] = {}
    for (atom, member), column in columns.items():
        if atom.place and atom.attribute in schema.marks:
            line = members.index((atom.place, member)), atom.offset, column
            lines.setdefault(atom.attribute, []).append(line)
    return {mark: np.array(table, np.int64) for mark, table in lines.items()}


def _fact_table(columns: Mapping[_Reading, int], schema: FeatureSchema) -> list[tuple[int, str, int | slice]]:
    """Return the column and name of each fact, and the index that takes [row] from the fact's array."""
    return [
        (column, atom.attribute, member if _group_size([atom], schema) > 1 else slice(None))
        for (atom, member), column in columns.items()
        if not atom.place
    ]


def _by_word(
    templates: Sequence[tuple[Atom, ...]],
    schema: FeatureSchema,
    lexicon: Lexicon,
    dense_features: DenseFeatures | None,
) -> tuple[Extractor, list[KeyPlan]]:
    """Split off the templates that read only the attributes of a single word, such as `[w+1.suffix3]`.

    Their features depend on nothing but that word's type, so a linear scorer can sum their weights once per
    type. Return an extractor for the other templates, and for each such word a plan over `Tokens.values`.
    """
    summed: dict[Word, list[int]] = {}
    for number, atoms in enumerate(templates):
        words = {(atom.place, atom.offset) for atom in atoms}
        reads_only_input = all(atom.place and atom.attribute not in schema.marks for atom in atoms)
        if len(words) == 1 and reads_only_input and _group_size(atoms, schema) == 1:
            summed.setdefault(words.pop(), []).append(number)
    sizes = [len(lexicon.vocabularies.get(name, ())) + 1 for name in lexicon.attributes]
    plans = []
    for numbers in summed.values():
        # The other templates stay, with no copies, because a key depends on the number of its template.
        copies = [
            [[lexicon.attributes.index(atom.attribute) for atom in atoms]] if number in numbers else []
            for number, atoms in enumerate(templates)
        ]
        plans.append(KeyPlan.of(copies, sizes))
    return Extractor(templates, schema, lexicon, summed, dense_features), plans
