"""Reduce the n-best lists that `decode` writes to their first outputs, which any format's reader can read."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from searncli.io.formats.escapes import without_references

# Each pattern matches one output, or a row of one, and names its sentence's number.
_LINE = re.compile(
    r"(?P<number>[0-9]+) \|\|\| (?P<output>.*?) \|\|\| -?(?:[0-9][0-9.e+-]*|inf)(?: \|\|\| [0-9._]+)?\r?"
)
_ROWS = re.compile(
    r"(?m)^# sent_id = (?P<number>[0-9]+)\.(?P<rank>[0-9]+)\r?\n# score = .*\n(?:[^\r\n].*\n)*"
)
_TABLE_ROW = re.compile(r"(?m)^(?P<number>[0-9]+)\.(?P<rank>[0-9]+),.*\n")
_TABLE_HEADER = re.compile(r"(?P<document>document,)?sentence,score,")
_DOCUMENT_ROW = re.compile(r'(?m)^(?:"(?:[^"]|"")*"|[^,"\n]*),' + _TABLE_ROW.pattern.removeprefix("(?m)^"))


class FirstOutputs(NamedTuple):
    """The best output of each list."""

    text: str
    numbers: list[int]  # each one's sentence, from 1. A sentence that was skipped has no list.


def first_outputs(text: str) -> FirstOutputs | None:
    """Return the first output of each list, or None if the text is no n-best list."""
    text = text.removesuffix("\n") + "\n"
    if header := _TABLE_HEADER.match(text):
        return _first_rows(text, _DOCUMENT_ROW if header["document"] else _TABLE_ROW)
    if text.startswith("#"):
        return _first_rows(text, _ROWS)
    if text.startswith("{"):
        return _first_objects(text) if '"rank": 1,' in text else None
    return _first_lines(text) if _LINE.fullmatch(text.partition("\n")[0]) else None


def _first_rows(text: str, output: re.Pattern[str]) -> FirstOutputs | None:
    """Blank the lines of the other outputs, so that a message can name the right line of the file."""
    numbers = dict.fromkeys(int(each["number"]) for each in output.finditer(text))
    kept = output.sub(lambda each: each[0] if each["rank"] == "1" else "\n" * each[0].count("\n"), text)
    return FirstOutputs(kept, list(numbers)) if numbers else None


def _first_lines(text: str) -> FirstOutputs | None:
    firsts: dict[int, str] = {}
    for line in text.removesuffix("\n").split("\n"):
        if (found := _LINE.fullmatch(line)) is None:
            return None
        firsts.setdefault(int(found["number"]), without_references(found["output"], "|"))
    return FirstOutputs("".join(f"{each}\n" for each in firsts.values()), list(firsts))


def _first_objects(text: str) -> FirstOutputs | None:
    """An object is a later output if it has the tokens of the one before it, and the next rank."""
    lines, numbers, expected = [], [], None
    with suppress(
        ValueError, LookupError, TypeError, AttributeError, RecursionError
    ):  # the reader reports it
        for line in text.removesuffix("\n").split("\n"):
            record = json.loads(line)
            rank, tokens = record.get("rank", 1), record.get("tokens", record.get("words"))
            is_first = (rank, tokens) != expected or "rank" not in record
            lines.append(line if is_first else "")
            numbers += [record.get("id")] * is_first
            expected = (rank + 1, tokens)
        return FirstOutputs("\n".join([*lines, ""]), [each for each in numbers if isinstance(each, int)])
    return None
