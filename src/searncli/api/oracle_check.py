"""Check a task's optimal policy and costs."""

from collections.abc import Sequence

from searncli.api.arguments import File, Sentences, Settings, TaskName, combine, resolve_config, source_of
from searncli.runtime.errors import SearnError
from searncli.workflows.oracle_check import OracleReport, compare_with_enumeration

POLICIES = ("exact", "report")


def check_oracle(
    task: TaskName | None = None,
    data: File | Sequence[File] | Sentences = (),
    *,
    policy: str = "exact",
    max_length: int | None = None,
    config: File | None = None,
    settings: Settings | None = None,
) -> OracleReport:
    """Compare the oracle with enumeration on generated inputs, and run its policy over `data`."""
    # The report's equations are about the report's search spaces and losses.
    resolved = resolve_config(task, combine(config, settings), "classic" if policy == "report" else "default")
    if policy not in POLICIES:
        raise SearnError(f"unknown policy {policy!r}; choose from {', '.join(POLICIES)}")
    return compare_with_enumeration(resolved, source_of("data", data, several=True), policy, max_length)
