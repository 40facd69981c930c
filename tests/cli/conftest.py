import logging
import sys
from dataclasses import dataclass

import pytest

from searncli.cli import main
from searncli.runtime.errors import log


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str

    def refused(self, *phrases):
        """Whether it ended with status 2, no result, and these phrases in its message."""
        return (self.status, self.out) == (2, "") and all(phrase in self.err for phrase in phrases)


@pytest.fixture
def searn(tmp_path, monkeypatch, capfd):
    """Runs the command in this process, in an empty folder. What would be a traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)  # the handlers of this process are pytest's
    monkeypatch.setattr(log, "handlers", [])
    monkeypatch.setattr(log, "propagate", True)

    def searn(*arguments):
        monkeypatch.setattr(sys, "argv", ["searn", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Outcome(ending.value.code or 0, *capfd.readouterr())

    yield searn
    log.setLevel(logging.NOTSET)
