"""What a search state shows to the feature templates.

A template never looks inside a state. The state describes itself in four ways, under the names that its
task's `FeatureSchema` declares:

- A place points at a word, such as `w` for the word being tagged or `s0` for the top of a parser's stack.
- A mark is a past decision that is kept for each word, such as its label.
- A fact is a categorical value of the whole state, such as the distance between two places.
- A dense feature is a real number, such as a language model's score.

A place or fact can be a group with several members. A template over a group fires once for each member.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from searncli.runtime.arrays import Ints, Reals

NO_WORD = -1  # A place with no word, such as the top of an empty stack. Templates still fire on it.
OUTSIDE = -2  # An unused member of a group of places. Templates that read it give no feature.


class OnDemand(dict[str, Ints]):
    """A mapping of places or facts that computes each one when a template first asks for it."""

    def __init__(self, find: Callable[[str], Ints]) -> None:
        self._find = find

    def __missing__(self, name: str) -> Ints:
        found = self[name] = self._find(name)
        return found


@dataclass(frozen=True)
class StateContext:
    """All that features may see of a batch of states, with a row for each state or each candidate move.

    The marks of all rows lie in one flat array of cells, with a cell for each word. The mark of word `i` in
    row `r` is `marks[name][first_cell[r] + i]`.
    """

    sentence: Ints  # [row]; the index of the row's sentence
    places: Mapping[str, Ints]  # [row], or [member, row] for a group; a word's position in its sentence
    marks: Mapping[str, Ints] = field(default_factory=dict)  # [cell]; -1 until decided
    first_cell: Ints | None = None  # [row]; the cell of the row's first word
    facts: Mapping[str, Ints] = field(default_factory=dict)  # [row], or [member, row] for a group
    dense_values: Reals | None = None  # [row, dense feature]; the task's own dense features
