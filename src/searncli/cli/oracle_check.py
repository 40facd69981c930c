"""`searn oracle-check`: check a task's oracle against exhaustive search."""

import click

import searncli
from searncli.api.oracle_check import POLICIES
from searncli.cli.options import (
    CHECK_FAILED,
    FILE,
    CommonOptions,
    common_options,
    config_option,
    json_option,
    print_json,
    task_option,
)

_MAX_LISTED = 10  # the unreachable sentences that are listed; --json lists them all


@click.command("oracle-check")
@click.argument("data", type=FILE, required=False)
@task_option
@config_option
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
@json_option
@common_options
def oracle_check(
    common: CommonOptions,
    data: str | None,
    task: str | None,
    config: str | None,
    policy: str,
    max_length: int | None,
    as_json: bool,
) -> int:
    """Check a task's oracle against exhaustive search.

    The oracle tells training which move is best in any state, and what each other move costs. This tries all
    sequences of moves on short generated inputs, and exits with status 1 if the oracle is ever wrong.

    Given the labelled file DATA, it also lists the sentences whose labels the oracle cannot reproduce.

    \b
    searn oracle-check --task chunk --set space=chunk
    searn oracle-check --task ner train.txt
    """
    report = searncli.check_oracle(
        task, data or (), policy=policy, max_length=max_length, config=config, settings=common.settings
    )
    if as_json:
        print_json(report.as_json())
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
    return 0 if report.passed else CHECK_FAILED
