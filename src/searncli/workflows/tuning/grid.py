"""A grid of config values, as the configs of runs whose dev scores can be compared."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from searncli.config import Config
from searncli.io.streams.files import STANDARD
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.runtime.errors import SearnError

_MOST_RUNS = 10_000
# These decide which sentences are scored, or how.
_FIXED = (
    "task",
    "eval",
    "data.dev",
    "data.split_seed",
    "data.format",
    "data.encoding",
    "data.columns",
    "data.target",
    "data.scheme",
    "data.partial",
)


def configs_of(
    grid: Mapping[str, Sequence[Any]], config: Config, resolve: Callable[[Config], ResolvedConfig]
) -> list[ResolvedConfig]:
    """Return a config for each combination, with the last key changing fastest.

    The grid overrides `config`.
    """
    if not grid:
        raise SearnError("there is nothing to tune; give, say, --grid liblinear.c=0.03,0.1,0.3")
    axes = [_axis(name, values) for name, values in grid.items()]
    if (runs := prod(map(len, axes))) > _MOST_RUNS:
        raise SearnError(
            f"--grid: this makes {runs:,} runs, and the limit is {_MOST_RUNS:,}; give fewer values"
        )
    configs = []
    for point in product(*axes):
        chosen = config
        for each in point:
            chosen |= each
        configs.append(resolved := resolve(chosen))
        _check_files(resolved, grid)
    return configs


def _axis(name: str, values: Sequence[Any]) -> list[Config]:
    """Check one key of the grid, and return a config of that key alone for each of its values."""
    if not isinstance(values, list | tuple | range) or not values:
        raise SearnError(f"--grid: {name} has no list of values; give at least one")
    if any(each is None or isinstance(each, Mapping) for each in values):
        raise SearnError(f"--grid: {name} has a value that no key can hold; give texts, numbers or lists")
    axis = [
        Config.overrides([f"{name}={each}"], "--grid")
        if isinstance(each, str)
        else Config.of({name: each}, "--grid")
        for each in values
    ]
    if name == "model":
        raise SearnError("--grid: tuning writes no model; remove model from the grid")
    if axis[0].only(*_FIXED).keys():
        raise SearnError(
            f"--grid: scores under several values of {name} cannot be compared; fix it with --set"
        )
    return axis


def _check_files(resolved: ResolvedConfig, grid: Mapping[str, object]) -> None:
    """Raise SearnError unless every run can read the same files, and is scored on the same sentences."""
    resolved.require_data()
    if "data.train" in grid and resolved.data.dev is None:
        raise SearnError("--grid: each data.train would hold out other sentences; give --dev")
    for name, paths in resolved.files.items():
        for path in paths:
            if path == STANDARD or not (Path(path).is_file() or Path(path).is_dir()):
                cause = (
                    "each run reads it anew" if path == STANDARD or Path(path).exists() else "it is not there"
                )
                raise SearnError(f"{path}: {cause}; give {name} a regular file")
