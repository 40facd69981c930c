"""`searn inspect`: show what a model is, and what its file holds."""

from dataclasses import asdict
from itertools import groupby
from typing import Any

import click

import searncli
from searncli.api.model import load_as_saved
from searncli.cli import options
from searncli.cli.card import format_card
from searncli.cli.tables import format_score, format_setting, format_table
from searncli.config import Config


@click.command()
@options.model
@options.own_task
@options.config
@options.features("List the N features with the highest weights for each move. The default is 5.")
@options.as_json
@options.common
def inspect(model: str | None, features: int, as_json: bool, settings: Config, **arguments: Any) -> None:
    """Show what a model is, and what it learned.

    This prints the model's name, task and labels, the size of its data, what it needs in order to run, and
    its held-out score for each label. Then come its dev score after each iteration, its settings, the hashes
    of its data, and the features with the highest weights.

    \b
    searn inspect --model ner.searn --features 10
    """
    if name := next((each for each in settings.keys() if each != "model"), None):  # noqa: SIM118
        raise searncli.SearnError(f"{settings.where(name)}: inspect does not use {name}; remove it")
    loaded = load_as_saved(options.model_path(model, settings), arguments["task"], arguments["config"])
    inspection = loaded.inspect(features=features)
    if as_json:
        options.print_json(asdict(inspection))
    else:
        click.echo(f"{format_card(inspection)}\n\n{_details(inspection)}")


def _details(inspection: "searncli.Inspection") -> str:
    """Return a titled table for the learning curve, the config, the hashes and each decision's features."""
    settings = [[name, format_setting(value)] for name, value in inspection.config.items()]
    hashes = [[name, digest] for name, digest in inspection.data_hashes.items()]
    score = "dev" if all(row.agreement is None for row in inspection.iterations) else "agreement"
    curve = [["stage", "iteration", "beta", "examples", score, ""]]
    scored = {row.stage for row in inspection.iterations if getattr(row, score) is not None}
    for row in inspection.iterations:
        figures = [
            str(row.iteration),
            f"{row.beta:.3g}",
            f"{row.examples:,}",
            format_score(getattr(row, score)),
        ]
        is_last_fit = getattr(row, score) is None and not row.kept and row.stage in scored
        curve.append([row.stage, *figures, "kept" if row.kept else "on all the data" if is_last_fit else ""])
    has_bias = bool(inspection.config.get("bias"))
    sections = [
        ("learning curve, without the bias" if has_bias else "learning curve", curve, "<>>>><"),
        ("config", settings, "<<"),
        ("data hashes", hashes, "<<"),
    ]
    for (stage, decision), weights in groupby(inspection.features, lambda each: (each.stage, each.decision)):
        rows = [[each.move or "", f"{each.weight:+.3f}", each.feature] for each in weights]
        sections.append((f"strongest features: {stage} {decision}", rows, "<><"))
    return "\n\n".join(
        f"{title}\n{format_table(rows, alignments, '  ')}" for title, rows, alignments in sections
    )
