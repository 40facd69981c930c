"""Print docs/config.md from the keys' declarations."""

import json
from collections.abc import Iterable

from searncli.config import Config, describe, dump
from searncli.pipeline.methods import METHODS
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.sections import SECTIONS
from searncli.tasks import TASKS, task_type

OPENING = """\
# Config

<!-- Written by `make docs`. -->

A config is YAML, nested or with dotted keys. `--set KEY=VALUE` beats the file, which beats a preset. Paths
are relative to the file. An unknown key is an error, as is one that the task or method does not use."""


def cell(value: object) -> str:
    return "" if value in (None, [], {}) else f"`{value if isinstance(value, str) else json.dumps(value)}`"


def table(heading: str, columns: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [list(columns), ["---" for _ in columns], *rows]
    return f"## {heading}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)


def keys(heading: str, section: type, prefix: str = "") -> str:
    rows = ([cell(key.name), key.type, cell(key.default), key.help] for key in describe(section, prefix))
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
    general = {key.name: key.default for prefix, each in SECTIONS.items() for key in describe(each, prefix)}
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
        parts.append(keys(f"Task {' and '.join(names)}", section))
    return "\n\n".join([*parts, task_defaults()])


if __name__ == "__main__":
    print(page())
