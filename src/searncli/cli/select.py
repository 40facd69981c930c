"""`searn select`: choose what to label next."""

import click

from searncli.api import selection
from searncli.cli.options import (
    FILE,
    CommonOptions,
    beam_option,
    common_options,
    config_option,
    json_option,
    model_option,
    model_path,
    own_task_option,
    print_json,
    retag_option,
)
from searncli.data.formats.output import OUTPUT_FORMATS
from searncli.runtime.allocator import keep_freed_memory
from searncli.runtime.errors import SearnError, log


@click.command()
@click.argument("pool", type=FILE, nargs=-1, required=True, metavar="POOL")
@click.option(
    "--count",
    type=click.IntRange(1),
    required=True,
    metavar="N",
    help="Choose N sentences, or N documents if the pool has documents.",
)
@model_option
@own_task_option
@config_option
@click.option(
    "--output",
    type=FILE,
    metavar="PATH",
    help="Write to this file, or for brat to this folder. The default is standard output, or with --json "
    "nowhere.",
)
@click.option(
    "--output-format",
    type=click.Choice(OUTPUT_FORMATS),
    help="Write in this format. By default a suffix of --output such as .csv decides, or else the pool's "
    "format if it can hold the guesses, or else the task's usual one.",
)
@click.option(
    "--exclude",
    type=FILE,
    multiple=True,
    metavar="FILE",
    help="Choose nothing that nearly repeats a text of this file, such as the data that is labelled "
    "already. Repeat the option for more files.",
)
@click.option("--raw", is_flag=True, help="Read POOL as running text, and split it into sentences first.")
@beam_option
@retag_option
@json_option
@common_options
def select(
    common: CommonOptions,
    pool: tuple[str, ...],
    count: int,
    model: str | None,
    task: str | None,
    config: str | None,
    output: str | None,
    output_format: str | None,
    exclude: tuple[str, ...],
    raw: bool,
    beam: int | None,
    retag: bool,
    as_json: bool,
) -> None:
    """Choose the text that is most worth labelling next.

    POOL is one or more files or folders of unlabelled text, or - for standard input. The sentences or
    documents that would teach the model most for their length are written with its guesses, the best first.

    \b
    searn select pool.txt --count 100 --output next.conllu
    searn select --model ner.searn pool.jsonl --count 20 --exclude train.jsonl
    searn select texts/ --raw --count 5 --output-format brat --output next/
    """
    if as_json and output == "-":
        raise SearnError("--json takes standard output; name a file with --output, or leave it out")
    keep_freed_memory()
    chosen = selection.select(
        model_path(model, common),
        pool,
        count,
        "-" if output is None and not as_json else output,
        output_format=output_format,
        exclude=exclude,
        raw=raw,
        beam=beam,
        retag=retag,
        task=task,
        config=config,
        settings=common.settings,
        jobs=common.jobs,
    )
    log.info("%s", chosen)
    if as_json:
        print_json(chosen.as_json())
