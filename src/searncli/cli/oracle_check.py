"""`searn oracle-check`: check a task's oracle against exhaustive search."""

from typing import Any

import click

import searncli
from searncli.api.oracle_check import POLICIES
from searncli.cli import options

_MAX_LISTED = 10  # the unreachable sentences that are listed; --json lists them all


@click.command("oracle-check")
@click.argument("data", type=options.FILE, required=False)
@options.task
@options.config
@click.option(
    "--policy",
    type=click.Choice(POLICIES),
    default="exact",
    help="Choose the oracle to check. `exact`, the default, is the task's own. `report` follows the "
    "equations as printed in the paper SEARN in Practice.",
)
@click.option(
    "--max-length",
    type=int,
    metavar="N",
    help="Generate inputs of up to N words. The default depends on the task.",
)
@options.as_json
@options.common
def oracle_check(data: str | None, as_json: bool, jobs: int | None, **arguments: Any) -> int:
    """Check a task's oracle against exhaustive search.

    The oracle tells training which move is best in any state, and what each other move costs. This tries all
    sequences of moves on short generated inputs, and exits with status 1 if the oracle is ever wrong.

    Given the labelled file DATA, it also lists the sentences whose labels the oracle cannot reproduce.

    \b
    searn oracle-check --task chunk --set space=chunk
    searn oracle-check --task ner train.txt
    """
    report = searncli.check_oracle(data=data or (), **arguments)
    if as_json:
        options.print_json(report.as_json())
    else:
        for name, value in report.as_json().items():
            if isinstance(value, int | float):
                click.echo(f"{name:<12} {round(value, 2)}")
        for place in report.unreachable[:_MAX_LISTED]:
            click.echo(f"{place}: the policy cannot reproduce this sentence")
        for fault in report.faults:
            click.echo(f"Fault: {fault}.")
        if report.counterexample is not None:
            click.echo(f"\nThe smallest counterexample:\n{report.counterexample}")
    return 0 if report.passed else options.CHECK_FAILED
