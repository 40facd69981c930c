"""`searn view`: write a page that shows labelled sentences."""

from dataclasses import asdict
from typing import Any

import click

from searncli.api import viewing
from searncli.cli import options


@click.command()
@click.argument("source", type=options.FILE, metavar="FILE")
@click.argument("other", type=options.FILE, required=False)
@click.option(
    "--sentences",
    metavar="NUMBERS",
    help="Show only these sentences, counted from 1, as in 3,10-20. The default is all of them.",
)
@click.option(
    "--output", type=options.FILE, required=True, metavar="FILE", help="Write the HTML page to this file."
)
@options.task
@options.config
@options.as_json
@options.common
def view(output: str, as_json: bool, jobs: int | None, **arguments: Any) -> None:
    """Draw labelled sentences as an HTML page.

    The page shows the tags, spans, arcs, trees or translations of FILE. OTHER is a second labelling of the
    same text, and the page then marks where the two differ. No model is needed. Give --task to see only that
    task's labels.

    \b
    searn view export.jsonl --output export.html
    searn view train.conllu --sentences 3,10-20 --output trees.html
    searn view gold.txt predicted.txt --output differences.html
    """
    if as_json and output == "-":
        raise click.UsageError("--json prints the counts on standard output; give --output a file")
    done = viewing.view(output=output, **arguments)
    if as_json:
        options.print_json(asdict(done))
    elif output != "-":
        differing = "" if done.different is None else f", with differences in {done.different:,}"
        click.echo(f"{output}: {done.shown:,} of {done.sentences:,} sentences{differing}")
