"""How a predictor accounts for its output: the choices that it faced, and where their scores came from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from searncli.features.rows import Rows
from searncli.learners.linear.classifier import LinearClassifier
from searncli.runtime.arrays import Floats


@dataclass(frozen=True)
class ScoreTerm:
    """A share of one classifier's score for one row of features."""

    decision: int  # whose templates made the row
    classifier: LinearClassifier
    rows: Rows
    row: int
    column: int
    share: float = 1.0
    context: str = ""  # what else its features are conjoined with, in words


@dataclass(frozen=True)
class ScoredDecision:
    """One choice. A sentence's forks come in the order in which they were settled."""

    sentence: int
    decision: str
    places: Mapping[str, int]  # the words that it is about; negative for none
    scores: Floats  # [move]
    made: int  # a place in `scores`
    name: Callable[[int], str]  # of the move at such a place
    terms: Callable[[int], Sequence[ScoreTerm]]  # which add up to its score
