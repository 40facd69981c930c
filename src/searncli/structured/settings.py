"""The config sections of the score-based methods."""

from dataclasses import dataclass

from searncli.config import key


@dataclass(frozen=True)
class ObjectiveSettings:
    objective: str = key(
        "log",
        "What training minimises.",
        choices=("log", "perceptron", "hinge", "softmax-margin", "mert"),
        name="objective",
    )
    cost: str = key(
        "hamming", "The cost in `hinge` and `softmax-margin`.", choices=("hamming", "zero-one"), name="cost"
    )
    l1: float = key(
        0.0, "The weight of the L1 penalty, against the summed loss.", minimum=0, maximum=1e6, name="l1"
    )
    l2: float = key(
        0.1,
        "The weight of the L2 penalty, against the summed loss; for `perceptron`, 2.",
        minimum=0,
        maximum=1e6,
        name="l2",
    )
    epochs: int = key(8, "Passes over the training data.", minimum=1, name="sgd.epochs")
    rate: float = key(0.2, "AdaGrad's learning rate.", above=0, maximum=100, name="sgd.rate")


@dataclass(frozen=True)
class MertSettings:
    iterations: int = key(6, "Rounds of decoding and line search.", minimum=1)
    beam: int = key(
        16, "The beam that makes the n-best lists, and that is scored on dev.", minimum=2, maximum=1000
    )
    nbest: int = key(60, "The length of each list.", minimum=2, maximum=10_000)


@dataclass(frozen=True)
class InferenceSettings:
    inference: str = key(
        "dp",
        "How to decode: by dynamic programming, as an integer linear program, or with cube pruning.",
        choices=("dp", "ilp", "cube"),
        name="inference",
    )
