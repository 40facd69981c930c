"""The config sections of `method: pcfg`."""

from dataclasses import dataclass

from searncli.config import key

LONGEST_LIST = 1000


@dataclass(frozen=True)
class PcfgSettings:
    vertical: int = key(
        2,
        "The labels in a symbol: its own, then its ancestors'. 2 is parent annotation.",
        minimum=1,
        maximum=4,
    )
    horizontal: int = key(1, "The siblings that a binarised rule remembers.", minimum=0)


@dataclass(frozen=True)
class CubeSettings:
    k: int = key(8, "The derivations kept for each item of the chart.", minimum=1, maximum=LONGEST_LIST)
    threshold: float = key(
        10.0,
        "An edge is searched if its best tree is within this log-probability of the best of all.",
        minimum=0,
        maximum=30,
    )
    epochs: int = key(5, "The perceptron's passes. With 0, no weights are learned.", minimum=0)
    folds: int = key(10, "Each fold of the training data is parsed by the others' grammar.", minimum=2)
