"""How a method reports each iteration of training, and resumes after the last one of an interrupted run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

Progress = TypeVar("Progress")


@dataclass(frozen=True)
class IterationResult:
    """What one iteration of training did."""

    iteration: int
    examples: int  # how many it learned from
    dev: float | None  # the score on the dev set, if the fit has one
    seconds: float
    beta: float = 1.0  # the new classifier's share of SEARN's policy


class Checkpointer(Protocol):
    """Saves and reports the progress of one stage."""

    def record(self, done: IterationResult, progress: object = None) -> None:
        """Report an iteration, and save `progress`: a dataclass with all that the next iteration needs.

        Checkpoints hold its fields by name, so a change to them needs a migration.
        """

    def recall(self, kind: type[Progress], check: Callable[[Progress], None]) -> Progress | None:
        """Return the last progress of a resumed run. `check` raises ValueError to refuse it."""
