"""`searn convert`: write labelled data in another format."""

from dataclasses import asdict

import click

import searncli
from searncli.cli.options import (
    FILE,
    CommonOptions,
    common_options,
    config_option,
    json_option,
    print_json,
    task_option,
)
from searncli.data.chunks import SCHEMES
from searncli.data.formats.output import OUTPUT_FORMATS


@click.command()
@click.argument("sources", type=FILE, nargs=-1, metavar="[INPUT]")
@click.option(
    "--output-format",
    type=click.Choice(OUTPUT_FORMATS),
    help="Write in this format. It is needed unless --output has a suffix such as .csv, .jsonl or .conllu.",
)
@click.option(
    "--scheme",
    type=click.Choice(SCHEMES, case_sensitive=False),
    help="Write chunk labels in this scheme. By default they stay as they are, and spans become IOB2.",
)
@click.option(
    "--output",
    type=FILE,
    default="-",
    metavar="PATH",
    help="Write to this file, or for brat to this folder. The default is standard output.",
)
@task_option
@config_option
@json_option
@common_options
def convert(
    common: CommonOptions,
    sources: tuple[str, ...],
    output_format: str | None,
    scheme: str | None,
    output: str,
    task: str | None,
    config: str | None,
    as_json: bool,
) -> None:
    """Write labelled data in another format.

    INPUT is a file or a folder, and the default is standard input. No model is needed. Whatever the new
    format cannot hold is counted in a warning. Give --task if the input has several kinds of label and the
    format holds one.

    \b
    searn convert export.jsonl --output-format columns --scheme iobes
    searn convert train.txt --output-format brat --output corpus/
    searn convert train.conllu --task pos --output-format tagged
    """
    if as_json and output == "-":
        raise click.UsageError(
            "--json prints the counts on standard output; give --output a path for the data"
        )
    done = searncli.convert(
        sources or "-",
        output,
        output_format=output_format,
        scheme=scheme,
        task=task,
        config=config,
        settings=common.settings,
    )
    if as_json:
        print_json(asdict(done))
