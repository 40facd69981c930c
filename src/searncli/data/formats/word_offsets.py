"""Each sentence's text as its input has it, and where in that text its words lie."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from searncli.data.formats.conllu import ConlluDocument
from searncli.data.formats.documents import Document
from searncli.data.formats.plain_text import TextDocument
from searncli.data.formats.writing import FORM, ID, MISC

_TEXT = re.compile(r"# *text *= ?(.*)")
_RANGE = re.compile(r" *[0-9]+-([0-9]{1,9}) *")


@dataclass(frozen=True)
class Surface:
    text: str
    words: Sequence[str]
    offsets: list[tuple[int, int]]  # [word]; in code points, with the end exclusive


@dataclass(frozen=True)
class _Token:
    """What stands in the text for one word, or for the several of a multiword token."""

    form: str
    words: Sequence[str]
    space_after: bool = True


def surfaces(document: Document) -> Iterator[Surface]:
    """One for each sentence."""
    spellings = document.spellings.strings()
    # The words of prose have lines only once it is written.
    lines = document.annotated({}).split("\n") if isinstance(document, ConlluDocument) else []
    for sentence, (start, end) in enumerate(pairwise(document.corpus.offsets.tolist())):
        words = spellings[start:end]
        if isinstance(document, ConlluDocument):
            text, tokens = _of_conllu(lines, int(document.rows[start]), words)
        else:
            text = document.lines[sentence] if isinstance(document, TextDocument) else None
            tokens = [_Token(word, [word]) for word in words]
        if text is None or (offsets := _located(tokens, text)) is None:
            spaced = (token.form + " " * token.space_after for token in tokens[:-1])
            text = "".join([*spaced, *(token.form for token in tokens[-1:])])
            offsets = _located(tokens, text)
            assert offsets is not None
        yield Surface(text, words, offsets)


def _of_conllu(lines: Sequence[str], row: int, words: Sequence[str]) -> tuple[str | None, list[_Token]]:
    """The `# text` and the tokens of the sentence whose first word is on this line."""
    while row and lines[row - 1]:
        row -= 1
    text, tokens, done = None, [], 0
    while done < len(words):
        line, row = lines[row], row + 1
        if line.startswith("#"):
            text = found[1] if (found := _TEXT.fullmatch(line)) else text
            continue
        fields = line.split("\t")
        joined = _RANGE.fullmatch(fields[ID])
        last = int(joined[1]) if joined else 0 if "." in fields[ID] else int(fields[ID])
        if last > done:  # else an empty node, or a word of a multiword token
            glued = len(fields) > MISC and "SpaceAfter=No" in fields[MISC].split("|")
            tokens.append(_Token(fields[FORM], words[done:last], not glued))
            done = last
    return text, tokens


def _located(tokens: Sequence[_Token], text: str) -> list[tuple[int, int]] | None:
    """None unless the text is these tokens, with only white space between them."""
    offsets, place = [], 0
    for token in tokens:
        while not text.startswith(token.form, place):
            if not text[place : place + 1].isspace():
                return None
            place += 1
        if "".join(token.words) == token.form:
            for word in token.words:
                offsets.append((place, place := place + len(word)))
        else:  # as `du` is `de le`: no part of it is either word
            offsets += [(place, place := place + len(token.form))] * len(token.words)
    return None if text[place:].strip() else offsets
