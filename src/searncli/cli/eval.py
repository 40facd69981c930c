"""`searn eval`: score predictions, and fail if the scores miss the given limits."""

import math

import click

import searncli
from searncli.cli.options import (
    CHECK_FAILED,
    FILE,
    CommonOptions,
    beam_option,
    common_options,
    config_option,
    json_option,
    model_option,
    model_path,
    print_json,
    retag_option,
    task_option,
)
from searncli.config import Config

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


@click.command("eval")
@click.argument("gold", type=FILE)
@click.argument("predicted", type=FILE, required=False)
@task_option
@model_option
@config_option
@click.option(
    "--reference",
    "references",
    type=FILE,
    multiple=True,
    metavar="FILE",
    help="For mt, add another file of reference translations. Repeat the option for more.",
)
@click.option(
    "--tokenizer",
    metavar="NAME",
    help="For mt, tokenize in this way before scoring: 13a (the default), intl, zh, char or none.",
)
@click.option("--lowercase", is_flag=True, default=None, help="For mt, ignore case when comparing words.")
@click.option(
    "--align",
    is_flag=True,
    help="Score CoNLL-U whose tokens and sentences may differ from GOLD's, by aligning them as the CoNLL "
    "2018 shared task did.",
)
@click.option(
    "--last-two-columns",
    is_flag=True,
    help="Read GOLD's last two columns as the gold labels and the predicted ones, as conlleval does.",
)
@beam_option
@retag_option
@click.option(
    "--min",
    "minima",
    multiple=True,
    callback=_parse_limits,
    metavar="METRIC=VALUE",
    help="Exit with status 1 if METRIC is below VALUE. Repeat the option for more metrics.",
)
@click.option(
    "--max",
    "maxima",
    multiple=True,
    callback=_parse_limits,
    metavar="METRIC=VALUE",
    help="Exit with status 1 if METRIC is above VALUE. Repeat the option for more metrics.",
)
@click.option(
    "--baseline",
    type=FILE,
    metavar="FILE",
    help="Compare with this earlier output for the same sentences, and exit with status 1 if the new one "
    "is significantly worse.",
)
@click.option(
    "--max-drop",
    type=float,
    metavar="POINTS",
    help="Also exit with status 1 if the score is more than POINTS below that of --baseline, significantly "
    "or not.",
)
@click.option("--errors", is_flag=True, help="List the commonest errors, with their files and lines.")
@click.option(
    "--report",
    "page",
    type=FILE,
    metavar="FILE",
    help="Write the scores and errors to this file as an HTML page.",
)
@json_option
@common_options
def evaluate(
    common: CommonOptions,
    gold: str,
    predicted: str | None,
    task: str | None,
    model: str | None,
    config: str | None,
    references: tuple[str, ...],
    tokenizer: str | None,
    lowercase: bool | None,
    align: bool,
    last_two_columns: bool,
    beam: int | None,
    retag: bool,
    minima: Limits,
    maxima: Limits,
    baseline: str | None,
    max_drop: float | None,
    errors: bool,
    page: str | None,
    as_json: bool,
) -> int:
    """Score predictions against the right answers.

    GOLD is the file with the right answers, and PREDICTED is the file to score. Without PREDICTED, a model
    decodes GOLD's sentences, and its output is scored.

    \b
    searn eval --task chunk gold.txt predicted.txt
    searn eval --task dep --align gold.conllu from-prose.conllu
    searn eval --model ner.searn test.txt --min f1=80 --min f1.PER=90
    searn eval --model ner.searn dev.txt --baseline accepted.txt --max-drop 0.5
    searn eval --model ner.searn dev.txt --errors --report dev.html
    """
    if predicted is not None and model is not None:
        raise click.UsageError("give PREDICTED or --model, not both")
    if page == "-":
        raise click.UsageError("the scores go to standard output; give --report a file")
    path = model_path(model, common)
    try:
        scored = predicted or (
            None if last_two_columns and not model else searncli.load(path, task=task, config=config)
        )
    except searncli.SearnError as error:
        if path or not task:
            raise
        # With --task and no model named, the user probably meant to score a file.
        raise searncli.SearnError(
            f"{error}. To score a file instead, give GOLD and PREDICTED with a space between them"
        ) from None
    settings = common.settings | Config.of({"eval.tokenizer": tokenizer}, "--tokenizer")
    settings |= Config.of({"eval.lowercase": lowercase}, "--lowercase")
    report = searncli.evaluate(
        gold,
        scored,
        task=task,
        references=references,
        align=align,
        last_two_columns=last_two_columns,
        beam=beam,
        retag=retag,
        baseline=baseline,
        max_drop=max_drop,
        errors=errors,
        report=page,
        config=config,
        settings=settings,
        jobs=common.jobs,
    )
    failures = _failures(report, minima, maxima)
    if as_json:
        print_json(report.as_json())
    else:
        click.echo(report.table())
    for failure in failures:
        click.echo(f"searn: {failure}", err=True)
    return CHECK_FAILED if failures else 0


def _failures(report: "searncli.Report", minima: Limits, maxima: Limits) -> list[str]:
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
