"""`searn cross-validate`: score a config on labelled data that has no test set."""

from typing import Any

import click

import searncli
from searncli.cli import options
from searncli.cli.gates import Limits, exit_status, gate_failures, gate_options


def _parse_sizes(context: click.Context, option: click.Parameter, text: str | None) -> list[float]:
    try:
        return [] if text is None else [float(size) for size in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a list of shares, such as 0.25,0.5,1") from None


@click.command("cross-validate")
@options.task
@options.config
@options.train
@click.option(
    "--dev",
    type=options.FILE,
    metavar="FILE",
    help="Choose each model's best iteration on this file. By default, some of its training sentences are "
    "held out for that.",
)
@options.folds
@click.option(
    "--sizes",
    callback=_parse_sizes,
    metavar="SHARES",
    help="Also train on these shares of the data, as in 0.25,0.5,1, to see whether more would help.",
)
@click.option(
    "--output", type=options.FILE, metavar="PATH", help="Write the held-out predictions to this file."
)
@options.output_format("Write them in this format. The default is the one that decode would choose.")
@options.beam
@options.retag
@gate_options
@options.as_json
@options.common
def cross_validate(
    output: str | None, minima: Limits, maxima: Limits, as_json: bool, **arguments: Any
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
    if arguments["output_format"] and output is None:
        raise click.UsageError("--output-format is for the held-out predictions; give --output too")
    found = searncli.cross_validate(
        output=output, metrics=[name for name, _ in (*minima, *maxima)], **arguments
    )
    options.print_result(found, as_json)
    return exit_status(gate_failures(found.pooled, minima, maxima))
