"""Limit what a reader holds while it waits for the end of a sentence, which may never come."""

from dataclasses import dataclass

from searncli.runtime.errors import SearnError

# Well above what a sentence of `data.max_length` words needs, in any format.
MAX_CHARACTERS = 20_000_000
MAX_LINES = 1_000_000


@dataclass
class SizeGuard:
    """A size guard counts the lines and characters of an unfinished sentence, and refuses too many.

    It counts whole batches, which is cheap and near enough.
    """

    remedy: str  # the advice that ends the error message
    lines: int = 0
    characters: int = 0

    def add(self, texts: list[str], where: str) -> None:
        """Count more lines of the sentence that begins at `where`, and raise SearnError at a limit."""
        self.lines += len(texts)
        self.characters += sum(map(len, texts))
        if self.lines > MAX_LINES or self.characters > MAX_CHARACTERS:
            size = f"{MAX_LINES:,} lines" if self.lines > MAX_LINES else f"{MAX_CHARACTERS:,} characters"
            raise SearnError(f"{where}: the sentence that begins here has no end in {size}; {self.remedy}")

    def clear(self) -> None:
        """Start again, since the sentence has ended."""
        self.lines = self.characters = 0
