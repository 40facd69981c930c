"""`searn explain`: show why a model made each of its moves."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import click

import searncli
from searncli.api.model import load_as_saved
from searncli.cli import options
from searncli.cli.tables import format_table


@click.command()
@click.argument("source", type=options.FILE, default="-", metavar="[INPUT]")
@options.model
@options.own_task
@options.config
@options.raw
@click.option(
    "--rivals",
    type=click.IntRange(0),
    default=2,
    metavar="N",
    help="Show the N best alternatives beside each chosen move. The default is 2.",
)
@options.features("Show the N features that mattered most to each move. The default is 5.")
@click.option(
    "--all",
    "show_all",
    is_flag=True,
    help="Show every decision, and not only those that wrote output or were close. JSON always has them all.",
)
@options.beam
@options.retag
@options.as_json
@options.common
def explain(
    model: str | None, task: str | None, as_json: bool, show_all: bool, jobs: int | None, **arguments: Any
) -> None:
    """Show why a model gave its output.

    The model decodes the file INPUT, or else standard input. Each decision that wrote a part of the output,
    or that was close, gets a table. It shows the chosen move and its best alternatives, with their scores and
    what each feature added to them.

    \b
    echo "Time flies ." | searn explain --model pos.searn
    searn explain --rivals 1 --features 10 --json input.txt
    """
    loaded = load_as_saved(options.model_path(model, arguments["settings"]), task, arguments["config"])
    explanations = loaded.explain(**arguments)
    if as_json:
        _print_as_json(explanations)
        return
    for number, sentence in enumerate(explanations, 1):
        click.echo(f"# {number}: {' '.join(sentence.words)}\n")
        shown = [step for step in sentence.steps if show_all or step.writes or step.is_close]
        for step in shown:
            is_forced = arguments["rivals"] and not step.rivals
            click.echo(_heading(step, sentence.words))
            click.echo("    It was the only legal move.\n" if is_forced else _table(step) + "\n")
        if hidden := len(sentence.steps) - len(shown):
            click.echo(f"Not shown: {hidden} clear decision(s) that wrote nothing. --all shows them.\n")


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


def _heading(step: searncli.Step, words: Sequence[str]) -> str:
    """Return the stage, the kind of decision, the words that it is about, and the move."""
    kind = " ".join(dict.fromkeys([step.stage, step.decision, *(["(close)"] if step.is_close else [])]))
    places = "".join(f"  {place}={word + 1}:{words[word]}" for place, word in step.places.items())
    return f"{kind}{places}  →  {step.move.name}"


def _table(step: searncli.Step) -> str:
    """Return one decision as a table, with a column for each move and a row for each feature."""
    moves = [step.move, *step.rivals]
    rows = [
        [*(move.name for move in moves), ""],
        [*(f"{move.score:.2f}" for move in moves), "score"],
        *([*(f"{move.features[name]:+.2f}" for move in moves), name] for name in step.move.features),
        [*(f"{move.rest:+.2f}" for move in moves), "the rest"],
    ]
    return format_table(rows, ">" * len(moves) + "<", "    ")
