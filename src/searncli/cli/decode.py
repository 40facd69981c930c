"""`searn decode`: add a model's predictions to a file."""

import click

from searncli.api.model import load_as_saved
from searncli.cli.options import (
    FILE,
    CommonOptions,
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
from searncli.data.formats.output import OUTPUT_FORMATS
from searncli.runtime.allocator import keep_freed_memory


@click.command()
@click.argument("source", type=FILE, nargs=-1, metavar="[INPUT]")
@model_option
@own_task_option
@config_option
@click.option(
    "--output",
    type=FILE,
    default="-",
    metavar="PATH",
    help="Write to this file, or for brat to this folder. The default is standard output.",
)
@click.option(
    "--output-format",
    type=click.Choice(OUTPUT_FORMATS),
    help="Write in this format. By default a suffix of --output such as .csv decides, or else the input's "
    "format if it can hold the predictions, or else the task's usual one.",
)
@raw_option
@beam_option
@click.option(
    "--nbest",
    type=click.IntRange(1, 1000),
    metavar="K",
    help="Write the K best outputs for each sentence, with their scores.",
)
@click.option("--confidence", is_flag=True, help="Add the probability that each prediction is right.")
@click.option(
    "--keep-labels",
    is_flag=True,
    help="Keep the labels that the input has, and predict only those written as _.",
)
@retag_option
@click.option(
    "--skip-long",
    is_flag=True,
    help="If a sentence is longer than data.max_length, warn and write it without predictions. By default, "
    "such a sentence is an error.",
)
@cluster_option
@common_options
def decode(
    common: CommonOptions,
    source: tuple[str, ...],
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
    """Add a model's predictions to text.

    INPUT is one or more files or folders, and the default is standard input. If it already has labels, they
    are ignored unless you give --keep-labels.

    \b
    searn decode < input.txt
    searn decode --raw article.txt
    searn decode --model ner.searn test.txt --output predicted.txt
    searn decode --confidence --output-format jsonl < input.txt
    searn decode documents.jsonl
    searn decode texts/ --output-format brat --output annotated/
    searn decode --keep-labels partly-tagged.conllu
    """
    keep_freed_memory()
    loaded = load_as_saved(model_path(model, common), task, config)
    loaded.decode(
        source or "-",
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
