"""Word alignments of parallel text, and their Pharaoh notation."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from searncli.runtime.arrays import Ints, offsets_of, owners, select_runs
from searncli.runtime.errors import SearnError
from searncli.tasks.translation.tables.text import Text

Link: TypeAlias = tuple[int, int]  # a source position and a target position

_PHARAOH = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


@dataclass(frozen=True)
class Links:
    """The word alignment of each sentence pair, as a ragged array of links."""

    offsets: Ints  # [sentence + 1]
    source: Ints  # [link]; a position in its sentence, from 0
    target: Ints  # [link]

    @classmethod
    def of(cls, sentences: Iterable[set[Link]]) -> Links:
        lengths: list[int] = []
        positions: list[int] = []
        for links in sentences:
            lengths.append(len(links))
            positions += [position for link in sorted(links) for position in link]
        source, target = np.array(positions, np.int64).reshape(-1, 2).T.copy()
        return cls(offsets_of(np.array(lengths, np.int64)), source, target)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, sentences: Ints) -> Links:
        offsets, links = select_runs(self.offsets, sentences)
        return Links(offsets, self.source[links], self.target[links])

    def tokens(self, source: Text, target: Text) -> tuple[Ints, Ints]:
        """Return each link's source token and target token, as indices into the whole texts."""
        sentence = owners(self.offsets)
        return source.offsets[sentence] + self.source, target.offsets[sentence] + self.target


def parse_links(lines: Sequence[str], source: Text, target: Text, name: str) -> Links:
    """Read a line such as `0-0 1-2` for each sentence pair. Messages call the file `name`."""
    if len(lines) != len(source):
        raise SearnError(
            f"{name}: {len(lines):,} lines of links for {len(source):,} sentence pairs; "
            "give one line for each pair, empty if it has no links"
        )
    sizes = zip(source.lengths.tolist(), target.lengths.tolist(), strict=True)
    return Links.of(
        {_parse_link(token, size, f"{name}:{number}") for token in line.split()}
        for number, (line, size) in enumerate(zip(lines, sizes, strict=True), 1)
    )


def _parse_link(token: str, size: tuple[int, int], where: str) -> Link:
    match = _PHARAOH.fullmatch(token)
    if not match:
        raise SearnError(f"{where}: {token!r} is not a link; write source-target positions, as in 0-0 1-2")
    source, target = int(match[1]), int(match[2])
    if source >= size[0] or target >= size[1]:
        raise SearnError(
            f"{where}: the link {token} lies outside a pair of {size[0]} and {size[1]} words; "
            "count from 0, put the source first, and align the same tokens that are trained on"
        )
    return source, target
