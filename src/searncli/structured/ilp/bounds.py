"""Cheap upper and lower bounds on the score of the best labelling that satisfies the rules.

The closer the bounds are, the fewer edges the integer program in `chains` needs.
"""

from dataclasses import replace

import numpy as np

from searncli.runtime.arrays import Ints
from searncli.structured.ilp.rules import Rules
from searncli.structured.ilp.trellis import Trellis

_HALVINGS = 12  # the steps of the bisection that finds a price


def priced(trellis: Trellis, rules: Rules) -> tuple[Trellis, float]:
    """Return a Lagrangian relaxation of the at-most-once rules, and the upper bound that it gives.

    Each use of a limited label is charged a price, and one use is refunded. No labelling that satisfies the
    rules loses by this, whatever the prices, so the best score after it is an upper bound. Each price is
    about the least that stops its label from being repeated. The trellis has the charges, without the
    refunds.
    """
    prices = np.zeros(trellis.own.shape[1])

    def charged() -> Trellis:
        return replace(trellis, own=trellis.own - prices)

    for _ in rules.at_most_once:  # one label's price may make another repeat
        repeated = rules.repeated(charged().best())
        if not repeated:
            break
        label = repeated[0]
        low, high = 0.0, float(np.ptp(trellis.own) + 2 * np.ptp(trellis.pairs) + prices.max())
        for _ in range(_HALVINGS):
            prices[label] = middle = (low + high) / 2
            if label in rules.repeated(charged().best()):
                low = middle
            else:
                high = middle
        prices[label] = high
    relaxed = charged()
    return relaxed, relaxed.scored(relaxed.best())[0] + float(prices.sum())


def repaired(trellis: Trellis, rules: Rules) -> Ints | None:
    """Return a labelling that satisfies the rules, found greedily by mending one violation at a time.

    Its score is a lower bound. None means that this search failed, and not that no such labelling exists.
    """
    # Each repair forbids a choice that the last labelling made, so the loop ends.
    own = trellis.own.copy()
    pinned = np.zeros(len(own), bool)  # [word]; whether it was forced to take a lacking label
    while len(labels := replace(trellis, own=own).best()):
        if repeated := rules.repeated(labels):
            # Leave the label only to the word that prefers it by the widest margin.
            label = repeated[0]
            lead = own[:, label] - np.delete(own, label, axis=1).max(axis=1, initial=-np.inf)
            words = np.flatnonzero(labels == label)
            own[np.arange(len(own)) != words[lead[words].argmax()], label] = -np.inf
        elif lacking := rules.lacking(labels):
            # Force the label on the word that loses least by it.
            label = lacking[0]
            loss = np.where(pinned, np.inf, own[np.arange(len(own)), labels] - own[:, label])
            if loss.min() == np.inf:
                return None
            pinned[loss.argmin()] = True
            own[loss.argmin(), np.arange(own.shape[1]) != label] = -np.inf
        else:
            return labels
    return None
