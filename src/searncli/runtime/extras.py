"""Tell the user what to install, before a library that may be missing is imported."""

from importlib.util import find_spec

from searncli.runtime.errors import SearnError


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raise SearnError unless these top-level modules are installed. `purpose` names what needs them."""
    _require(modules, purpose, f"install the extra searncli[{extra}]")


def require_full_install(purpose: str, *modules: str) -> None:
    """Do the same for the dependencies that an install for decoding leaves out."""
    _require(modules, purpose, "install searncli with all its dependencies, without --no-deps")


def _require(modules: tuple[str, ...], purpose: str, remedy: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise SearnError(f"{purpose} needs the package {module}, which is not installed; {remedy}")
