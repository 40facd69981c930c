"""Run a command and measure all of it: start-up, reading, writing and child processes."""

import os
import shlex
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, wraps
from pathlib import Path

import psutil

SAMPLE_SECONDS = 0.02


@dataclass(frozen=True)
class Run:
    seconds: float  # by the wall clock, unless this is a training
    processor_seconds: float
    megabytes: float  # the peak, over samples, of the resident memory of all its processes
    output: str


def run(command: Sequence[str | Path], jobs: int = 1) -> Run:
    """Pinned to `jobs` of the cores that this thread may use."""
    arguments = [str(argument) for argument in command]
    print(time.strftime("%H:%M:%S"), shlex.join(arguments), file=sys.stderr, flush=True)
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[-jobs:])  # for the child to inherit
    try:
        start = time.perf_counter()
        process = subprocess.Popen(arguments, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    finally:
        os.sched_setaffinity(0, cores)

    def finish() -> tuple[str, float, float]:
        with process.stdout as stream:
            output = stream.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        return output, time.perf_counter(), usage.ru_utime + usage.ru_stime

    # A thread notes the end, so that the time is not rounded to a sample.
    with ThreadPoolExecutor(1) as waiter:
        finished, peak = waiter.submit(finish), 0
        while wait([finished], SAMPLE_SECONDS).not_done:
            peak = max(peak, _resident_bytes(process.pid))
    output, end, processor_seconds = finished.result()
    if process.returncode:
        raise SystemExit(f"{shlex.join(arguments)}: exit status {process.returncode}")
    return Run(end - start, processor_seconds, peak / 1e6, output)


def run_training(command: Sequence[str | Path]) -> Run:
    """Train on one core. The seconds are the processor's, since another training runs at the same time."""
    done = run(command)
    return replace(done, seconds=done.processor_seconds)


def once(function: Callable) -> Callable:
    """Cache a function, so that sections share what it makes. A thread waits for one that is making it."""
    cached, locks = cache(function), defaultdict(threading.Lock)

    @wraps(function)
    def call(*arguments):
        with locks[arguments]:
            return cached(*arguments)

    return call


def _resident_bytes(pid: int) -> int:
    """Return the memory of a running process and its descendants. Training has a worker even for one job."""
    total = 0
    with suppress(psutil.Error):  # A process may end while it is being measured.
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            total += process.memory_info().rss
    return total
