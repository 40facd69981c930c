"""The `features` section of a config."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from searncli.config import key

ENCODER = "encoder"  # the attribute by which templates read an encoder's vector


def _check_patterns(patterns: Mapping[str, str]) -> Mapping[str, str]:
    for name, pattern in patterns.items():
        if not name.isidentifier():
            raise ValueError(f"{name!r} cannot name a pattern; use letters, digits and underscores")
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"{pattern[:200]!r} is not a regular expression: {error}") from None
    return patterns


def _check_names(paths: Mapping[str, str]) -> Mapping[str, str]:
    for name in paths:
        if not re.fullmatch(r"[^\W\d]\w*", name):
            raise ValueError(f"{name!r} cannot name a gazetteer; use letters, digits and underscores")
    return paths


def split_roles(roles: tuple[str, ...]) -> tuple[str, ...]:
    """Split any item that lists several roles between commas, such as `price,weight`."""
    return tuple(role.strip() for text in roles for role in text.split(","))


@dataclass(frozen=True)
class FeatureSettings:
    """The keys that choose a model's templates and resources."""

    extend: tuple[tuple[str, ...], ...] = key((), "Feature templates to add to the task's default ones.")
    replace: tuple[tuple[str, ...], ...] | None = key(
        None, "Feature templates to use in place of the task's default ones."
    )
    patterns: Mapping[str, str] = key(
        {}, "Named regular expressions. Templates can then use `w.NAME`.", parse=_check_patterns
    )
    min_count: int = key(
        1,
        "Keep a feature only if at least this many training sentences have it. If there are fewer "
        "sentences than this, all of them must have it.",
        minimum=1,
    )
    pruning: float = key(
        0.0005,
        "How much accuracy a linear classifier may give up for a smaller and faster model. A feature's "
        "effect is the sum of its squared weights, times the sentences that have it. Those of least effect "
        "are dropped until this share of the total is gone, or 20,000 are left. A network is not pruned.",
        minimum=0,
        maximum=1,
    )
    numeric: tuple[str, ...] = key(
        (), "The names of the input columns to read as real values, and not as strings.", parse=split_roles
    )
    gazetteers: Mapping[str, str] = key(
        {},
        "Named files with one entry on each line. Templates can then use `w.NAME`.",
        path=True,
        parse=_check_names,
    )
    clusters: str | None = key(
        None, "A file of Brown clusters. Templates can then use `w.cluster`.", path=True
    )
    vectors: str | None = key(
        None, "A text or binary file of word vectors. Templates can then use `w.vector`.", path=True
    )
    vector_size: int = key(
        50, "Reduce the word vectors to at most this many principal components.", minimum=1, maximum=10_000
    )
    encoder: str | None = key(
        None,
        "A pretrained transformer whose vectors of words serve as features: its name on the Hugging Face "
        "Hub, perhaps with `@REVISION`, or a folder. It needs the extra `searncli[encoder-runtime]`.",
        path=True,
        or_name=True,
    )
    encoder_layers: tuple[int, ...] = key(
        (),
        "The layers of the encoder to read. By default they are 4 and 8 of twelve, or 3 and 5 of six, "
        "and for the network of `intent` also 0. "
        "Layer 0 is its table of word pieces, which costs only a look-up.",
        minimum=0,
    )
    encoder_precision: str = key(
        "int8",
        "The precision of the encoder's weights. `float32` is exact, but slower and four times the size.",
        choices=("int8", "float32"),
    )

    @property
    def attributes(self) -> set[str]:
        """Return the columns, marks and spellings that the user's templates name."""
        atoms = (atom for template in (*self.extend, *(self.replace or ())) for atom in template)
        return {name for atom in atoms for name in atom.split(".")[1:]}
