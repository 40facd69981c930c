"""`searn explain`: show why a model made each of its moves."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict

import click

import searncli
from searncli.api.model import load_as_saved
from searncli.cli.options import (
    FILE,
    CommonOptions,
    beam_option,
    common_options,
    config_option,
    features_option,
    json_option,
    model_option,
    model_path,
    own_task_option,
    raw_option,
    retag_option,
)
from searncli.cli.tables import format_table


@click.command()
@click.argument("source", type=FILE, default="-", metavar="[INPUT]")
@model_option
@own_task_option
@config_option
@raw_option
@click.option(
    "--rivals",
    type=click.IntRange(0),
    default=2,
    metavar="N",
    help="Show the N best alternatives beside each chosen move. The default is 2.",
)
@features_option("Show the N features that mattered most to each move. The default is 5.")
@beam_option
@retag_option
@json_option
@common_options
def explain(
    common: CommonOptions,
    source: str,
    model: str | None,
    task: str | None,
    config: str | None,
    raw: bool,
    rivals: int,
    features: int,
    beam: int | None,
    retag: bool,
    as_json: bool,
) -> None:
    """Show why a model made each decision.

    The model decodes the file INPUT, or else standard input. For each decision, a table shows the chosen move
    and its best alternatives, with their scores and what each feature added to them.

    \b
    echo "Time flies ." | searn explain --model pos.searn
    searn explain --rivals 1 --features 10 --json input.txt
    """
    loaded = load_as_saved(model_path(model, common), task, config)
    explanations = loaded.explain(
        source,
        raw=raw,
        rivals=rivals,
        features=features,
        beam=beam,
        retag=retag,
        config=config,
        settings=common.settings,
    )
    if as_json:
        _print_as_json(explanations)
        return
    for number, sentence in enumerate(explanations, 1):
        click.echo(f"# {number}: {' '.join(sentence.words)}\n")
        for step in sentence.steps:
            click.echo(_step_table(step, sentence.words) + "\n")


def _print_as_json(sentences: Iterable[searncli.Explanation]) -> None:
    """Print `{"sentences": [...]}` one sentence at a time, since the whole is far larger than the input."""
    # The opening waits for the first sentence, so that an error in reading it leaves the output empty.
    opening = '{"sentences": ['
    started = False
    for sentence in sentences:
        separator = ", " if started else opening
        click.echo(separator + json.dumps(asdict(sentence), ensure_ascii=False), nl=False)
        started = True
    click.echo("]}" if started else opening + "]}")


def _step_table(step: searncli.Step, words: Sequence[str]) -> str:
    """Return one decision as a table, with a column for each move and a row for each feature."""
    places = "".join(f"  {place}={word + 1}:{words[word]}" for place, word in step.places.items())
    heading = f"{step.stage} {step.decision}{places}  →  {step.move.name}"
    moves = [step.move, *step.rivals]
    rows = [
        [*(move.name for move in moves), ""],
        [*(f"{move.score:.2f}" for move in moves), "score"],
        *([*(f"{move.features[name]:+.2f}" for move in moves), name] for name in step.move.features),
        [*(f"{move.rest:+.2f}" for move in moves), "the rest"],
    ]
    return f"{heading}\n{format_table(rows, '>' * len(moves) + '<', '    ')}"
