"""`searn train`."""

from dataclasses import asdict
from itertools import count

import click

import searncli
from searncli.cli.options import (
    FILE,
    Common,
    cluster_option,
    common_options,
    config_option,
    dev_option,
    json_option,
    print_json,
    task_option,
    train_option,
)
from searncli.config import Config
from searncli.runtime.errors import log

_ROW = "{:<12} {:>9} {:>9} {:>10} {:>7} {:>8}"


@click.command()
@task_option
@config_option
@train_option
@dev_option
@click.option("--model", type=FILE, metavar="OUT", help="Default: the config's, else model.searn.")
@click.option("--seed", type=int, metavar="N", help="The seed of all random draws.")
@click.option("--resume", is_flag=True, help="Go on from the last iteration that a broken run finished.")
@cluster_option
@json_option
@common_options
def train(
    common: Common,
    task: str | None,
    config: str | None,
    data: tuple[str, ...],
    dev: str | None,
    model: str | None,
    seed: int | None,
    resume: bool,
    cluster: str | None,
    as_json: bool,
) -> None:
    """Learn a model from labelled data, and print its path.

    \b
    searn train --task pos --config pos.yaml
    searn train --task ner --train train.txt --dev dev.txt --model ner.searn
    searn train --task ner --train train.txt --set features.vectors=glove.txt
    searn train --task folding:Folding --train strands.txt
    """
    rows = count()

    def show(row: searncli.Iteration) -> None:
        if next(rows) == 0:
            log.info(_ROW.format("stage", "iteration", "beta", "examples", "dev", "seconds"))
        figures = f"{row.beta:.3g}", f"{row.examples:,}", f"{row.dev:.2f}", f"{row.seconds:.1f}"
        log.info(_ROW.format(row.stage, row.iteration, *figures))

    settings = common.settings | Config.of({"seed": seed}, "--seed")
    trained = searncli.train(
        task,
        data,
        dev=dev,
        model=model,
        config=config,
        settings=settings,
        jobs=common.jobs,
        cluster=cluster,
        resume=resume,
        on_iteration=show,
    )
    if as_json:
        print_json({"model": trained.path, "iterations": list(map(asdict, trained.iterations))})
    else:
        click.echo(trained.path)
