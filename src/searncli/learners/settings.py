"""The key `learner`, and the section `network`."""

from dataclasses import dataclass

from searncli.config import key

NETWORK = "network"


@dataclass(frozen=True)
class LearnerSettings:
    learner: str = key(
        "liblinear",
        "What SEARN fits to its examples: a linear classifier by `liblinear`, or a `network` with one hidden "
        "layer. Training a network needs the extra `searncli[network]` or `searncli[encoder]`.",
        choices=("liblinear", NETWORK),
        name="learner",
    )


@dataclass(frozen=True)
class NetworkSettings:
    """The config keys under `network`."""

    hidden: int = key(256, "The number of units in the hidden layer.", minimum=1, maximum=4096)
    epochs: int | None = key(
        None,
        "The most passes over the examples. If it is unset, there are from 5 for a large corpus to 30 for a "
        "small one. The pass that is best on dev is kept.",
        minimum=1,
        maximum=1000,
    )
    rate: float = key(0.002, "The highest learning rate of AdamW.", above=0, maximum=1)
    dropout: float | None = key(
        None,
        "The share of the inputs and hidden units that each step leaves out. If it is unset, it is 0.25, "
        "or 0.4 for a decision with few examples.",
        minimum=0,
        maximum=0.9,
    )
    features: int = key(
        100_000,
        "The most template features that each network has an embedding for. It keeps those that occur in the "
        "most sentences.",
        minimum=1,
    )
