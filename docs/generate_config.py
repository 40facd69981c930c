"""Print docs/reference/config.md from the keys' declarations."""

import json
import re
from collections.abc import Iterable, Sequence

from searncli.config import Config, dump
from searncli.config.declarations import declared
from searncli.pipeline.methods import METHODS
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.sections import SECTIONS
from searncli.tasks import TASKS, task_type

SHORT_FORMS = {
    r"(?:that is )?at least (\S+) and at most ([^\s,]+)": r"\1 to \2",
    "that is ": "",
    "a whole number": "integer",
    r"\ba (number|text|path)": r"\1",
    "a list, each item": "list of",
    "names, each with": "names with",
}
OPENING = """\
# Config

<!-- Written by `make docs`. -->

A config is a YAML file of the keys below, which `--config` names. [`configs/`](../../configs) has one for
each task. Keys can be nested or dotted: `train` under `data` is `data.train`. `--set KEY=VALUE` overrides the
file, which overrides a [preset](methods.md#the-presets) and the defaults. A path is relative to the config's
file. An unknown key is an error, and so is one that your task or method does not use.

The keys of every model come first, then those of each [method](methods.md), and then those of each task. An
empty default means that the key is unset. [The last table](#defaults-that-depend-on-the-task) has the
defaults that differ between tasks."""


def cell(value: object) -> str:
    return "" if value in (None, [], {}) else f"`{value if isinstance(value, str) else json.dumps(value)}`"


def table(heading: str, columns: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    names, *lines = (f"| {' | '.join(line)} |" for line in [columns, *rows])
    return "\n".join([f"## {heading}", "", names, "|---" * len(columns) + "|", *lines])


def plain(default: object) -> object:
    return json.loads(json.dumps(default))  # which turns tuples into lists


def brief(values: str) -> str:
    """Shorten the words in which an error message describes a key's values."""
    for pattern, short in SHORT_FORMS.items():
        values = re.sub(pattern, short, values)
    return values


def keys(heading: str, section: type, prefix: str = "") -> str:
    rows = (
        [
            cell(key.full_name(prefix, field)),
            brief(key.expected(key.kind)),
            cell(plain(key.default)),
            key.help,
        ]
        for field, key in declared(section).items()
    )
    return table(heading, ["Key", "Values", "Default", "Meaning"], rows)


def title(prefix: str) -> str:
    users = [cell(method) for method, entry in METHODS.items() if prefix in entry.sections]
    return f"{prefix}, for method {' or '.join(users)}" if users else prefix or "General"


def defaults_of(task: str) -> dict[str, object]:
    """Of every section, where a model saves only those that its method uses."""
    resolved = ResolvedConfig.of(Config.of({"task": task}, ""))
    sections = (dump(resolved.sections[prefix], prefix) for prefix in SECTIONS)
    return {name: value for section in sections for name, value in section.items()}


def task_defaults() -> str:
    general = {
        key.full_name(prefix, field): plain(key.default)
        for prefix, each in SECTIONS.items()
        for field, key in declared(each).items()
    }
    saved = list(map(defaults_of, TASKS))
    names = [
        name
        for name in general
        if name != "task" and any(s.get(name, general[name]) != general[name] for s in saved)
    ]
    rows = ([cell(name), *(cell(settings[name]) for settings in saved)] for name in names)
    return table("Defaults that depend on the task", ["Key", *map(cell, TASKS)], rows)


def page() -> str:
    parts = [OPENING, *(keys(title(prefix), section, prefix) for prefix, section in SECTIONS.items())]
    for section in dict.fromkeys(task_type(task).info.settings_type for task in TASKS):
        names = [task for task in TASKS if task_type(task).info.settings_type is section]
        if declared(section):
            parts.append(keys(f"Task {' and '.join(names)}", section))
    return "\n\n".join([*parts, task_defaults()])


if __name__ == "__main__":
    print(page())
