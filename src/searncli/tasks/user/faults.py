"""Turns an exception in a user's code into a message that points at their file."""

import traceback
from pathlib import Path

from searncli.runtime.errors import SearnError

_PACKAGE = str(Path(__file__).parent)


def fault(error: Exception, doing: str) -> SearnError:
    """Return an error whose message holds the traceback of the user's own frames.

    The traceback is text, since the error may have to be sent back from a worker process.
    """
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((_PACKAGE, "<frozen ")) and frame.name != "import_module"
    ]
    cause = "".join(traceback.format_exception_only(error)).rstrip()
    return SearnError(f"{doing} failed; mend it\n{''.join(traceback.format_list(frames))}{cause}")
