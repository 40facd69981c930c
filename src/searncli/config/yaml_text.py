"""YAML text to dotted keys, read from the parser's events so that no tag ever builds an object."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from searncli.config.values import Value
from searncli.runtime.errors import SearnError

MAX_DEPTH = 16
HARMLESS_TAGS = {
    None,
    "!",
    *(f"tag:yaml.org,2002:{tag}" for tag in ("str", "int", "float", "bool", "seq", "map")),
}


def read_keys(text: str, name: str, folder: Path | None) -> dict[str, Value]:
    """Every key of a document, with sections flattened: `searn: {beta: 1}` gives `searn.beta`."""
    reader = _Reader(text, name, folder, numbered=True)
    with reader.document() as first:
        if isinstance(first, yaml.MappingStartEvent):
            reader.section("", depth=1)
        elif first is not None and reader.value(first, depth=1).content:
            raise SearnError(
                f"{reader.where(first)}: this does not look like a config; write `key: value` lines"
            )
    return reader.keys


def read_list(text: str, origin: str) -> Value:
    """A list on one line, such as `[a, [b, c]]`."""
    reader = _Reader(text, origin, None, numbered=False)
    with reader.document() as first:
        assert first is not None, "the text starts with a bracket"
        return reader.value(first, depth=1)


class _Reader:
    def __init__(self, text: str, name: str, folder: Path | None, *, numbered: bool) -> None:
        self.text, self.name, self.folder, self.numbered = text, name, folder, numbered
        self.events: Iterator[yaml.Event] = yaml.parse(text, yaml.BaseLoader)
        self.keys: dict[str, Value] = {}

    @contextmanager
    def document(self) -> Iterator[yaml.Event | None]:
        """Yield the first event of the only document, if any, and put the parser's errors in our words."""
        try:
            self.take()
            if not isinstance(self.take(), yaml.DocumentStartEvent):
                yield None
                return
            yield self.take()
            self.take()
            if isinstance(event := self.take(), yaml.DocumentStartEvent):
                raise SearnError(f"{self.where(event)}: a second YAML document starts here; keep one")
        except yaml.MarkedYAMLError as error:
            raise SearnError(self.explain(error)) from None
        except yaml.reader.ReaderError as error:
            where = self.at(self.text.count("\n", 0, error.position))
            raise SearnError(
                f"{where}: YAML forbids the character {self.text[error.position]!r}; remove it"
            ) from None
        except (ValueError, OverflowError):  # PyYAML lets these out for an escape such as "\UFFFFFFFF".
            raise SearnError(f"{self.name}: a backslash escape is out of range; use single quotes") from None

    def section(self, prefix: str, depth: int) -> None:
        seen: dict[str, str] = {}
        while not isinstance(event := self.take(), yaml.MappingEndEvent):
            where = self.where(event)
            if not isinstance(event, yaml.ScalarEvent) or not event.value:
                raise SearnError(f"{where}: a key must be a name; write `key: value`")
            name = prefix + event.value
            if first := self.keys[name].where if name in self.keys else seen.get(name):
                raise SearnError(f"{where}: {name} is repeated (first at {first}); keep one")
            seen[name] = where
            if isinstance(event := self.take(), yaml.MappingStartEvent):
                self.section(name + ".", self.deeper(event, depth))
            else:
                self.keys[name] = Value(self.value(event, depth).content, where, self.folder)

    def value(self, event: yaml.Event, depth: int) -> Value:
        if isinstance(event, yaml.ScalarEvent):
            return Value(event.value, self.where(event), self.folder)
        if not isinstance(event, yaml.SequenceStartEvent):
            raise SearnError(
                f"{self.where(event)}: a list cannot hold `key: value`; quote an item with a colon"
            )
        depth = self.deeper(event, depth)
        items = []
        while not isinstance(item := self.take(), yaml.SequenceEndEvent):
            items.append(self.value(item, depth))
        return Value(tuple(items), self.where(event), self.folder)

    def take(self) -> yaml.Event:
        event = next(self.events)
        if isinstance(event, yaml.AliasEvent):
            raise SearnError(
                f"{self.where(event)}: aliases (*{event.anchor}) are not read; write the value out"
            )
        if (tag := getattr(event, "tag", None)) not in HARMLESS_TAGS:
            raise SearnError(f"{self.where(event)}: tags ({tag}) are not read; remove it, or quote the value")
        return event

    def deeper(self, event: yaml.Event, depth: int) -> int:
        if depth >= MAX_DEPTH:
            raise SearnError(f"{self.where(event)}: nested more than {MAX_DEPTH} deep; no key needs that")
        return depth + 1

    def explain(self, error: yaml.MarkedYAMLError) -> str:
        assert error.problem_mark is not None
        line, index = error.problem_mark.line, error.problem_mark.index
        if self.text[index : index + 1] == "\t":
            return f"{self.at(line)}: YAML does not allow a tab here; use spaces"
        # An open bracket or quote, or a missing colon, is noticed only on a later line.
        if error.context_mark is not None and "block" not in (error.context or ""):
            line = error.context_mark.line
        return (
            f"{self.at(line)}: not valid YAML ({error.problem}); "
            "check the indentation and brackets, and put single quotes around a value with punctuation"
        )

    def where(self, event: yaml.Event) -> str:
        assert event.start_mark is not None
        return self.at(event.start_mark.line)

    def at(self, line: int) -> str:
        return f"{self.name}:{line + 1}" if self.numbered else self.name
