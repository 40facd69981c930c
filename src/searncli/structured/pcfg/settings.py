"""The config sections of `method: pcfg`."""

from dataclasses import dataclass

from searncli.config import key

LONGEST_LIST = 1000  # the most derivations that cube pruning keeps for an item


@dataclass(frozen=True)
class PcfgSettings:
    """The orders of Markovisation, as in Klein and Manning (2003)."""

    vertical: int = key(
        2,
        "The vertical Markov order: how many labels a symbol holds, counting its own and its ancestors'. "
        "2 is parent annotation.",
        minimum=1,
        maximum=4,
    )
    horizontal: int = key(
        1, "The horizontal Markov order: how many earlier siblings a binarised rule remembers.", minimum=0
    )


@dataclass(frozen=True)
class CubeSettings:
    """The keys of cube pruning, and of the training of its weights."""

    k: int = key(
        8,
        "The number of subtrees that cube pruning keeps for each symbol over each span.",
        minimum=1,
        maximum=LONGEST_LIST,
    )
    threshold: float = key(
        10.0,
        "Cube pruning tries a rule over a span only if some tree that uses it there is within this "
        "log-probability of the best tree. A larger value searches more trees.",
        minimum=0,
        maximum=30,
    )
    epochs: int = key(
        5, "The number of the perceptron's passes over the data. With 0, no weights are learned.", minimum=0
    )
    folds: int = key(
        10,
        "The number of folds of the training data. Each is parsed with a grammar from the others.",
        minimum=2,
    )
