"""The `searn` section of a config, and its presets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from searncli.config import key

PRESETS: Mapping[str, Mapping[str, Any]] = {
    "default": {},
    "classic": {
        "searn.start": "optimal",
        "searn.iterations": 3,
        "searn.beta": "search",
        "searn.rollout": "policy",
        "searn.ties": "random",
        "searn.folds": 1,
        "searn.aggregate": False,
        "searn.keep": "last",
    },
}


def _rivalled(candidates: int) -> int:
    if candidates == 1:
        raise ValueError("a single candidate cannot be compared with another; give at least 2, or 0 for all")
    return candidates


@dataclass(frozen=True)
class SearnSettings:
    preset: str = key(
        "default",
        "The set of defaults for the other keys. `classic` follows the paper *SEARN in Practice* exactly.",
        choices=tuple(PRESETS),
    )
    iterations: int = key(
        2,
        "The number of iterations. Each runs the current policy over the training data to collect examples, "
        "and then fits classifiers to them.",
        minimum=1,
    )
    start: str = key(
        "task",
        "The policy that the first iteration follows. `task` is the task's own starting policy if it has "
        "one, and else the optimal policy. `optimal` is always the optimal policy. `report` follows the "
        "equations as printed in *SEARN in Practice*.",
        choices=("task", "optimal", "report"),
    )
    beta: float | str = key(
        1.0,
        "The probability that the new policy makes a move with the newest classifier, and not with the old "
        "policy. T is the most moves that any sentence took. `search` uses 1/T first, and later the value "
        "that is best on dev.",
        choices=("1/T", "1/T^3", "search"),
        above=0,
        maximum=1,
    )
    rollout: str = key(
        "optimal",
        "The policy that finishes a sentence after each possible move, to find that move's cost: the "
        "`optimal` one, the current `policy`, or a `mixture` that picks one of the two at random for each "
        "state.",
        choices=("optimal", "policy", "mixture"),
    )
    samples: int = key(
        1,
        "The number of roll-outs that are averaged for a move's cost, when the current policy makes them.",
        minimum=1,
        maximum=1000,
    )
    candidates: int = key(
        0,
        "Where the moves are candidates, such as phrases to translate, find costs for only this many in "
        "each state: those that the policy scores highest. 0 means all of them.",
        minimum=0,
        parse=_rivalled,
    )
    ties: str = key(
        "policy",
        "The move that the classifier is taught when several have the lowest cost: the one that the current "
        "`policy` scores highest, the `first`, or a `random` one.",
        choices=("policy", "first", "random"),
    )
    reduction: str = key(
        "cheapest",
        "How the costs of a state's moves become training instances for LIBLINEAR. `cheapest` takes the "
        "cheapest move as the class, and `pairs` compares it with each costlier move. Moves that are "
        "candidates, and not a fixed set of classes, always use `pairs`.",
        choices=("cheapest", "pairs"),
    )
    folds: int = key(
        3,
        "The number of folds that the training data is split into. Each fold's examples are collected with "
        "classifiers that were fitted on the other folds, so that they make realistic mistakes. With 1, "
        "nothing is held out.",
        minimum=1,
        maximum=100,
    )
    eagerness: float = key(
        0.0,
        "A `bias` for the policy that collects examples. Above 0 it predicts too many spans, and the next "
        "classifier learns from those which to drop.",
        minimum=-100,
        maximum=100,
    )
    shards: int = key(
        1,
        "The number of parts of the data that are fitted separately, after which their weights are "
        "averaged. More shards need less memory for each job, and lose some accuracy.",
        minimum=1,
        maximum=10_000,
    )
    aggregate: bool = key(
        True, "Whether to fit on the examples of all iterations so far, and not only those of the latest."
    )
    keep: str = key(
        "best",
        "The iteration whose policy the model keeps: the `best` on dev, or the `last`.",
        choices=("best", "last"),
    )
