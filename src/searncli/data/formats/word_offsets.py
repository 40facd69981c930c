"""Find each sentence's text as the input has it, and the offsets of its words in that text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from searncli.data.formats.conllu import ConlluDocument
from searncli.data.formats.documents import Document
from searncli.data.formats.plain_text import TextDocument
from searncli.data.formats.writing import FORM, ID, MISC
from searncli.data.tokens import NO_SPACE

_TEXT = re.compile(r"# *text *= ?(.*)")
_RANGE = re.compile(r" *[0-9]+-([0-9]{1,9}) *")


@dataclass(frozen=True)
class SentenceText:
    """A sentence's text, with its words and where each of them lies."""

    text: str
    words: Sequence[str]
    offsets: list[tuple[int, int]]  # [word]; in code points, with the end exclusive


@dataclass(frozen=True)
class _Token:
    """A token is what stands in the text for one word, or for the several words of a multiword token."""

    form: str
    words: Sequence[str]
    space_after: bool = True


def sentence_texts(document: Document) -> Iterator[SentenceText]:
    """Yield the text of each sentence.

    Where the input has no text, or one that does not match its tokens, the text is made by joining them.
    """
    spellings = document.spellings.strings()
    # The words of prose have lines only once it is written.
    lines = document.annotated({}).split("\n") if isinstance(document, ConlluDocument) else []
    for sentence, (start, end) in enumerate(pairwise(document.corpus.offsets.tolist())):
        words = spellings[start:end]
        if isinstance(document, ConlluDocument):
            text, tokens = _conllu_tokens(lines, int(document.rows[start]), words)
        else:
            text = document.lines[sentence] if isinstance(document, TextDocument) else None
            tokens = [_Token(word, [word]) for word in words]
        if text is None or (offsets := _find_offsets(tokens, text)) is None:
            spaced = (token.form + " " * token.space_after for token in tokens[:-1])
            text = "".join([*spaced, *(token.form for token in tokens[-1:])])
            offsets = _find_offsets(tokens, text)
            assert offsets is not None
        yield SentenceText(text, words, offsets)


def _conllu_tokens(lines: Sequence[str], row: int, words: Sequence[str]) -> tuple[str | None, list[_Token]]:
    """Return the `# text`, if any, and the tokens of the sentence whose first word is on line `row`."""
    while row and lines[row - 1]:
        row -= 1
    text = None
    tokens = []
    done = 0  # how many words are in `tokens`
    while done < len(words):
        line = lines[row]
        row += 1
        if line.startswith("#"):
            if found := _TEXT.fullmatch(line):
                text = found[1]
            continue
        fields = line.split("\t")
        if "." in fields[ID]:  # an empty node
            continue
        multiword = _RANGE.fullmatch(fields[ID])
        last = int(multiword[1] if multiword else fields[ID])
        if last > done:  # else it is a word of a multiword token
            glued = len(fields) > MISC and NO_SPACE in fields[MISC].split("|")
            tokens.append(_Token(fields[FORM], words[done:last], not glued))
            done = last
    return text, tokens


def _find_offsets(tokens: Sequence[_Token], text: str) -> list[tuple[int, int]] | None:
    """Return each word's offsets, or None unless the text is these tokens with white space between them."""
    offsets = []
    place = 0
    for token in tokens:
        while not text.startswith(token.form, place):
            if not text[place : place + 1].isspace():
                return None
            place += 1
        if "".join(token.words) == token.form:
            for word in token.words:
                offsets.append((place, place + len(word)))
                place += len(word)
        else:  # no part of `du` is `de` or `le`, so each word gets the whole token
            offsets += [(place, place + len(token.form))] * len(token.words)
            place += len(token.form)
    return None if text[place:].strip() else offsets
