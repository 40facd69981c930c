"""Bounds on what a reader holds while it waits for an end that may never come."""

from dataclasses import dataclass

from searncli.runtime.errors import SearnError

# Well above what a sentence of `data.max_length` words needs, in any format.
MAX_CHARACTERS = 20_000_000
MAX_LINES = 1_000_000


@dataclass
class SizeGuard:
    """The size of an unfinished sentence. It is counted by the batch, which is cheap and near enough."""

    remedy: str
    lines: int = 0
    characters: int = 0

    def add(self, texts: list[str], where: str) -> None:
        """`where` is the sentence's start."""
        self.lines += len(texts)
        self.characters += sum(map(len, texts))
        if self.lines > MAX_LINES or self.characters > MAX_CHARACTERS:
            size = f"{MAX_LINES:,} lines" if self.lines > MAX_LINES else f"{MAX_CHARACTERS:,} characters"
            raise SearnError(f"{where}: the sentence that begins here has no end in {size}; {self.remedy}")

    def clear(self) -> None:
        self.lines = self.characters = 0
