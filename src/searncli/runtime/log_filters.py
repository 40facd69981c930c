"""Keep the log readable while several models are trained at once."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from searncli.runtime.errors import log


def each_message_once() -> AbstractContextManager[None]:
    """Log each distinct message only once, since every run has the same warnings about the data."""
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        new = record.getMessage() not in said
        said.add(record.getMessage())
        return new

    return _filtered(is_new)


def without_remarks() -> AbstractContextManager[None]:
    """Log only warnings, but still draw progress bars."""
    return _filtered(lambda record: record.levelno >= logging.WARNING)


@contextmanager
def only_warnings() -> Iterator[None]:
    """Log only warnings, and draw no progress bars. Workers would draw theirs over each other's."""
    level = log.level
    log.setLevel(max(level, logging.WARNING))
    try:
        yield
    finally:
        log.setLevel(level)


@contextmanager
def _filtered(is_wanted: Callable[[logging.LogRecord], bool]) -> Iterator[None]:
    log.addFilter(is_wanted)
    try:
        yield
    finally:
        log.removeFilter(is_wanted)
