"""The options that several subcommands share."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

import click

from searncli.config import Config
from searncli.data.formats.reading import FORMATS
from searncli.pipeline.resolved_config import GeneralSettings
from searncli.runtime.errors import log
from searncli.tasks import TASKS

CHECK_FAILED = 1
FILE = click.Path(readable=False)  # for completion only: the readers give better messages than click


class _TaskName(click.Choice[str]):
    """Our own tasks are offered for completion, but any name may be an installed task or a user's class."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return str(value)


task_option = click.option(
    "--task",
    type=_TaskName(list(TASKS)),
    metavar="TASK",
    help=f"{', '.join(TASKS)}, or your own as MODULE:CLASS. May be left to the config.",
)
own_task_option = click.option(
    "--task", metavar="MODULE:CLASS", help="The class of a model that was trained on your own task."
)
config_option = click.option("--config", type=FILE, metavar="FILE", help="A YAML file of settings.")
train_option = click.option(
    "--train", "data", type=FILE, multiple=True, metavar="FILE", help="Labelled data; may be repeated."
)
dev_option = click.option(
    "--dev", type=FILE, metavar="FILE", help="Labelled data to measure on. Default: some of --train."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
model_option = click.option(
    "--model", type=FILE, metavar="FILE", help="Default: the config's, else $SEARN_MODEL, else model.searn."
)
beam_option = click.option(
    "--beam", type=click.IntRange(1, 1000), metavar="K", help="Keep K hypotheses. Default: 1, or mert.beam."
)
cluster_option = click.option("--cluster", metavar="ADDRESS", help="Work on this Dask scheduler's workers.")
features_option = click.option(
    "--features", type=click.IntRange(0), default=5, metavar="N", help="For each move. Default: 5."
)
raw_option = click.option("--raw", is_flag=True, help="INPUT is prose: split it into sentences and words.")
retag_option = click.option("--retag", is_flag=True, help="Use the model's own tagger, not the input's tags.")


@dataclass(frozen=True)
class Common:
    settings: Config
    jobs: int | None


def common_options(command: Callable[..., int | None]) -> Callable[..., int | None]:
    """Give a command the options that all have, gathered in its first argument."""

    @click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Set one config key.")
    @click.option("--format", type=click.Choice(FORMATS), help="The input's format.")
    @click.option("--columns", metavar="ROLES", help="The roles of a column file, as in form,tag,label.")
    @click.option("--encoding", metavar="NAME", help="The input's encoding. Default: utf-8.")
    @click.option(
        "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Worker processes. Default: all cores."
    )
    @click.option("--quiet", is_flag=True, help="Print only results, warnings and errors.")
    @wraps(command)
    def gathered(assignments: tuple[str, ...], jobs: int | None, quiet: bool, **options: Any) -> int | None:
        log.handlers[:], log.propagate = [_Messages()], False
        log.setLevel(logging.WARNING if quiet else logging.INFO)
        settings = Config.overrides(assignments)
        for name in ("format", "columns", "encoding"):
            settings |= Config.of({f"data.{name}": options.pop(name)}, f"--{name}")
        return command(Common(settings, jobs), **options)

    return gathered


def model_path(model: str | None, common: Common) -> str | None:
    """`--model`, else `--set model=...`."""
    return model or common.settings.read(GeneralSettings).model


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


class _Messages(logging.Handler):
    """Writes to standard error, each warning once."""

    def __init__(self) -> None:
        super().__init__()
        self._warnings: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.levelno < logging.WARNING:
            click.echo(message, err=True)
        elif message not in self._warnings:
            self._warnings.add(message)
            click.echo(f"searn: warning: {message}", err=True)
