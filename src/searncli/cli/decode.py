"""`searn decode`."""

import click

import searncli
from searncli.cli.options import (
    FILE,
    Common,
    beam_option,
    cluster_option,
    common_options,
    config_option,
    model_option,
    model_path,
    own_task_option,
    raw_option,
    retag_option,
)
from searncli.data.formats.documents import JSONL, OUTPUT_FORMATS
from searncli.runtime.allocator import keep_freed_memory


@click.command()
@click.argument("source", type=FILE, default="-", metavar="[INPUT]")
@model_option
@own_task_option
@config_option
@click.option("--output", type=FILE, default="-", metavar="FILE", help="Default: standard output.")
@click.option(
    "--output-format",
    type=click.Choice([*OUTPUT_FORMATS, JSONL]),
    help="Default: the input's, or the task's.",
)
@raw_option
@beam_option
@click.option(
    "--nbest", type=click.IntRange(1, 1000), metavar="K", help="List the K best outputs, with scores."
)
@click.option("--confidence", is_flag=True, help="Add the probability that each decision is right.")
@click.option("--keep-labels", is_flag=True, help="Keep the input's labels, and fill in those that are _.")
@retag_option
@click.option(
    "--skip-long", is_flag=True, help="Pass sentences over data.max_length through, with a warning."
)
@cluster_option
@common_options
def decode(
    common: Common,
    source: str,
    model: str | None,
    task: str | None,
    config: str | None,
    output: str,
    output_format: str | None,
    raw: bool,
    beam: int | None,
    nbest: int | None,
    confidence: bool,
    keep_labels: bool,
    retag: bool,
    skip_long: bool,
    cluster: str | None,
) -> None:
    """Add a model's predictions to INPUT, or to standard input.

    \b
    searn decode < input.txt
    searn decode --raw article.txt
    searn decode --model ner.searn test.txt --output predicted.txt
    searn decode --confidence --output-format jsonl < input.txt
    searn decode --keep-labels partly-tagged.conllu
    """
    keep_freed_memory()
    searncli.load(model_path(model, common), task=task, config=config).decode(
        source,
        output,
        output_format=output_format,
        raw=raw,
        beam=beam,
        nbest=nbest,
        retag=retag,
        skip_long=skip_long,
        confidence=confidence,
        keep_labels=keep_labels,
        config=config,
        settings=common.settings,
        jobs=common.jobs,
        cluster=cluster,
    )
