"""Find a CoNLL-U sentence's ids and its text in its lines, and the offsets of its words in that text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from searncli.data.documents import locate_words
from searncli.data.spans import Extent
from searncli.data.tokens import NO_SPACE
from searncli.io.formats.blocks import SentenceText
from searncli.io.formats.writing import FORM, ID, MISC

NEW_DOCUMENT = re.compile(r"# *newdoc(?: +id *= *(.*))?")
_COMMENT = re.compile(r"# *(text|sent_id) *= ?(.*)")
_RANGE = re.compile(r" *[0-9]+-([0-9]{1,9}) *")


class _Token(NamedTuple):
    """A token is what stands in the text for one word, or for the several words of a multiword token."""

    form: str
    words: Sequence[str]
    space_after: bool


def as_written(sentence: SentenceText, lines: Sequence[str], row: int) -> SentenceText:
    """Return the sentence whose first word is on line `row`, with the id and the text that its lines give.

    Where they have no text, or one that does not match the tokens, the text is made by joining those.
    """
    comments, tokens = _read_sentence(lines, row, sentence.words)
    forms = [token.form for token in tokens]
    text = comments.get("text", "")
    if (extents := locate_words(forms, text)) is None:
        text = "".join([*(token.form + " " * token.space_after for token in tokens[:-1]), *forms[-1:]])
        extents = locate_words(forms, text) or []
    offsets: list[Extent] = []
    for token, (start, end) in zip(tokens, extents, strict=True):
        # No part of `du` is `de` or `le`, so each of those words gets the whole token.
        inner = locate_words(token.words, token.form) or [(0, end - start)] * len(token.words)
        offsets += [(start + first, start + last) for first, last in inner]
    return sentence._replace(text=text, offsets=offsets, sent_id=comments.get("sent_id", sentence.sent_id))


def _read_sentence(
    lines: Sequence[str], row: int, words: Sequence[str]
) -> tuple[dict[str, str], list[_Token]]:
    """Return the comments `text` and `sent_id`, where there are any, and the tokens."""
    while row and lines[row - 1]:
        row -= 1
    comments, tokens = {}, []
    done = 0  # how many words are in `tokens`
    while done < len(words):
        line = lines[row]
        row += 1
        if line.startswith("#"):
            if found := _COMMENT.fullmatch(line):
                comments[found[1]] = found[2]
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
    return comments, tokens
