"""Search states. A state is a batch: a struct of arrays with a row per hypothesis, all stepped together."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Annotated, Any, Self, TypeAlias, get_type_hints

import numpy as np
from numpy.typing import NDArray

from searncli.features.context import StateContext
from searncli.runtime.arrays import Bools, Hashes, Ints, offsets_of, owners, select_runs
from searncli.search._masks import set_columns

DONE = -1  # the decision that is due in a finished row


@dataclass(frozen=True)
class LegalActions:
    """The legal moves of some rows that face the same decision. Each row has at least one."""

    decision: int
    rows: Ints  # [state]; rows of the batch
    offsets: Ints  # [state + 1]
    moves: Ints  # [move]; classes in rising order, or the task's own numbers for candidates

    @classmethod
    def of(cls, decision: int, rows: Ints, legal: Bools) -> LegalActions:
        """From a mask [state, class]."""
        return cls(decision, rows, *set_columns(legal))

    @classmethod
    def every(cls, decision: int, rows: Ints, classes: int) -> LegalActions:
        return cls(decision, rows, np.arange(len(rows) + 1) * classes, np.tile(np.arange(classes), len(rows)))

    @cached_property
    def owner(self) -> Ints:
        """[move]; the state that it belongs to, as an index into `rows`."""
        return owners(self.offsets)

    def take(self, states: Ints) -> tuple[LegalActions, Ints]:
        """The options of some states, and where their moves are among these."""
        offsets, moves = select_runs(self.offsets, states)
        return LegalActions(self.decision, self.rows[states], offsets, self.moves[moves]), moves

    def keep(self, moves: Ints) -> LegalActions:
        """Only the moves at these rising places, which leave each state at least one."""
        counts = np.bincount(self.owner[moves], minlength=len(self.rows))
        return LegalActions(self.decision, self.rows, offsets_of(counts), self.moves[moves])


PerRow: TypeAlias = Annotated[Ints, "row"]  # an array whose first axis is the row
PerCell: TypeAlias = Annotated[Ints, "cell"]  # flat; a row owns `cells[row]` to `cells[row + 1]`


@cache
def _declared(state: type, per: str) -> list[str]:
    hints = get_type_hints(state, include_extras=True)
    return [name for name, hint in hints.items() if per in getattr(hint, "__metadata__", ())]


@dataclass
class State(ABC):
    """A task's state adds fields: `PerRow`, `PerCell`, or others, which all rows share and none changes.

    Rows own runs of cells, usually one for each word, so no row pays for the longest sentence in its batch.
    The truth is never in a state, so no feature can see it.
    """

    sentence: PerRow  # which sentence of the input a row works on
    cells: Ints  # [row + 1]

    @abstractmethod
    def next_decision(self, rows: Ints) -> Ints:
        """The decision that each of these rows faces, or DONE."""

    @abstractmethod
    def legal(self, decision: int, rows: Ints) -> LegalActions: ...

    @abstractmethod
    def context(self, actions: LegalActions) -> StateContext:
        """What features may see: a row per state where moves are classes, else a row per move."""

    @abstractmethod
    def step(self, decision: int, rows: Ints, moves: Ints) -> None:
        """Make one move in each of these distinct rows, in place."""

    def progress(self, actions: LegalActions) -> Ints:
        """[move]; how far it leads, at least 1. A beam compares hypotheses that have come equally far."""
        return np.ones_like(actions.moves)

    def key(self, reach: int) -> Hashes | None:
        """[row]; equal for rows of equal sentence and progress that no feature can ever tell apart.

        A beam keeps only the best of those; None merges nothing. Templates read marks at most `reach`
        words away from a place.
        """
        return None

    def contents(self) -> NDArray[Any]:
        """[row]; equal only for rows that are the same in every field. All have equally many cells."""
        arrays = [*self.arrays("row").values(), *self.arrays("cell").values()]
        table = np.hstack(
            [np.ascontiguousarray(each).reshape(len(self), -1).view(np.uint8) for each in arrays]
        )
        return table.view(f"V{table.shape[1]}").ravel()

    def __len__(self) -> int:
        return len(self.sentence)

    def arrays(self, per: str) -> dict[str, Any]:
        """The fields that are declared per `row` or per `cell`."""
        return {name: getattr(self, name) for name in _declared(self.__class__, per)}

    def take(self, rows: Ints) -> Self:
        """A copy of these rows, in this order; one may be taken several times."""
        offsets, cells = select_runs(self.cells, rows)
        taken = {name: array[rows] for name, array in self.arrays("row").items()}
        taken |= {name: array[cells] for name, array in self.arrays("cell").items()}
        return replace(self, cells=offsets, **taken)

    def after(self, actions: LegalActions) -> Self:
        """Return a new row for each of these moves, with that move made."""
        children = self.take(actions.rows[actions.owner])
        children.step(actions.decision, np.arange(len(children)), actions.moves)
        return children

    def joined(self, others: Sequence[Self]) -> Self:
        """These rows, then those of other batches over the same input."""
        parts = [self, *others]
        names = [*self.arrays("row"), *self.arrays("cell")]
        arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return replace(
            self, cells=offsets_of(np.concatenate([np.diff(part.cells) for part in parts])), **arrays
        )
