"""From what a state shows to the values of the templates' atoms."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from searncli.features._atoms import read_marks, read_words
from searncli.features.context import StateContext
from searncli.features.dense import DenseFeatures
from searncli.features.index import KeyPlan
from searncli.features.lexicon import TYPE, Lexicon, Tokens
from searncli.features.rows import Rows
from searncli.features.templates import Atom, FeatureSchema

Word = tuple[str, int]  # a place, and an offset from it


class Extractor:
    """One decision's templates, compiled."""

    def __init__(
        self,
        templates: Sequence[tuple[Atom, ...]],
        schema: FeatureSchema,
        lexicon: Lexicon,
        summed: Mapping[Word, Collection[int]] | None = None,
        dense_features: DenseFeatures | None = None,
    ) -> None:
        """For each word of `summed`, its type is read in place of the atoms of those templates."""
        self.dense_features = dense_features or DenseFeatures()
        self.by_word: tuple[Extractor, list[KeyPlan]]
        self.by_word = _by_word(templates, schema, lexicon, dense_features) if summed is None else (self, [])
        summed = summed or {}
        left_out = {number for numbers in summed.values() for number in numbers}
        # A template over a group stands once for each member, and all of its copies share their weights.
        copies = [
            [
                [(atom, member if _width([atom], schema) > 1 else 0) for atom in atoms]
                for member in range(0 if number in left_out else _width(atoms, schema))
            ]
            for number, atoms in enumerate(templates)
        ]
        types = [(Atom(*word, TYPE), 0) for word in summed]
        used = dict.fromkeys([*(each for template in copies for copy in template for each in copy), *types])
        self._places = list(dict.fromkeys(atom.place for atom, _ in used if atom.place))
        members = [(place, member) for place in self._places for member in range(schema.places[place])]
        of_words: dict[tuple[int, int], list[tuple[Atom, int]]] = {}  # by place and offset
        for atom, member in used:
            if atom.place and atom.attribute not in schema.marks:
                of_words.setdefault((members.index((atom.place, member)), atom.offset), []).append(
                    (atom, member)
                )
        first = [each for own in of_words.values() for each in own]  # the atoms of one word lie together
        columns = {each: column for column, each in enumerate(dict.fromkeys([*first, *used]))}

        names = {**lexicon.vocabularies, **schema.marks, **schema.facts, TYPE: ()}
        self.plan = KeyPlan.of(
            [[[columns[each] for each in copy] for copy in template] for template in copies],
            [len(names[atom.attribute]) + 1 for atom, _ in columns],
        )
        self.atoms, self.types = len(columns), np.array([columns[each] for each in types], np.int64)
        self._words = np.array(
            [(*word, columns[own[0]], columns[own[-1]] + 1) for word, own in of_words.items()], np.int64
        ).reshape(-1, 4)
        self._attributes = np.array([lexicon.attributes.index(atom.attribute) for atom, _ in first], np.int64)
        self._facts = [
            (column, atom.attribute, member if _width([atom], schema) > 1 else slice(None))
            for (atom, member), column in columns.items()
            if not atom.place
        ]
        marks: dict[str, list[tuple[int, int, int]]] = {}
        for (atom, member), column in columns.items():
            if atom.place and atom.attribute in schema.marks:
                step = members.index((atom.place, member)), atom.offset, column
                marks.setdefault(atom.attribute, []).append(step)
        self._marks = {mark: np.array(steps, np.int64) for mark, steps in marks.items()}
        self.reach = max((abs(offset) for steps in marks.values() for _, offset, _ in steps), default=0)

    def rows(self, context: StateContext, tokens: Tokens) -> Rows:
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
            for mark, plan in self._marks.items():
                assert context.first_cell is not None
                read_marks(context.marks[mark], context.first_cell, lengths, places, plan, atoms)
        for column, fact, member in self._facts:
            atoms[:, column] = context.facts[fact][member] + 1
        if self.dense_features.atoms:
            return Rows(atoms, self.dense_features.read(context, tokens))
        return Rows(
            atoms, np.empty((count, 0), np.float32) if context.dense_values is None else context.dense_values
        )


def _by_word(
    templates: Sequence[tuple[Atom, ...]],
    schema: FeatureSchema,
    lexicon: Lexicon,
    dense_features: DenseFeatures | None,
) -> tuple[Extractor, list[KeyPlan]]:
    """An extractor less the templates that read one word alone, and for each word their plan over types."""
    summed: dict[Word, list[int]] = {}
    for number, atoms in enumerate(templates):
        words = {(atom.place, atom.offset) for atom in atoms}
        spelt = all(atom.place and atom.attribute not in schema.marks for atom in atoms)
        if len(words) == 1 and spelt and _width(atoms, schema) == 1:
            summed.setdefault(words.pop(), []).append(number)
    sizes = [len(lexicon.vocabularies.get(name, ())) + 1 for name in lexicon.attributes]
    plans = [
        KeyPlan.of(
            [
                [[lexicon.attributes.index(atom.attribute) for atom in atoms]] if number in own else []
                for number, atoms in enumerate(templates)
            ],
            sizes,
        )
        for own in summed.values()
    ]
    return Extractor(templates, schema, lexicon, summed, dense_features), plans


def _width(atoms: Sequence[Atom], schema: FeatureSchema) -> int:
    widths = (
        schema.places[each.place] if each.place else schema.widths.get(each.attribute, 1) for each in atoms
    )
    return max(widths, default=1)
