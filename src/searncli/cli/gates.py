"""The options that judge scores, which `eval` and `cross-validate` share."""

import math
from collections.abc import Callable
from typing import Any

import click

import searncli
from searncli.cli.options import CHECK_FAILED, FILE, page

Limits = list[tuple[str, float]]  # pairs of a metric's name and its limit


def _parse_limits(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> Limits:
    """Read the values of --min or --max, such as `f1=90`."""
    limits = []
    for text in texts:
        metric, _, limit = text.rpartition("=")
        try:
            if not metric or math.isnan(float(limit)):
                raise ValueError
        except ValueError:
            raise click.BadParameter(f"{text!r} is not METRIC=NUMBER, such as f1=90") from None
        limits.append((metric, float(limit)))
    return limits


_OPTIONS = [
    click.option(
        "--min",
        "minima",
        multiple=True,
        callback=_parse_limits,
        metavar="METRIC=VALUE",
        help="Exit with status 1 if METRIC is below VALUE. Repeat the option for more metrics.",
    ),
    click.option(
        "--max",
        "maxima",
        multiple=True,
        callback=_parse_limits,
        metavar="METRIC=VALUE",
        help="Exit with status 1 if METRIC is above VALUE. Repeat the option for more metrics.",
    ),
    click.option(
        "--baseline",
        type=FILE,
        metavar="FILE",
        help="Compare with this earlier output for the same sentences, and exit with status 1 if the new one "
        "is significantly worse.",
    ),
    click.option(
        "--max-drop",
        type=float,
        metavar="POINTS",
        help="Also exit with status 1 if the score is more than POINTS below that of --baseline, "
        "significantly or not.",
    ),
    click.option("--errors", is_flag=True, help="List the commonest errors, with their files and lines."),
    page("Write the scores and errors to this file as an HTML page."),
]


def gate_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --min, --max, --baseline, --max-drop, --errors and --report to a command."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def gate_failures(report: "searncli.Report", minima: Limits, maxima: Limits) -> list[str]:
    """Return a message for each limit that the scores miss, and for a failed comparison with the baseline."""
    failures = []
    for metric, limit in minima:
        if report.value(metric) < limit:
            failures.append(f"{metric} is {report.value(metric):.6g}, below the minimum {limit:g}")
    for metric, limit in maxima:
        if report.value(metric) > limit:
            failures.append(f"{metric} is {report.value(metric):.6g}, above the maximum {limit:g}")
    if report.baseline and report.baseline.failure:
        failures.append(report.baseline.failure)
    return failures


def exit_status(failures: list[str]) -> int:
    """Print each failure, and return the command's status."""
    for failure in failures:
        click.echo(f"searn: {failure}", err=True)
    return CHECK_FAILED if failures else 0
