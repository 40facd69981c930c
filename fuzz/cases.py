"""A case is some files, and calls of the public functions on them. Saved as a folder, it can be replayed."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import searncli

MODEL = "model.searn"
TRAINED = "trained.searn"
Call = tuple[str, Mapping[str, Any]]  # a function of this module, and its arguments

_CALLS = "calls.json"
_MOST_ITERATIONS = 12


@dataclass(frozen=True)
class Case:
    files: Mapping[str, bytes]
    calls: Sequence[Call] = ()

    def save(self, folder: Path) -> None:
        for name, content in {**self.files, _CALLS: json.dumps(self.calls, indent=1).encode()}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def play() -> bool:
    """Make the calls of the case in the current folder, and return whether any gave a result."""
    answered = False
    for name, arguments in json.loads(Path(_CALLS).read_text(encoding="utf-8")):
        with suppress(searncli.SearnError):
            {
                "train": train,
                "decode": decode,
                "test": test,
                "compare": searncli.evaluate,
                "convert": convert,
            }[name](**arguments)
            answered = True
    return answered


class _EnoughError(Exception):
    """A config may ask for a billion iterations. That is no hang, so long as each of them ends."""


def train(expected: str | None = None, **arguments: Any) -> None:
    """`expected` names a model whose bytes the new one must have."""
    rows = []

    def count(row: searncli.Iteration) -> None:
        rows.append(row)
        if len(rows) > _MOST_ITERATIONS:
            raise _EnoughError

    try:
        searncli.train(**arguments, model=TRAINED, jobs=1, on_iteration=count)
    except _EnoughError:
        return
    if expected and Path(expected).read_bytes() != Path(TRAINED).read_bytes():
        raise AssertionError("damage has silently changed the model")
    try:
        model = searncli.load(TRAINED)
    except searncli.SearnError as error:
        raise AssertionError("the loader refuses a model that training wrote") from error
    model.predict([["The", "cat", "sleeps"]])


@cache
def _model() -> searncli.Model:
    return searncli.load(MODEL)


def decode(source: str, **arguments: Any) -> None:
    _model().decode(source, "output", **arguments)


def convert(source: str, **arguments: Any) -> None:
    searncli.convert(source, "converted", **arguments)


def test(gold: str, **arguments: Any) -> None:
    searncli.evaluate(gold, _model(), **arguments)
