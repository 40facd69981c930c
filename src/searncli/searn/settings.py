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
        raise ValueError("one candidate has no rival to be compared with; give 0 or at least 2")
    return candidates


@dataclass(frozen=True)
class SearnSettings:
    preset: str = key("default", "`classic` is the report's algorithm to the letter.", choices=tuple(PRESETS))
    iterations: int = key(2, "Rounds of rolling in and fitting.", minimum=1)
    start: str = key(
        "task",
        "The first policy: the task's own where it has one, the optimal one, or the report's as printed.",
        choices=("task", "optimal", "report"),
    )
    beta: float | str = key(
        1.0,
        "The new classifier's share of the policy. T is the longest trajectory; `search` starts with 1/T.",
        choices=("1/T", "1/T^3", "search"),
        above=0,
        maximum=1,
    )
    rollout: str = key(
        "optimal",
        "Whose completions give the regrets; `mixture` tosses a coin at each state.",
        choices=("optimal", "policy", "mixture"),
    )
    samples: int = key(1, "Roll-outs of the policy for each move.", minimum=1, maximum=1000)
    candidates: int = key(
        0,
        "Cost only this many candidates of a state, the policy's best; 0 is all.",
        minimum=0,
        parse=_rivalled,
    )
    ties: str = key(
        "policy",
        "Which of several equally good moves is taught: the policy's favourite, the first, or any.",
        choices=("policy", "first", "random"),
    )
    reduction: str = key(
        "cheapest",
        "How costs over classes reach LIBLINEAR. Candidates always use `pairs`.",
        choices=("cheapest", "pairs"),
    )
    folds: int = key(
        3,
        "Roll each fold in with classifiers fitted on the others; 1 holds nothing out.",
        minimum=1,
        maximum=100,
    )
    shards: int = key(
        1,
        "Fit this many parts of the data apart and average their weights, so that no job holds all examples.",
        minimum=1,
        maximum=10_000,
    )
    aggregate: bool = key(True, "Fit on the examples of all iterations so far, not only the latest.")
    keep: str = key("best", "Return the policy that is best on dev, or the last.", choices=("best", "last"))
