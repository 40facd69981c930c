"""0-1 linear programs, solved by HiGHS. No other module calls the solver."""

import math
import threading
import time
from collections.abc import Iterable, Iterator

import numpy as np

from searncli.runtime.arrays import Floats, Ints, offsets_of
from searncli.runtime.errors import SearnError
from searncli.runtime.extras import require_full_install

require_full_install("inference: ilp", "highspy")

from highspy import Highs, HighsModelStatus, HighsVarType, SolutionStatus  # noqa: E402

TOLERANCE = 1e-6
_OPTIONS: dict[str, bool | int | float | str] = {
    "output_flag": False,
    "threads": 1,
    "mip_rel_gap": 0.0,
    # On programs this close to their relaxations, these two take longer than the search that they serve.
    "presolve": "off",
    "mip_heuristic_run_feasibility_jump": False,
}

Solution = tuple[float, Ints]  # a structure's score, and each word's label or head


class Deadline:
    """The time limit of one sentence, which all its programs share."""

    def __init__(self, seconds: float = math.inf) -> None:
        self._end = time.monotonic() + seconds
        self.missed = False  # whether a search was cut short

    def left(self) -> float:
        return self._end - time.monotonic()


class Program:
    """A choice of 0-1 variables that maximises the sum of their gains, under linear constraints."""

    def __init__(self, gains: Floats, deadline: Deadline) -> None:
        self._highs = Highs()  # type: ignore[no-untyped-call]
        self._deadline, self._choices = deadline, len(gains)
        self._relaxed = True  # whether the variables may still take fractional values
        for name, value in _OPTIONS.items():
            self._highs.setOptionValue(name, value)
        self._highs.addVars(len(gains), np.zeros(len(gains)), np.ones(len(gains)))
        self._highs.changeColsCost(len(gains), np.arange(len(gains), dtype=np.int32), -gains)

    def auxiliary(self) -> int:
        """Add a variable that has no gain and is left out of solutions, and return its number."""
        self._highs.addVar(0, 1)
        return self._highs.getNumCol() - 1

    def bound_sum(self, variables: Ints, least: float = -math.inf, most: float = math.inf) -> None:
        """Constrain the sum of these variables."""
        self.bound_sums(1, [(0, variables, 1)], least, most)

    def bound_sums(
        self,
        sums: int,
        terms: Iterable[tuple[Ints | int, Ints | int, int]],
        least: float = -math.inf,
        most: float = math.inf,
    ) -> None:
        """Add `sums` constraints at once, each of which holds a sum between `least` and `most`.

        Each term is (sums, variables, sign), broadcast together. For example, `([0, 0, 1], [4, 5, 6], 1)`
        adds the variables 4 and 5 to the first sum, and the variable 6 to the second.
        """
        spread = (np.broadcast_arrays(*map(np.atleast_1d, each)) for each in terms)
        rows, variables, signs = map(np.concatenate, zip(*spread, strict=True))
        order, starts = np.argsort(rows, kind="stable"), offsets_of(np.bincount(rows, minlength=sums))[:-1]
        matrix = starts.astype(np.int32), variables[order].astype(np.int32), signs[order].astype(np.float64)
        self._highs.addRows(sums, np.full(sums, float(least)), np.full(sums, float(most)), len(rows), *matrix)

    def cut_off(self, values: Floats) -> bool:
        """Add constraints that these values of the variables break, and return whether there were any.

        A subclass overrides this for a family of constraints that is too large to state in advance.
        """
        return False

    def ranked(self) -> Iterator[Ints]:
        """Yield the chosen variables of each solution, from the best down.

        Each solution is then excluded by a constraint, which is valid only if all solutions choose equally
        many variables. If the deadline is missed, the list stops early and its last solution may be out of
        order.
        """
        while (chosen := self._best()) is not None:
            yield chosen
            self.bound_sum(chosen, most=len(chosen) - 1)

    def _best(self) -> Ints | None:
        """Return the chosen variables of the best solution, or None if none is found.

        The linear relaxation is tried first. Its optimum is usually integral, and the simplex method can
        resume from it after a cut. Branch and bound is used only once an optimum is fractional.
        """
        while (values := self._solve()) is not None:
            if self.cut_off(values):
                continue
            if not self._relaxed or np.abs(values - values.round()).max() < TOLERANCE:
                return np.flatnonzero(values[: self._choices] > 0.5)
            kinds = np.full(len(values), HighsVarType.kInteger.value, np.uint8)
            self._highs.changeColsIntegrality(len(values), np.arange(len(values), dtype=np.int32), kinds)
            self._relaxed = False
        return None

    def _solve(self) -> Floats | None:
        """Run the solver, and return each variable's value, or None if it finds no feasible solution."""
        highs, left = self._highs, self._deadline.left()
        if left <= 0:
            self._deadline.missed = True
            return None
        # The simplex solver's clock runs on from call to call, while branch and bound starts its own.
        highs.setOptionValue("time_limit", left + (highs.getRunTime() if self._relaxed else 0))
        _run_in_own_thread(highs)
        status = highs.getModelStatus()
        if status == HighsModelStatus.kInfeasible:
            return None
        if status == HighsModelStatus.kTimeLimit:
            self._deadline.missed = True
            if highs.getInfo().primal_solution_status != SolutionStatus.kSolutionStatusFeasible:
                return None
        elif status != HighsModelStatus.kOptimal:
            raise SearnError(
                f"the solver HiGHS gave up ({highs.modelStatusToString(status)}); set inference=dp"
            )
        return np.array(highs.getSolution().col_value)


def _run_in_own_thread(highs: Highs) -> None:
    """Run the solver apart from any use that the caller's thread makes of HiGHS.

    HiGHS keeps a scheduler for each thread that calls it. The first run there fixes its number of threads,
    and a later run that asks for another number fails. That would be ours after the caller's, or the
    caller's after ours.
    """
    errors: list[Exception] = []

    def run() -> None:
        try:
            highs.run()
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=run, name="HiGHS")
    thread.start()
    thread.join()
    if errors:
        raise errors[0]


def best_of(solutions: Iterable[Solution], count: int) -> list[Solution]:
    """Return the `count` best distinct solutions, from the best down."""
    distinct = {choices.tobytes(): (score, choices) for score, choices in solutions}
    return sorted(distinct.values(), key=lambda solution: -solution[0])[:count]
