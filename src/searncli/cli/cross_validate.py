"""`searn cross-validate`: score a config on labelled data that has no test set."""

import click

import searncli
from searncli.cli.gates import Limits, exit_status, gate_failures, gate_options
from searncli.cli.options import (
    FILE,
    CommonOptions,
    beam_option,
    common_options,
    config_option,
    folds_option,
    json_option,
    print_json,
    retag_option,
    task_option,
    train_option,
)
from searncli.data.formats.output import OUTPUT_FORMATS


def _parse_sizes(context: click.Context, option: click.Parameter, text: str | None) -> list[float]:
    try:
        return [] if text is None else [float(size) for size in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a list of shares, such as 0.25,0.5,1") from None


@click.command("cross-validate")
@task_option
@config_option
@train_option
@click.option(
    "--dev",
    type=FILE,
    metavar="FILE",
    help="Choose each model's best iteration on this file. By default, some of its training sentences are "
    "held out for that.",
)
@folds_option
@click.option(
    "--sizes",
    callback=_parse_sizes,
    metavar="SHARES",
    help="Also train on these shares of the data, as in 0.25,0.5,1, to see whether more would help.",
)
@click.option("--output", type=FILE, metavar="PATH", help="Write the held-out predictions to this file.")
@click.option(
    "--output-format",
    type=click.Choice(OUTPUT_FORMATS),
    help="Write them in this format. The default is the one that decode would choose.",
)
@beam_option
@retag_option
@gate_options
@json_option
@common_options
def cross_validate(
    common: CommonOptions,
    task: str | None,
    config: str | None,
    data: tuple[str, ...],
    dev: str | None,
    folds: int,
    sizes: list[float],
    output: str | None,
    output_format: str | None,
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
    """Estimate a model's score on new data, with no test set.

    The data is divided into folds, of whole documents if it has any. Each fold is labelled by a model
    trained on the others, and all those labels are scored together. No model is written.

    \b
    searn cross-validate --task ner --train export.jsonl --min f1=70
    searn cross-validate --task pos --train train.conllu --sizes 0.25,0.5,1 --report folds.html
    searn cross-validate --config ner.yaml --output held-out.txt
    """
    if output == "-":
        raise click.UsageError("the scores go to standard output; give --output a file")
    if output_format and output is None:
        raise click.UsageError("--output-format is for the held-out predictions; give --output too")
    found = searncli.cross_validate(
        task,
        data,
        dev=dev,
        folds=folds,
        sizes=sizes,
        output=output,
        output_format=output_format,
        beam=beam,
        retag=retag,
        baseline=baseline,
        max_drop=max_drop,
        errors=errors,
        report=page,
        metrics=[metric for metric, _ in (*minima, *maxima)],
        config=config,
        settings=common.settings,
        jobs=common.jobs,
    )
    if as_json:
        print_json(found.as_json())
    else:
        click.echo(found.table())
    return exit_status(gate_failures(found.pooled, minima, maxima))
