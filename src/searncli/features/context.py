"""What a search state shows to the feature templates.

A template never looks inside a state. The state describes itself in four ways, under the names that its
task's `FeatureSchema` declares:

- A place points at a word, such as `w` for the word being tagged or `s0` for the top of a parser's stack.
- A mark is a past decision that is kept for each word, such as its label.
- A fact is a categorical value of the whole state, such as the distance between two places.
- A dense feature is a real number, such as a language model's score.

A place or fact can be a group with several members. A template over a group fires once for each member.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from searncli.features.templates import FeatureSchema
from searncli.runtime.arrays import Ints, Reals

NO_WORD = -1  # A place with no word, such as the top of an empty stack. Templates still fire on it.
OUTSIDE = -2  # An unused member of a group of places. Templates that read it give no feature.


@dataclass(frozen=True)
class StateContext:
    """All that features may see of a batch of states, with a row for each state or each candidate move.

    The marks of all rows lie in one array of cells, with a cell for each word. Mark `m` of word `i` in row
    `r` is `cells[first_cell[r] + i, m]`, and is -1 until it is decided.
    """

    sentence: Ints  # [row]; the index of the row's sentence
    # The places and facts, as [row, slot] in the order of `FeatureSchema.slots`. A place is a word's position
    # in its sentence. Or a function that computes one by its name, as [row], or [member, row] for a group.
    slots: Ints | Callable[[str], Ints]
    cells: Ints | None = None  # [cell, field]; the first fields are the schema's marks
    first_cell: Ints | None = None  # [row]; the cell of the row's first word
    dense_values: Reals | None = None  # [row, dense feature]; the task's own dense features

    def tabulated(self, schema: FeatureSchema, names: Iterable[str]) -> Ints:
        """Return [row, slot], in which at least the places and facts with these names are filled in."""
        if not callable(self.slots):
            return self.slots
        table = np.empty((len(self.sentence), schema.slot_count), np.int64)
        for name in names:
            slots = schema.slots[name]
            table[:, slots.start : slots.stop] = np.atleast_2d(self.slots(name)).T
        return table
