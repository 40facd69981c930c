"""The config sections of the score-based methods."""

from dataclasses import dataclass

from searncli.config import key


@dataclass(frozen=True)
class ObjectiveSettings:
    """The keys that choose a training objective and steer its optimiser."""

    objective: str = key(
        "log",
        "The objective that training minimises. `log` is the usual negative log-likelihood.",
        choices=("log", "perceptron", "hinge", "softmax-margin", "mert"),
        name="objective",
    )
    cost: str = key(
        "hamming",
        "The cost of a wrong output, under the objectives `hinge` and `softmax-margin`. `hamming` counts "
        "the wrong labels or heads, and `zero-one` is 1 if any is wrong.",
        choices=("hamming", "zero-one"),
        name="cost",
    )
    l1: float = key(
        0.0,
        "The weight of the L1 penalty, relative to the loss summed over all sentences.",
        minimum=0,
        maximum=1e6,
        name="l1",
    )
    l2: float = key(
        0.1,
        "The weight of the L2 penalty, relative to the summed loss. Under `perceptron` the default is 2.",
        minimum=0,
        maximum=1e6,
        name="l2",
    )
    epochs: int = key(8, "The number of passes over the training data.", minimum=1, name="sgd.epochs")
    rate: float = key(0.2, "AdaGrad's learning rate.", above=0, maximum=100, name="sgd.rate")


@dataclass(frozen=True)
class MertSettings:
    """The keys of minimum error rate training for `method: log-linear`."""

    iterations: int = key(6, "The number of rounds of decoding and line search.", minimum=1)
    beam: int = key(
        16,
        "The width of the beam that makes the n-best lists and decodes the dev data.",
        minimum=2,
        maximum=1000,
    )
    nbest: int = key(60, "The length of each n-best list.", minimum=2, maximum=10_000)


@dataclass(frozen=True)
class InferenceSettings:
    """The key that chooses a decoding algorithm. It can be changed after training."""

    inference: str = key(
        "dp",
        "How to decode. `dp` is dynamic programming. `ilp` solves an integer linear program, which can have "
        "constraints. `cube` is cube pruning, for `method: pcfg`.",
        choices=("dp", "ilp", "cube"),
        name="inference",
    )
