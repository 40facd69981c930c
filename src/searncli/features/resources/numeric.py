"""Input columns that hold numbers.

A template that reads such a column alone gets the standardised value, as a dense feature. Any other template
gets the value's quantile, as a category.
"""

from __future__ import annotations

import numpy as np

from searncli.data import Column, Corpus
from searncli.features.resources.resource import UNKNOWN, Resource
from searncli.runtime.arrays import Floats, Reals
from searncli.runtime.errors import SearnError
from searncli.runtime.tables import Tables, checked_numbers

_BITS = 4
_BINS = 2**_BITS
_LARGEST = 1e100  # so that squares, and ratios to a spread, stay finite
_TAIL = 0.01  # This share of the values at each end is clipped before the mean and spread are taken.
_MOST_DEVIATIONS = 5  # Standardised values are clipped to this many standard deviations.


def number_in(text: str) -> float | None:
    """Return the number that the text spells, or None if it is not a number of at most `_LARGEST` in size."""
    try:
        value = float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return value if abs(value) <= _LARGEST and "_" not in text else None


class Numeric(Resource):
    """A numeric column. Its tables are the training data's `mean`, `spread` and quantile `edges`."""

    kind = "numeric"
    at_focus = ("prefix2", "prefix4")
    beside_focus = ()
    in_pairs = ("prefix2",)
    width = 1
    reads_input = True

    def __init__(self, name: str, tables: Tables) -> None:
        super().__init__(name, tables)
        self._mean = checked_numbers(tables, "mean", np.float64, 1, least=-_LARGEST, most=_LARGEST)
        self._spread = checked_numbers(tables, "spread", np.float64, 1, least=1 / _LARGEST, most=2 * _LARGEST)
        self._edges = checked_numbers(tables, "edges", np.float64, _BINS - 1, least=-_LARGEST, most=_LARGEST)

    @classmethod
    def fitted(cls, name: str, train: Corpus) -> Numeric:
        """Return the resource for the column `name`, with statistics from the training data."""
        values = _numbers(train, name)
        values = values[~np.isnan(values)]
        if not len(values):
            raise SearnError(f"{train.where(0)}: no word has a number in `{name}`; check features.numeric")
        typical = np.clip(values, *np.quantile(values, [_TAIL, 1 - _TAIL], method="inverted_cdf"))
        if not np.ptp(typical):  # Clipping would erase a flag that is seldom set.
            typical = values
        spread = max(typical.std(), 1 / _LARGEST) if np.ptp(typical) else 1.0
        # Rounding can put the mean of equal values just beside them.
        mean = np.clip(typical.mean(keepdims=True), typical.min(), typical.max())
        edges = np.quantile(values, np.arange(1, _BINS) / _BINS, method="inverted_cdf")
        return cls(name, {"mean": mean, "spread": np.array([spread]), "edges": edges})

    def column(self, corpus: Corpus) -> Column:
        """Return each token's quantile, of 16, in binary digits. Its `prefix2` is then the quartile."""
        values = _numbers(corpus, self.name)
        # A common value can equal several edges. It takes their middle bin, to differ from its neighbours.
        below, up_to = (np.searchsorted(self._edges, values, side) for side in ("left", "right"))
        names = [*(f"{number:0{_BITS}b}" for number in range(_BINS)), UNKNOWN]
        return Column(names, np.where(np.isnan(values), _BINS, (below + up_to) // 2))

    def reals(self, corpus: Corpus) -> Reals:
        scaled = np.nan_to_num((_numbers(corpus, self.name) - self._mean) / self._spread)
        reals: Reals = np.clip(scaled, -_MOST_DEVIATIONS, _MOST_DEVIATIONS).astype(np.float32)
        return reals[:, None]


def _numbers(corpus: Corpus, role: str) -> Floats:
    """Return [token]: the number in this column, or NaN for a token that has none."""
    column = corpus.column(role).compacted()
    parsed = [np.nan if text == "_" else number_in(text) for text in column.values]
    if None in parsed:
        token = int(np.isin(column.ids, [n for n, value in enumerate(parsed) if value is None]).argmax())
        raise SearnError(
            f"{corpus.where(token)}: {column.values[column.ids[token]][:40]!r} is not a number, and "
            f"features.numeric names `{role}`; write it like -1234.5 or 1e-3, or as _ if it is unknown"
        )
    return np.array([*parsed, np.nan])[column.ids]
