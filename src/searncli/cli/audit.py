"""`searn audit`: list the labels that are likeliest to be wrong."""

from typing import Any

import click

import searncli
from searncli.cli import options


@click.command()
@options.task
@options.config
@options.train
@click.option(
    "--dev",
    type=options.FILE,
    metavar="FILE",
    help="Also list this file's sentences that the training data has too.",
)
@click.option(
    "--top",
    type=click.IntRange(1),
    default=20,
    metavar="N",
    help="List at most N findings of each kind. The default is 20.",
)
@options.folds
@options.page("Write the findings to this file as an HTML page.")
@options.as_json
@options.common
def audit(as_json: bool, **arguments: Any) -> None:
    """Find the labels that are likeliest to be wrong.

    Each label is judged by a model that was trained without it. Those that the model doubts most are listed
    with their file, their line and a suggestion. So are words that are labelled in several ways. No data is
    changed.

    \b
    searn audit --task ner --train export.jsonl
    searn audit --task pos --train train.conllu --dev dev.conllu --top 100 --report audit.html
    """
    options.print_result(searncli.audit(**arguments), as_json)
