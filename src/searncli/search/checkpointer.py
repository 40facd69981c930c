"""How a learner reports each iteration, and goes on from the last one of a broken run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

Progress = TypeVar("Progress")


@dataclass(frozen=True)
class IterationResult:
    """What one iteration did."""

    iteration: int
    examples: int  # that it learned from
    dev: float
    seconds: float
    beta: float = 1.0


class Checkpointer(Protocol):
    def record(self, done: IterationResult, progress: object = None) -> None:
        """`progress` is all that the next iteration needs: a dataclass of numbers, arrays and others like it.

        Checkpoints hold its fields by name, so a field may be added with a default, and never renamed.
        """

    def recall(self, kind: type[Progress], check: Callable[[Progress], None]) -> Progress | None:
        """The last progress of the run that is being resumed. `check` raises ValueError if it is unfit."""
