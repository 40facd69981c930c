from collections.abc import Sequence

from searncli.learners.scorer import Scorer
from searncli.runtime.arrays import Floats, Hashes
from searncli.search.compiled_state import CompiledState

def finish(
    state: CompiledState, members: Sequence[Sequence[Scorer]], thresholds: Floats, seeds: Hashes
) -> None:
    """Finish every row in place, with the moves that `policy.run` would make.

    Each member has a scorer for each decision. `thresholds` are the running sums of the members' shares,
    without the last, and `seeds[row]` decides which member makes each move.
    """
