"""Tell the user which extra to install, before an optional library is imported."""

from importlib.util import find_spec

from searncli.runtime.errors import SearnError


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raise SearnError unless these top-level modules are installed. `purpose` names what needs them."""
    for module in modules:
        if find_spec(module) is None:
            raise SearnError(
                f"{purpose} needs the package {module}, which is not installed; "
                f"install the extra searncli[{extra}]"
            )
