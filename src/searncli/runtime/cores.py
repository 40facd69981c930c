"""Count the cores that this process may use."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS_ROOT = Path("/sys/fs/cgroup")


def available_cores() -> int:
    """Return the number of cores that the process's affinity and its control groups' CPU quotas allow."""
    from loky import cpu_count

    # loky reads the affinity and the quota of the root group, which in a container is the container's own.
    # It misses a quota on a nested group, such as a systemd slice or a batch job.
    return min([int(cpu_count()), *_quotas()])


def _quotas() -> Iterator[int]:
    """Yield the quota, in whole cores, of each control group that holds this process, at any depth.

    A line of /proc/self/cgroup reads `0::/a/b` in version 2, and `4:cpu,cpuacct:/a/b` in version 1.
    """
    try:
        lines = _OWN_GROUPS.read_text(errors="surrogateescape").splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, path = line.split(":", 2)
        if not controllers:
            root, files = _GROUPS_ROOT, ["cpu.max"]
        elif "cpu" in controllers.split(","):
            root, files = _GROUPS_ROOT / controllers, ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        innermost = PurePosixPath(path.lstrip("/"))
        for group in innermost, *innermost.parents:
            # A group with no limit has no such files, or a quota of "max" (version 2) or -1 (version 1).
            with suppress(OSError, ValueError):
                text = " ".join((root / group / file).read_text() for file in files)
                quota, period = map(int, text.split())
                if quota > 0:
                    yield math.ceil(quota / period)
