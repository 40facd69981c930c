"""The one place that calls LIBLINEAR. Call it in a worker process: it reseeds libc's global generator."""

import ctypes
import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from searncli.config import key
from searncli.runtime.allocator import release_freed_memory
from searncli.runtime.arrays import Floats, Ints, Reals
from searncli.runtime.errors import SearnError

_HINGE_DUAL, CRAMMER_SINGER = 3, 4
REGRESSION_SOLVERS = (11, 12, 13)
_LARGEST_INT = 2**31 - 1
_GENERATOR = threading.Lock()  # a cluster's worker may run several jobs as threads


@dataclass(frozen=True)
class LiblinearSettings:
    """The config keys under `liblinear`."""

    solver: int = key(
        CRAMMER_SINGER,
        "The solver, as LIBLINEAR's `-s` numbers them. 0 to 7 are classifiers, such as logistic regression "
        "(0) and Crammer and Singer's multiclass SVM (4). 11 to 13 are regressions that predict each move's "
        "regret.",
        choices=(*range(8), *REGRESSION_SOLVERS),
    )
    c: float = key(
        0.1,
        "The cost of a training error, LIBLINEAR's `-c`. A smaller value regularises more.",
        above=0,
        maximum=1e6,
    )
    epsilon: float | None = key(
        None,
        "The tolerance at which fitting stops, LIBLINEAR's `-e`. If it is unset, solver 4 uses 1, and the "
        "others use their own defaults.",
        minimum=1e-9,
    )


@dataclass(frozen=True)
class Instances:
    """Training data in LIBLINEAR's layout. An instance is a pointer, so a repeated vector is stored once."""

    nodes: Sequence[NDArray[np.void]]  # the blocks of memory that `pointers` point into
    pointers: Ints  # [instance]; the address of its first node
    targets: Floats  # [instance]; a class, or a value to regress
    dimensions: int


def train(instances: Instances, settings: LiblinearSettings, seed: int) -> tuple[Ints, Reals]:
    """Return the classes in the data, and weights as [dimension, class]. A regression has only class 0."""
    from liblinear import liblinear as api

    regression = settings.solver in REGRESSION_SOLVERS
    classes = np.zeros(1, np.int64) if regression else np.unique(instances.targets).astype(np.int64)
    if not len(instances.pointers) or not instances.dimensions or (len(classes) < 2 and not regression):
        return classes, np.zeros((instances.dimensions, len(classes)), np.float32)
    _check_size(instances, len(classes))
    if settings.solver == CRAMMER_SINGER and settings.epsilon is None:
        settings = replace(settings, epsilon=1.0)  # as accurate on dev as its own 0.1, and much faster
    if settings.solver == CRAMMER_SINGER and len(classes) == 2:
        # The same problem, in the difference of the two weight vectors, with half the memory and time.
        settings = replace(settings, solver=_HINGE_DUAL, c=2 * settings.c)

    problem = api.problem.__new__(api.problem)  # its constructor would copy the rows one by one in Python
    problem.l, problem.n, problem.bias = len(instances.pointers), instances.dimensions, -1
    problem.y = instances.targets.ctypes.data_as(ctypes.POINTER(ctypes.c_double))
    problem.x = instances.pointers.ctypes.data_as(ctypes.POINTER(ctypes.POINTER(api.feature_node)))
    tolerance = "" if settings.epsilon is None else f" -e {settings.epsilon}"
    parameter = api.parameter(f"-q -p 0 -s {settings.solver} -c {settings.c}{tolerance}")

    api.liblinear.set_print_string_function(parameter.print_func)
    release_freed_memory()
    with _GENERATOR:
        ctypes.CDLL("ucrtbase" if os.name == "nt" else None).srand(seed % _LARGEST_INT + 1)
        model = api.toPyModel(api.liblinear.train(problem, parameter))
    single = regression or len(classes) == 2
    # The model frees its weights when it is collected, so they are copied out.
    weights = np.ctypeslib.as_array(model.w, (instances.dimensions, 1 if single else len(classes)))
    if regression:
        return classes, weights.astype(np.float32)
    return np.array(model.get_labels()), (weights * [0.5, -0.5] if single else weights).astype(np.float32)


def _check_size(instances: Instances, classes: int) -> None:
    sizes = {"features": instances.dimensions, "examples": len(instances.pointers)}
    for name, size in sizes.items():
        if size * classes > _LARGEST_INT:
            raise SearnError(
                f"{size:,} {name} times {classes:,} classes is past LIBLINEAR's 32-bit limit; "
                "raise features.min_count, or use fewer templates, labels or sentences"
            )
