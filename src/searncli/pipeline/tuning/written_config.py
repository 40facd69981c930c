"""A config as the text of a config file."""

import os
from pathlib import Path

import yaml

from searncli.config import JSON
from searncli.data.formats.parallel import files_of
from searncli.pipeline.resolved_config import ResolvedConfig


def config_text(resolved: ResolvedConfig, folder: Path) -> str:
    """The keys that the user gave, for a file in this folder."""
    values = resolved.given(lambda path: _relative(path, folder.resolve()))
    return "".join(_line(name, values[name]) for name in sorted(values, key=lambda each: each != "task"))


def _line(name: str, value: JSON) -> str:
    entry = {name: "" if value is None else value}  # a key of any type is unset by a blank
    style = None if isinstance(value, list) else False
    return yaml.safe_dump(entry, default_flow_style=style, allow_unicode=True, width=10**6)


def _relative(path: str, folder: Path) -> str:
    """`SOURCE,TARGET` names two files; a comma in the name of a model to be written parts nothing."""
    files = files_of(path) if all(map(os.path.isfile, files_of(path))) else [path]
    return ",".join(_from(folder, Path(file)) for file in files)


def _from(folder: Path, file: Path) -> str:
    """Through the links that the user named, unless a `..` would then lead elsewhere."""
    real = file.parent.resolve() / file.name
    route = os.path.relpath(file, folder)
    if (folder / route).resolve() != real.resolve():
        route = os.path.relpath(real, folder)
    return os.curdir + os.sep + route if route.startswith(("~", "-")) else route
