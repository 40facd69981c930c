"""Join tokens into a line of prose, restoring the spacing that the rules took away."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto

from searncli.data.punctuation import CLOSERS, CLOSING_QUOTES, OPENERS, QUOTES
from searncli.text.rules import ELISION, ENCLITIC


class Attachment(Enum):
    """The neighbour that a token is written against, with no space between them."""

    LEFT = auto()
    RIGHT = auto()
    NEITHER = auto()


def detokenize(words: Sequence[str]) -> str:
    """Return the words as a line, with no space inside brackets and quotes or before punctuation."""
    parts = []
    previous = Attachment.RIGHT  # so that no space comes before the first word
    for word, attachment in zip(words, attachments(words), strict=True):
        joined = previous is Attachment.RIGHT or attachment is Attachment.LEFT
        parts.append(word if joined else " " + word)
        previous = attachment
    return "".join(parts)


def attachments(words: Sequence[str]) -> Iterator[Attachment]:
    """Yield each word's attachment. A quote closes the innermost open one if it can, and else opens."""
    awaited: list[str] = []  # for each open quote, the marks that would close it
    for number, word in enumerate(words, 1):
        if word in CLOSING_QUOTES and awaited and word in awaited[-1]:
            awaited.pop()
            yield Attachment.LEFT
        elif word in QUOTES and number < len(words):
            awaited.append(QUOTES[word])
            yield Attachment.RIGHT
        elif word in OPENERS or ELISION.fullmatch(word):
            yield Attachment.RIGHT
        elif word in CLOSERS or word in CLOSING_QUOTES or not word.strip(".") or ENCLITIC.fullmatch(word):
            yield Attachment.LEFT
        else:
            yield Attachment.NEITHER
