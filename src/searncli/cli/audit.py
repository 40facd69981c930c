"""`searn audit`: list the labels that are likeliest to be wrong."""

import click

import searncli
from searncli.cli.options import (
    FILE,
    CommonOptions,
    common_options,
    config_option,
    folds_option,
    json_option,
    page_option,
    print_json,
    task_option,
    train_option,
)


@click.command()
@task_option
@config_option
@train_option
@click.option(
    "--dev", type=FILE, metavar="FILE", help="Also list this file's sentences that the training data has too."
)
@click.option(
    "--top",
    type=click.IntRange(1),
    default=20,
    metavar="N",
    help="List at most N findings of each kind. The default is 20.",
)
@folds_option
@page_option("Write the findings to this file as an HTML page.")
@json_option
@common_options
def audit(
    common: CommonOptions,
    task: str | None,
    config: str | None,
    data: tuple[str, ...],
    dev: str | None,
    top: int,
    folds: int,
    page: str | None,
    as_json: bool,
) -> None:
    """Find the labels that are likeliest to be wrong.

    Each label is judged by a model that was trained without it. Those that the model doubts most are listed
    with their file, their line and a suggestion. So are words that are labelled in several ways. No data is
    changed.

    \b
    searn audit --task ner --train export.jsonl
    searn audit --task pos --train train.conllu --dev dev.conllu --top 100 --report audit.html
    """
    found = searncli.audit(
        task,
        data,
        dev=dev,
        top=top,
        folds=folds,
        report=page,
        config=config,
        settings=common.settings,
        jobs=common.jobs,
    )
    if as_json:
        print_json(found.as_json())
    else:
        click.echo(found.table())
