"""The `searn` command. Each subcommand parses options, calls one public function, and prints."""

import gc
import os
import signal
import sys
from importlib import import_module

import click

from searncli.runtime.errors import SearnError
from searncli.version import __version__

BAD_INPUT, INTERRUPTED = 2, 130
_COMMANDS = {
    "train": "train:train",
    "decode": "decode:decode",
    "eval": "eval:evaluate",
    "oracle-check": "oracle_check:oracle_check",
    "explain": "explain:explain",
    "inspect": "inspect:inspect",
    "tune": "tune:tune",
}


class _Commands(click.Group):
    """Imports only the subcommand that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, _, member = _COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), member)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="searn")
def searn() -> None:
    """Train and decode structured predictors.

    \b
    searn train --task pos --train train.conllu
    searn decode < input.txt
    """


def main() -> None:
    # The work is in arrays, and in processes of its own: these two would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # a closed pipe ends the command without a word
    signal.signal(signal.SIGTERM, _terminate)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # whatever the locale
    try:
        status = searn.main(prog_name="searn", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        status = BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        status = INTERRUPTED
    except SearnError as error:
        status = _fail(str(error))
    except MemoryError:
        status = _fail("out of memory; use less data, shorter sentences, a narrower --beam or fewer --jobs")
    except OSError as error:
        status = _fail(f"{error.filename or 'the output'}: {error.strerror or error}")
    gc.freeze()  # a last collection would look through every module for nothing
    sys.exit(status)


def _terminate(number: int, _: object) -> None:
    """Unwind, so that no temporary file or worker is left."""
    sys.exit(128 + number)


def _fail(message: str) -> int:
    click.echo(f"searn: error: {message}", err=True)
    try:
        sys.stdout.flush()
    except OSError:  # or Python would try again as it exits, and complain
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return BAD_INPUT
