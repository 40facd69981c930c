"""`searn eval`: score predictions, and fail if the scores miss the given limits."""

import click

import searncli
from searncli.api.model import load_as_saved
from searncli.cli.gates import Limits, exit_status, gate_failures, gate_options
from searncli.cli.options import (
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
@gate_options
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
    path = model_path(model, common)
    try:
        scored = predicted or (None if last_two_columns and not model else load_as_saved(path, task, config))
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
    failures = gate_failures(report, minima, maxima)
    if as_json:
        print_json(report.as_json())
    else:
        click.echo(report.table())
    return exit_status(failures)
