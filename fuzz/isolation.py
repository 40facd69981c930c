"""Play a case in a forked process, so that a crash or a hang costs only that case."""

import faulthandler
import logging
import multiprocessing
import os
import resource
import signal
import traceback
import warnings
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Literal, NoReturn

from fuzz.cases import play
from searncli.storage import archive

Outcome = Literal["result", "refusal", "traceback", "crash", "hang"]
FAULTS = ("traceback", "crash", "hang")
LOG = "log.txt"

_STATUSES: dict[int, Outcome] = {0: "result", 10: "refusal", 11: "traceback", -signal.SIGALRM: "hang"}
_MOST_BYTES = 4 * 2**30


def outcome_of(folder: Path, seconds: float, action: Callable[[], bool] = play) -> Outcome:
    """Whatever the case prints goes to the folder's log."""
    import_module("liblinear.liblinear")  # once for every forked case
    if not (child := os.fork()):
        _live(folder, seconds, action)
    return _STATUSES.get(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), "crash")


def _live(folder: Path, seconds: float, action: Callable[[], bool]) -> NoReturn:
    status = 11
    try:
        os.chdir(folder)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(os.open(LOG, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644), 2)
        os.dup2(2, 1)
        _arm(seconds)
        status = 0 if action() else 10
    except BaseException:
        os.write(2, traceback.format_exc().encode(errors="backslashreplace"))
    finally:
        os._exit(status)


def _arm(seconds: float) -> None:
    logging.disable()
    os.environ["SEARN_CACHE"] = "cache"  # the vectors of damaged encoders stay out of the user's cache
    # A daemon starts no workers. That saves most of a case's time, and puts the fits under these checks.
    multiprocessing.current_process().daemon = True
    warnings.simplefilter("error", RuntimeWarning)  # NumPy's word for an overflow or a NaN
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # The alarm kills, since a handler in Python would never get to run inside a kernel.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    faulthandler.register(signal.SIGALRM, 2, chain=True)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    if os.environ.get("SEARN_SANITIZE"):
        # The sanitizer guards the ends of allocations, and not those of arrays within the model's one buffer.
        view = archive._view_array
        archive._view_array = lambda data, member: view(data, member).copy()
    else:
        faulthandler.enable(2)
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
