"""Finds a user's class from a task's name. No other module imports a user's code."""

import sys
from contextlib import suppress
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import Any

from searncli.runtime.errors import SearnError
from searncli.tasks.user.faults import fault

GROUP = "searncli.tasks"


def installed_class(name: str) -> type[Any] | None:
    """Return the class of the entry point with this name or this target, or None.

    A model file may ask for such a class, since the user chose to install it.
    """
    from importlib.metadata import entry_points

    for entry in entry_points(group=GROUP):
        if name in (entry.name, entry.value):
            return _class_at(entry.value)
    return None


def named_class(name: str) -> type[Any]:
    """Import `module:Class` as the user wrote it. A name from a model file must never get here."""
    folder = str(Path.cwd())
    sys.path.insert(0, folder)
    invalidate_caches()
    try:
        return _class_at(name)
    finally:
        with suppress(ValueError):
            sys.path.remove(folder)
        if folder not in sys.path:  # last, so that workers find it, and it hides no library
            sys.path.append(folder)


def _class_at(name: str) -> type[Any]:
    module_name, _, member = name.partition(":")
    if module_name.endswith(".py") or not all(map(str.isidentifier, f"{module_name}.{member}".split("."))):
        raise SearnError(f"{name!r} is not MODULE:CLASS; for Fold in tasks/rna.py, write tasks.rna:Fold")
    try:
        module = import_module(module_name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
            raise SearnError(
                f"{name}: there is no module {module_name}; run from its folder, or add that to PYTHONPATH"
            ) from None
        raise fault(error, f"importing {module_name}") from error
    found: object = module
    for part in member.split("."):
        found = getattr(found, part, None)
    if not isinstance(found, type):
        raise SearnError(f"{getattr(module, '__file__', name)}: this has no class {member}; check the name")
    return found
