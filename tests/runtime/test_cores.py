"""The count of cores, on made-up trees of control groups."""

import os

import pytest

from searncli.runtime.cores import available_cores


def version_1(group, quota):
    folder = f"cpu,cpuacct/{group}"
    return {f"{folder}/cpu.cfs_quota_us": f"{quota}\n", f"{folder}/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "max 100000"}, 8),
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "1600000 100000"}, 8),
        ("0::/a/b", {"a/b/cpu.max": "300000 100000", "a/cpu.max": "500000 100000"}, 3),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "500000 100000"}, 5),
        ("0::/a/b", {"a/c/cpu.max": "100000 100000"}, 8),
        ("5:cpuset:/c\n4:cpu,cpuacct:/a/b\n0::/", version_1("a/b", -1) | version_1("a", 250000), 3),
        ("4:cpu,cpuacct:/docker/unmounted", version_1("", 50000), 1),
        (None, {}, 8),
    ],
)
def test_the_tightest_quota_above_the_process_limits_its_cores(monkeypatch, tmp_path, groups, files, cores):
    for name, text in (files | ({"own": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr("searncli.runtime.cores._OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr("searncli.runtime.cores._GROUPS_ROOT", tmp_path)
    monkeypatch.setattr("loky.cpu_count", lambda: 8)
    assert available_cores() == cores


def test_affinity_limits_the_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0}, raising=False)
    assert available_cores() == 1
