"""`searn tune`: search a grid of config values for the best score on the dev set."""

from dataclasses import asdict
from typing import Any

import click

import searncli
from searncli.cli import options
from searncli.cli.tables import format_setting, format_table


def _parse_grid(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, list[str]]:
    """Read the values of --grid: `seed=0,1` gives `{"seed": ["0", "1"]}`."""
    grid: dict[str, list[str]] = {}
    for text in texts:
        name, _, values = map(str.strip, text.partition("="))
        if not (name and values):
            raise click.BadParameter(f"{text!r} is not KEY=VALUE,VALUE, such as liblinear.c=0.03,0.1")
        if name in grid:
            raise click.BadParameter(f"{name} is given twice; list all of its values at once")
        grid[name] = _split_values(values)
    return grid


def _split_values(text: str) -> list[str]:
    """Split at the commas outside brackets, so that a value may be a list: `a,[b,c]` has two values."""
    values = [""]
    depth = 0
    for character in text:
        if character in "[{(":
            depth += 1
        elif character in "]})":
            depth -= 1
        if character == "," and depth <= 0:
            values.append("")
        else:
            values[-1] += character
    return list(map(str.strip, values))


@click.command()
@options.task
@options.config
@options.train
@options.dev
@click.option(
    "--grid",
    multiple=True,
    callback=_parse_grid,
    metavar="KEY=A,B,...",
    help="Try each of these values for a config key. Repeat the option for more keys.",
)
@click.option(
    "--output",
    type=options.FILE,
    default="tuned.yaml",
    metavar="FILE",
    help="Write the best config to this file. The default is tuned.yaml.",
)
@options.retag
@options.as_json
@options.common
def tune(grid: dict[str, list[str]], as_json: bool, **arguments: Any) -> None:
    """Find the config values that score best on a dev set.

    This trains a model for each combination of the --grid values, and prints their scores. It writes the best
    config, and no model: give that config to `searn train`.

    \b
    searn tune --config ner.yaml --grid liblinear.c=0.03,0.1,0.3 --grid space=word,chunk
    searn train --config tuned.yaml
    """
    tuning = searncli.tune(grid=grid, **arguments)
    if as_json:
        options.print_json(asdict(tuning))
        return
    rows = [
        [
            *map(format_setting, trial.settings.values()),
            f"{trial.dev:.2f}",
            "best" if trial is tuning.best else "",
        ]
        for trial in tuning.trials
    ]
    click.echo(format_table([[*grid, tuning.metric, ""], *rows], "<" * len(grid) + "><"))
    click.echo(f"\n{tuning.config}")
