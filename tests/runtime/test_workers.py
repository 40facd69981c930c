"""Workers give results in order, and no fault leaves one behind or makes the parent wait.

A job that must be cut short sleeps for an hour, so these tests hang or time out where they would fail.
"""

import io
import logging
import multiprocessing
import os
import resource
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from searncli.runtime.errors import SearnError
from searncli.runtime.workers import available_cores, run_all, workers

HOUR = 3600
PATIENCE = 60

# Each worker says when it is about to enter a C call that keeps the GIL.
BUSY_PARENT = f"""
import ctypes, os, signal, sys
from searncli.runtime.workers import run_all, workers

def fit():
    os.write(1, b"fitting\\n")
    ctypes.PyDLL(None).sleep({HOUR})

signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with workers(2) as executor:
        run_all(executor, fit, [(), (), ()], "fitting")
except KeyboardInterrupt:
    sys.exit(130)
"""


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_results_are_in_the_order_of_their_arguments():
    with workers(2) as executor:
        assert run_all(executor, pow, [(2, n) for n in range(6)], "powers") == [1, 2, 4, 8, 16, 32]
        assert run_all(executor, pow, [], "nothing") == []
    assert not multiprocessing.active_children()


def test_even_one_job_runs_in_another_process():
    with workers(1) as executor:
        assert executor.submit(os.getpid).result() != os.getpid()


def test_the_end_of_the_block_waits_for_submitted_work():
    with workers(1) as executor:
        futures = [executor.submit(abs, -n) for n in range(3)]
    assert [future.result(timeout=0) for future in futures] == [0, 1, 2]


def test_any_executor_can_stand_in():
    with ThreadPoolExecutor() as executor:
        assert run_all(executor, divmod, [(7, 2)], "dividing") == [(3, 1)]


def test_a_failure_does_not_wait_for_an_earlier_job():
    with pytest.raises(ValueError, match="non-negative"), workers(2) as executor:
        run_all(executor, time.sleep, [(HOUR,), (-1,), (HOUR,)], "sleeping")
    assert not multiprocessing.active_children()


def test_a_result_that_cannot_be_pickled_fails_its_own_job_alone():
    with workers(1) as executor:
        assert isinstance(executor.submit(threading.Lock).exception(PATIENCE), TypeError)
        assert executor.submit(abs, -1).result(PATIENCE) == 1


def test_a_dead_worker_fails_its_job_and_the_next():
    with workers(1) as executor:
        futures = [executor.submit(signal.raise_signal, signal.SIGKILL), executor.submit(len, bytes(10**6))]
        for future in futures:
            with pytest.raises(SearnError, match="worker process died"):
                future.result(PATIENCE)


def test_a_worker_ignores_ctrl_c():
    with workers(1) as executor:
        assert executor.submit(signal.raise_signal, signal.SIGINT).result(PATIENCE) is None


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ends a worker that holds the GIL")
@pytest.mark.parametrize(
    ("send", "number", "status"), [(os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGKILL, -9)]
)
def test_no_worker_outlives_an_interrupted_or_killed_parent(send, number, status):
    command = [sys.executable, "-c", BUSY_PARENT]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, process_group=0) as parent:
        try:
            assert [parent.stdout.readline() for _ in range(2)] == [b"fitting\n"] * 2
            send(parent.pid, number)
            # The workers hold these pipes too, so the pipes end only when every process has.
            assert parent.communicate(timeout=PATIENCE) == (b"", b"")
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(parent.pid, signal.SIGKILL)
            raise
    assert parent.returncode == status


@pytest.mark.parametrize(
    ("stream", "level", "shown"),
    [(Terminal, logging.INFO, True), (Terminal, logging.WARNING, False), (io.StringIO, logging.INFO, False)],
)
def test_the_bar_needs_a_terminal_and_a_log_that_is_not_quiet(monkeypatch, caplog, stream, level, shown):
    caplog.set_level(level, "searncli")
    monkeypatch.setattr(sys, "stderr", stream())
    with ThreadPoolExecutor() as executor:
        run_all(executor, abs, [(1,)], "counting")
    assert ("counting" in sys.stderr.getvalue()) == shown


def test_the_bar_is_redrawn_while_a_job_runs(monkeypatch, caplog):
    redrawn = threading.Event()

    class Watched(Terminal):
        def flush(self):
            if self.getvalue().count("0/1") > 1:
                redrawn.set()

    caplog.set_level(logging.INFO, "searncli")
    monkeypatch.setattr(sys, "stderr", Watched())
    with ThreadPoolExecutor() as executor:
        assert run_all(executor, redrawn.wait, [(PATIENCE,)], "waiting") == [True]


@pytest.mark.parametrize(("quota", "cores"), [("max 100000", 4), ("150000 100000", 2), ("800000 100000", 4)])
def test_cores_are_limited_by_affinity_and_by_quota(monkeypatch, tmp_path, quota, cores):
    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr("searncli.runtime.workers._CPU_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2, 3}, raising=False)
    assert available_cores() == cores


def cap_memory():
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + (8 << 20),) * 2)


def test_a_worker_with_no_memory_for_its_job_fails_it():
    with workers(1) as executor:
        run_all(executor, cap_memory, [()], "capping")
        with pytest.raises(SearnError, match="lack of memory"):
            run_all(executor, len, [(bytes(200 << 20),)], "measuring")
