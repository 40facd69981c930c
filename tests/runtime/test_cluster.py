"""A real scheduler and two workers, on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from systems import labelled, plain_text, train_briefly

import searncli
from searncli import SearnError, __version__
from searncli.runtime.workers import run_all, serving, workers

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def running(folder, *arguments, path=None):
    environment = os.environ | ({"PYTHONPATH": str(path)} if path else {})
    command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def cluster(tmp_path):
    with started(tmp_path, 2) as cluster:
        yield cluster


@contextmanager
def started(tmp_path, size, scheduler=None, worker=None):
    """`scheduler` and `worker` are folders to put first on those processes' import paths."""
    from distributed import Client

    file = tmp_path / "scheduler.json"
    with ExitStack() as exits:
        exits.enter_context(
            running(tmp_path, "scheduler", "--port", "0", "--scheduler-file", file, path=scheduler)
        )
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        options = ["--no-nanny", "--nthreads", "2", "--local-directory", tmp_path]
        processes = [
            exits.enter_context(running(tmp_path, "worker", address, *options, path=worker))
            for _ in range(size)
        ]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(size, timeout=120)
            yield SimpleNamespace(address=address, workers=processes, client=client)


def test_a_cluster_gives_the_local_bytes_though_a_worker_dies_midway(cluster, tmp_path):
    settings, data = {"searn.shards": 4, "searn.iterations": 3}, labelled("pos", "train")
    systems = {"parser": ("dep", "searn", {}, {}), "sharded": ("pos", "searn", settings, {"data": data})}

    def kill(row):
        if row.stage == "upos" and len(cluster.workers) == 2:
            # It stays in the scheduler's books, and takes jobs that it will never finish.
            cluster.workers[0].send_signal(signal.SIGSTOP)
            cluster.client.loop.add_callback(cluster.client.loop.call_later, 0.5, cluster.workers.pop(0).kill)

    for name, (task, method, own, options) in systems.items():
        local = train_briefly(task, method, tmp_path / name, own, **options)
        options |= {"cluster": cluster.address, "on_iteration": kill if name == "sharded" else None}
        remote = train_briefly(task, method, tmp_path / "remote", own, **options)
        assert Path(remote.path).read_bytes() == Path(local.path).read_bytes()
        (tmp_path / "input").write_bytes(plain_text(task).read_bytes() * 20)
        local.decode(tmp_path / "input", tmp_path / "here", jobs=1)
        local.decode(tmp_path / "input", tmp_path / "there", cluster=cluster.address)
        assert (tmp_path / "there").read_bytes() == (tmp_path / "here").read_bytes()
    assert len(cluster.client.nthreads()) == 1


def test_a_job_keeps_its_own_error_and_a_deserted_cluster_is_one(cluster, monkeypatch):
    monkeypatch.setattr("searncli.runtime.cluster.DESERTED_SECONDS", 1)
    with workers(1, cluster.address) as executor:
        with pytest.raises(ZeroDivisionError):
            run_all(executor, divmod, [(1, 0)], "dividing")
        for worker in cluster.workers:
            worker.kill()
        with pytest.raises(SearnError, match="no worker for 1 seconds"):
            run_all(executor, divmod, [(1, 1)], "dividing")


ABSENT = "raise ModuleNotFoundError(\"No module named 'searncli'\", name='searncli')"
RENUMBERED = f"""
__path__ = {searncli.__path__}
from searncli import version
__version__ = version.__version__ = "0.0.1"
"""


def stand_in(folder, source):
    """Return a folder with a package `searncli` of this source, to hide the real one."""
    (folder / "searncli").mkdir(parents=True)
    (folder / "searncli/__init__.py").write_text(source)
    return folder


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        (ABSENT, r"cannot import searncli \(No module named 'searncli'\)"),
        ("__version__ = '0.0.1'", "has searncli 0.0.1"),
        (RENUMBERED, "has searncli 0.0.1"),
    ],
    ids=["absent", "other modules", "same modules"],
)
def test_a_worker_without_this_release_is_named_and_lives_on(tmp_path, monkeypatch, source, fault):
    monkeypatch.setattr("searncli.runtime.cluster.DESERTED_SECONDS", 5)
    with started(tmp_path, 1, worker=stand_in(tmp_path / "packages", source)) as cluster:
        (worker,) = cluster.client.nthreads()
        message = f"the worker {worker} {fault}; install searncli {__version__} "
        with pytest.raises(SearnError, match=message), workers(1, cluster.address) as executor:
            run_all(executor, divmod, [(1, 1)], "dividing")
        with pytest.raises(SearnError, match=message), serving(SearnError, 1, cluster.address) as (submit, _):
            submit("a").result()
        assert list(cluster.client.nthreads()) == [worker]


def test_the_scheduler_needs_only_dask(tmp_path):
    with (
        started(tmp_path, 1, scheduler=stand_in(tmp_path / "packages", ABSENT)) as cluster,
        serving(SearnError, 1, cluster.address) as (submit, _),
    ):
        assert repr(submit("a").result()) == "SearnError('a')"


def test_an_address_with_no_scheduler_is_an_error(monkeypatch, tmp_path):
    monkeypatch.setattr("searncli.runtime.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(SearnError, match="no Dask scheduler"):
            train_briefly("pos", "searn", tmp_path / "model", cluster="{}:{}".format(*reserved.getsockname()))
