"""The `searn` command. Each subcommand parses options, calls one public function, and prints the result."""

import gc
import os
import signal
import sys
from importlib import import_module

import click

from searncli.runtime.errors import SearnError
from searncli.version import __version__

# Exit statuses. A shell reports a process that a signal ended as 128 plus the signal's number.
BAD_INPUT = 2
INTERRUPTED = 130

# Each subcommand's place in this package, as `module:function`, in the order that --help lists them.
_COMMANDS = {
    "train": "train:train",
    "decode": "decode:decode",
    "eval": "eval:evaluate",
    "convert": "convert:convert",
    "oracle-check": "oracle_check:oracle_check",
    "explain": "explain:explain",
    "inspect": "inspect:inspect",
    "tune": "tune:tune",
    "cross-validate": "cross_validate:cross_validate",
    "audit": "audit:audit",
    "select": "select:select",
    "view": "view:view",
}


class _LazyGroup(click.Group):
    """A command group that imports a subcommand only when it is needed, so that `searn` starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, _, member = _COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), member)
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="searn")
def searn() -> None:
    """Train and run taggers, entity and relation extractors, classifiers, parsers and translators.

    Run `searn COMMAND --help` to see a command's options. For example, to train a part-of-speech tagger and
    then tag some text:

    \b
    searn train --task pos --train train.conllu
    searn decode < input.txt
    """


def main() -> None:
    """Run the command line and exit. An expected error becomes a message and a status, with no traceback."""
    # Parallel work is done by worker processes, and the data lives in arrays. So a pool of BLAS threads and
    # frequent garbage collections would gain nothing, and would slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end silently when the reader, such as `head`, leaves
    signal.signal(signal.SIGTERM, _exit_on_signal)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, _exit_on_signal)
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
        status = _report_error(str(error))
    except MemoryError:
        status = _report_error(
            "out of memory; use less data, shorter sentences, a narrower --beam or fewer --jobs"
        )
    except OSError as error:
        status = _report_error(f"{error.filename or 'the output'}: {error.strerror or error}")
    gc.freeze()  # skip the garbage collection at exit, which would scan every module for nothing
    sys.exit(status)


def _exit_on_signal(number: int, _: object) -> None:
    """Exit by an exception, so that temporary files are removed and workers are stopped on the way out."""
    sys.exit(128 + number)


def _report_error(message: str) -> int:
    """Print an error message, and return the exit status."""
    click.echo(f"searn: error: {message}", err=True)
    try:
        sys.stdout.flush()
    except OSError:
        # Discard what could not be written. Otherwise Python tries again at exit, and prints a second error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return BAD_INPUT
