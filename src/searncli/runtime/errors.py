"""How the package speaks to its user: one exception for mistakes, one logger for notes and warnings."""

import logging
import traceback

log = logging.getLogger("searncli")


class SearnError(Exception):
    """Bad options, config, input or model. The message gives the place, the cause and what to do."""


def with_traceback_note(error: Exception) -> Exception:
    """Return a worker's error with its traceback added as a note, since pickling drops the traceback.

    A `SearnError` is left as it is, because its message says all that the user needs.
    """
    if not isinstance(error, SearnError):
        error.add_note(f"In a worker:\n{''.join(traceback.format_exception(error))}")
    return error
