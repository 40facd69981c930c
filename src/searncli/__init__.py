"""Train and decode structured predictors. The names in `__all__` are the whole public interface."""

from importlib import import_module
from typing import TYPE_CHECKING

from searncli.runtime.errors import SearnError
from searncli.version import __version__

if TYPE_CHECKING:
    from searncli.api.auditing import Audit, audit
    from searncli.api.conversion import Conversion, convert
    from searncli.api.cross_validation import CrossValidation, cross_validate
    from searncli.api.documents import Document, Sentence, Span, Token
    from searncli.api.evaluation import evaluate
    from searncli.api.model import Model, load
    from searncli.api.oracle_check import OracleReport, check_oracle
    from searncli.api.selection import Selected, Selection, select
    from searncli.api.training import train
    from searncli.api.tuning import Trial, Tuning, tune
    from searncli.api.viewing import Viewing, view
    from searncli.metrics.folds import CurvePoint
    from searncli.metrics.report import Comparison, Confusion, Report
    from searncli.pipeline.audit.repeats import Inconsistency
    from searncli.pipeline.audit.suspects import Suspect
    from searncli.pipeline.decoding.explanation import Explanation, Move, Step
    from searncli.pipeline.decoding.inspection import Inspection, Weight
    from searncli.pipeline.model import Iteration

__all__ = [
    "Audit",
    "Comparison",
    "Confusion",
    "Conversion",
    "CrossValidation",
    "CurvePoint",
    "Document",
    "Explanation",
    "Inconsistency",
    "Inspection",
    "Iteration",
    "Model",
    "Move",
    "OracleReport",
    "Report",
    "SearnError",
    "Selected",
    "Selection",
    "Sentence",
    "Span",
    "Step",
    "Suspect",
    "Token",
    "Trial",
    "Tuning",
    "Viewing",
    "Weight",
    "__version__",
    "audit",
    "check_oracle",
    "convert",
    "cross_validate",
    "evaluate",
    "load",
    "select",
    "train",
    "tune",
    "view",
]

# Each is imported when it is first used, so that a command waits for no other's modules.
_MODULES = {
    "Audit": "api.auditing",
    "Comparison": "metrics.report",
    "Confusion": "metrics.report",
    "Conversion": "api.conversion",
    "CrossValidation": "api.cross_validation",
    "CurvePoint": "metrics.folds",
    "Document": "api.documents",
    "Explanation": "pipeline.decoding.explanation",
    "Inconsistency": "pipeline.audit.repeats",
    "Inspection": "pipeline.decoding.inspection",
    "Iteration": "pipeline.model",
    "Model": "api.model",
    "Move": "pipeline.decoding.explanation",
    "OracleReport": "api.oracle_check",
    "Report": "metrics.report",
    "Selected": "api.selection",
    "Selection": "api.selection",
    "Sentence": "api.documents",
    "Span": "api.documents",
    "Step": "pipeline.decoding.explanation",
    "Suspect": "pipeline.audit.suspects",
    "Token": "api.documents",
    "Trial": "api.tuning",
    "Tuning": "api.tuning",
    "Viewing": "api.viewing",
    "Weight": "pipeline.decoding.inspection",
    "audit": "api.auditing",
    "check_oracle": "api.oracle_check",
    "convert": "api.conversion",
    "cross_validate": "api.cross_validation",
    "evaluate": "api.evaluation",
    "load": "api.model",
    "select": "api.selection",
    "train": "api.training",
    "tune": "api.tuning",
    "view": "api.viewing",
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
