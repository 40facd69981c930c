"""How the stages that split prose are trained. A user's config has no say in it."""

from dataclasses import dataclass

from searncli.search.task import TaskInfo


@dataclass(frozen=True)
class SplittingSettings:
    """These stages have no config keys of their own."""


INFO = TaskInfo(SplittingSettings, output_formats=())
# Their decisions hardly depend on one another, so a second iteration would find no new states.
DEFAULTS = {"searn.iterations": 1, "searn.folds": 2, "features.min_count": 2, "liblinear.c": 0.1}
