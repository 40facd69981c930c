"""`searn eval`: score predictions, and fail if the scores miss the given limits."""

from typing import Any

import click

import searncli
from searncli.api.model import load_as_saved
from searncli.cli import options
from searncli.cli.gates import Limits, exit_status, gate_failures, gate_options
from searncli.config import Config


@click.command("eval")
@click.argument("gold", type=options.FILE)
@click.argument("predicted", type=options.FILE, required=False)
@options.task
@options.model
@options.config
@click.option(
    "--reference",
    "references",
    type=options.FILE,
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
@options.beam
@options.retag
@gate_options
@options.as_json
@options.common
def evaluate(
    predicted: str | None,
    model: str | None,
    tokenizer: str | None,
    lowercase: bool | None,
    minima: Limits,
    maxima: Limits,
    as_json: bool,
    settings: Config,
    **arguments: Any,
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
    path, task = options.model_path(model, settings), arguments["task"]
    needs_model = not predicted and (model or not arguments["last_two_columns"])
    try:
        scored = load_as_saved(path, task, arguments["config"]) if needs_model else predicted or None
    except searncli.SearnError as error:
        if path or not task:
            raise
        # With --task and no model named, the user probably meant to score a file.
        raise searncli.SearnError(
            f"{error}. To score a file instead, give GOLD and PREDICTED with a space between them"
        ) from None
    settings |= Config.of({"eval.tokenizer": tokenizer}, "--tokenizer")
    settings |= Config.of({"eval.lowercase": lowercase}, "--lowercase")
    report = searncli.evaluate(predicted=scored, settings=settings, **arguments)
    failures = gate_failures(report, minima, maxima)
    options.print_result(report, as_json)
    return exit_status(failures)
