"""Train and decode structured predictors. The names in `__all__` are the whole public interface."""

from importlib import import_module
from typing import TYPE_CHECKING

from searncli.runtime.errors import SearnError
from searncli.version import __version__

if TYPE_CHECKING:
    from searncli.api.conversion import Conversion, convert
    from searncli.api.documents import Document, Sentence, Span, Token
    from searncli.api.evaluation import evaluate
    from searncli.api.model import Model, load
    from searncli.api.oracle_check import OracleReport, check_oracle
    from searncli.api.training import train
    from searncli.api.tuning import Trial, Tuning, tune
    from searncli.metrics.report import Comparison, Confusion, Report
    from searncli.pipeline.decoding.explanation import Explanation, Move, Step
    from searncli.pipeline.decoding.inspection import Inspection, Weight
    from searncli.pipeline.model import Iteration

__all__ = [
    "Comparison",
    "Confusion",
    "Conversion",
    "Document",
    "Explanation",
    "Inspection",
    "Iteration",
    "Model",
    "Move",
    "OracleReport",
    "Report",
    "SearnError",
    "Sentence",
    "Span",
    "Step",
    "Token",
    "Trial",
    "Tuning",
    "Weight",
    "__version__",
    "check_oracle",
    "convert",
    "evaluate",
    "load",
    "train",
    "tune",
]

# Each is imported when it is first used, so that a command waits for no other's modules.
_MODULES = {
    "Comparison": "metrics.report",
    "Confusion": "metrics.report",
    "Conversion": "api.conversion",
    "Document": "api.documents",
    "Explanation": "pipeline.decoding.explanation",
    "Inspection": "pipeline.decoding.inspection",
    "Iteration": "pipeline.model",
    "Model": "api.model",
    "Move": "pipeline.decoding.explanation",
    "OracleReport": "api.oracle_check",
    "Report": "metrics.report",
    "Sentence": "api.documents",
    "Span": "api.documents",
    "Step": "pipeline.decoding.explanation",
    "Token": "api.documents",
    "Trial": "api.tuning",
    "Tuning": "api.tuning",
    "Weight": "pipeline.decoding.inspection",
    "check_oracle": "api.oracle_check",
    "convert": "api.conversion",
    "evaluate": "api.evaluation",
    "load": "api.model",
    "train": "api.training",
    "tune": "api.tuning",
}

if not TYPE_CHECKING:  # or a misspelt name would pass a type checker

    def __getattr__(name: str) -> object:
        if name == "sklearn":
            return import_module(f"{__name__}.{name}")
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        found = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        if not isinstance(found, type):
            from searncli.api.type_checks import checked

            found = checked(found)
            found.__module__ = __name__  # where pickle will look for it
        return globals().setdefault(name, found)


def __dir__() -> list[str]:
    return __all__
