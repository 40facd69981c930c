"""Cheap bounds on the best labelling that keeps the rules. The closer they are, the smaller its program."""

from dataclasses import replace

import numpy as np

from searncli.runtime.arrays import Ints
from searncli.structured.ilp.rules import Rules
from searncli.structured.ilp.trellis import Trellis

_HALVINGS = 12


def priced(trellis: Trellis, rules: Rules) -> tuple[Trellis, float]:
    """A Lagrangian relaxation: each use of a limited label has a price, and one use is refunded.

    No labelling that keeps the rules scores less for that, whatever the prices, so the best score under
    them is an upper bound. Each price is about the least that stops its label from being repeated.
    """
    prices = np.zeros(trellis.own.shape[1])

    def charged() -> Trellis:
        return replace(trellis, own=trellis.own - prices)

    for _ in rules.at_most_once:  # one label's price may make another repeat
        for label in rules.repeated(charged().best())[:1]:
            low, high = 0.0, float(np.ptp(trellis.own) + 2 * np.ptp(trellis.pairs) + prices.max())
            for _ in range(_HALVINGS):
                prices[label] = middle = (low + high) / 2
                low, high = (middle, high) if label in rules.repeated(charged().best()) else (low, middle)
            prices[label] = high
    relaxed = charged()
    return relaxed, relaxed.scored(relaxed.best())[0] + float(prices.sum())


def repaired(trellis: Trellis, rules: Rules) -> Ints | None:
    """A labelling that keeps the rules, by mending one at a time. None does not mean that there is none."""
    own = trellis.own.copy()  # each repair forbids something that the last labelling did, so they end
    pinned = np.zeros(len(own), bool)  # [word]; it was given a label that was lacking
    while len(labels := replace(trellis, own=own).best()):
        if repeated := rules.repeated(labels):
            label = repeated[0]
            lead = own[:, label] - np.delete(own, label, axis=1).max(axis=1, initial=-np.inf)
            words = np.flatnonzero(labels == label)
            own[np.arange(len(own)) != words[lead[words].argmax()], label] = -np.inf
        elif lacking := rules.lacking(labels):
            label = lacking[0]
            loss = np.where(pinned, np.inf, own[np.arange(len(own)), labels] - own[:, label])
            if loss.min() == np.inf:
                return None
            pinned[loss.argmin()] = True
            own[loss.argmin(), np.arange(own.shape[1]) != label] = -np.inf
        else:
            return labels
    return None
