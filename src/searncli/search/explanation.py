"""How a predictor accounts for its output: the choices that it faced, and where their scores came from."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from searncli.features.index import KeyPlan
from searncli.features.rows import Rows
from searncli.learners.learner import Classifier
from searncli.runtime.arrays import Floats


@dataclass(frozen=True)
class ScoreTerm:
    """One term of a move's score: a share of what a classifier gives one row of features in one column."""

    decision: int  # This decision's templates made the row.
    classifier: Classifier
    rows: Rows
    row: int
    column: int
    share: float = 1.0
    context: str = ""  # anything else that its features are conjoined with, in words
    plan: KeyPlan | None = None  # The rows have this plan, or else that of the decision's extractor.


@dataclass(frozen=True)
class ScoredDecision:
    """One choice among moves. Moves are referred to by their indices into `scores`."""

    sentence: int
    decision: str
    places: Mapping[str, int]  # the positions of the words that it is about; negative for none
    scores: Floats  # [move]
    made: int  # the move that was made
    name: Callable[[int], str]  # gives a move's name
    terms: Callable[[int], Sequence[ScoreTerm]]  # gives the terms that add up to a move's score
    scale: float  # turns the scores into log-odds
    writes: bool  # whether the move that was made puts anything into the output
    fact_values: Collection[str] = ()  # from `State.fact_values`
