"""The config sections `ilp` and `constraints`."""

from dataclasses import dataclass

from searncli.config import Config, dump, key
from searncli.runtime.errors import SearnError


@dataclass(frozen=True)
class IlpSettings:
    """The keys of the `ilp` section."""

    time_limit: float = key(
        10.0,
        "The seconds allowed for each sentence. After that, the best output so far is used, with a warning.",
        above=0,
    )


def _pairs(items: tuple[tuple[str, ...], ...]) -> tuple[tuple[str, ...], ...]:
    if any(len(item) != 2 for item in items):
        raise ValueError("give a list of pairs, as in [[A, B]] where A requires B")
    return items


@dataclass(frozen=True)
class Constraints:
    """The hard constraints on every output, in terms of the names of labels."""

    at_most_once: tuple[str, ...] = key((), "Tags, or types of chunk, that a sentence may have at most once.")
    at_least_once: tuple[str, ...] = key((), "Tags, or types of chunk, that every sentence must have.")
    requires: tuple[tuple[str, ...], ...] = key(
        (), "Pairs `[A, B]`: a sentence that has A must have B too.", parse=_pairs
    )
    once_per_head: tuple[str, ...] = key(
        (), "Relations that a head may have at most once. `nsubj` covers its subtypes, such as `nsubj:pass`."
    )

    @property
    def keys(self) -> list[str]:
        """The config keys of the constraints that are set."""
        return [name for name, value in dump(self, "constraints").items() if value]

    def check_use(self, config: Config, method: str, inference: str) -> None:
        """Refuse constraints that this method or this kind of inference would ignore."""
        for name in self.keys:
            if (name == "constraints.once_per_head") != (method == "arc-factored"):
                raise SearnError(f"{config.where(name)}: {method} does not use {name}; remove it")
            if inference != "ilp":
                raise SearnError(
                    f"{config.where(name)}: inference={inference} cannot enforce {name}; "
                    "set inference=ilp, or remove it"
                )
