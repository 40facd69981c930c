"""Tell the user what to install, before a library that may be missing is imported."""

from collections.abc import Sequence
from importlib.util import find_spec

from searncli.runtime.errors import SearnError

_REQUIREMENTS = {"liblinear": "liblinear-official", "tokenizers": "tokenizers<1"}


def requirement_of(module: str) -> str:
    """Return what to give pip in order to get a top-level module."""
    return _REQUIREMENTS.get(module, module)


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raise SearnError unless these top-level modules are installed. `purpose` names what needs them."""
    _require(modules, purpose, f"install the extra searncli[{extra}]")


def require_full_install(purpose: str, *modules: str) -> None:
    """Do the same for the dependencies that an install for decoding leaves out."""
    _require(modules, purpose, "install searncli with all its dependencies")


def _require(modules: Sequence[str], purpose: str, remedy: str) -> None:
    if missing := [requirement_of(module) for module in modules if find_spec(module) is None]:
        names = ", ".join(missing)
        raise SearnError(f"{purpose} needs packages that are not installed: {names}; add those, or {remedy}")
