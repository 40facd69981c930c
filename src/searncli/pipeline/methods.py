"""The table of methods: each value of the config's `method`, with its keys and its class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from searncli.search.method import Method

DEFAULT_INFERENCE = "dp"


@dataclass(frozen=True)
class MethodEntry:
    """What is known of a method before its code is imported."""

    implementation: str  # `module:Class`
    sections: Sequence[str]  # the sections of a config that it uses, besides `data` and the task's own
    inferences: Sequence[str] = ()  # the values of `inference` that it offers, besides the default
    defaults: Mapping[str, Any] = field(default_factory=dict)  # they override the task's, made for SEARN
    # Whether it learns any task from its oracle, even with partial labels or a `Target.kind`.
    scores_moves: bool = False
    serial: bool = False  # it trains in one process, however many workers there are
    reads_encoder: bool = False

    def load(self) -> Method[Any, Any]:
        module, _, name = self.implementation.partition(":")
        method: Method[Any, Any] = getattr(import_module(f"searncli.{module}"), name)()
        return method


METHODS = {
    "searn": MethodEntry(
        "searn.method:SearnMethod",
        ("features", "searn", "learner", "liblinear", "network"),
        scores_moves=True,
        reads_encoder=True,
    ),
    "log-linear": MethodEntry("structured.methods.log_linear:LogLinearMethod", ("mert",)),
    "hmm": MethodEntry(
        "structured.methods.hmm:HmmMethod",
        ("inference", "ilp", "constraints"),
        ("ilp",),
        {"bias": 0},
        serial=True,
    ),
    "crf": MethodEntry(
        "structured.methods.crf:CrfMethod",
        ("features", "objective", "inference", "ilp", "constraints"),
        ("ilp",),
        {"features.min_count": 1},
        serial=True,
        reads_encoder=True,
    ),
    "arc-factored": MethodEntry(
        "structured.methods.arc_factored:ArcFactoredMethod",
        ("features", "objective", "inference", "ilp", "constraints"),
        ("ilp",),
        {"features.min_count": 1, "data.max_length": 2000, "sgd.epochs": 5},
        serial=True,
    ),
    "pcfg": MethodEntry(
        "structured.methods.pcfg:PcfgMethod",
        ("pcfg", "inference", "cube"),
        ("cube",),
        {"data.max_length": 250},
    ),
}
