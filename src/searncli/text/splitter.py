"""The interface through which all prose is split, and functions on the offsets that it returns."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import Protocol

import numpy as np

from searncli.data import Column, Corpus
from searncli.data.blanks import SingleSpaced, code_points
from searncli.data.split_text import SplitText
from searncli.runtime.arrays import Bools, Ints

# A splitter may look past this many spaces on either side of a place, and no further. That bound is what
# lets a reader hand on a sentence before the rest of the input has arrived.
CONTEXT = 3


class Splitter(Protocol):
    """A splitter finds the tokens and sentences of a text, by rules or by a trained model."""

    def split(self, text: str) -> tuple[Ints, Bools]:
        """Return the offset at which each token ends, and whether a sentence ends with that token.

        Both arrays are [token]. The text has single spaces between words, and a line feed after each
        paragraph. For example, "Go. Now\\n" gives [2, 3, 7] and [False, True, True].
        """

    def expand(self, tokens: Corpus) -> Column | None:
        """Return each token's syntactic words, joined by WORD_BREAK, as French `du` has `de` and `le`.

        None means that every token is one word.
        """


def tokenize(line: str, splitter: Splitter) -> list[str]:
    """Return the tokens that the splitter finds in one line, in which only spaces and tabs are blanks."""
    text = " ".join(re.findall(r"[^ \t]+", line))
    ends, _ = splitter.split(text + "\n")
    return [text[start:end].lstrip(" ") for start, end in pairwise([0, *ends.tolist()])]


def gaps_after(text: str, ends: Ints) -> Ints:
    """Return the gap at each of these offsets: 0 for none, 1 for a space and 2 for a paragraph's end."""
    following = code_points(text)[ends]
    gaps: Ints = (following == ord(" ")) + 2 * (following == ord("\n"))
    return gaps


def starts_of(ends: Ints, gaps: Ints) -> Ints:
    """Return where each of a text's consecutive tokens starts, given their ends and the gaps after them."""
    return np.append(0, ends + (gaps > 0))[:-1]


def split_text(original: str, splitter: Splitter, wrapped: bool) -> SplitText:
    """Return the tokens and sentences of a text that ends with a blank line.

    A line break ends a sentence, unless the text is `wrapped`.
    """
    spaced = SingleSpaced.of(original, wrapped)
    if not spaced.text:
        return SplitText(original, spaced.places, spaced.places, np.zeros(1, np.int64))
    ends, ends_sentence = splitter.split(spaced.text)
    starts = starts_of(ends, gaps_after(spaced.text, ends))
    offsets = np.append(0, np.flatnonzero(ends_sentence) + 1)
    return SplitText(original, spaced.places[starts], spaced.places[ends - 1] + 1, offsets)


def with_words(split: SplitText, splitter: Splitter) -> SplitText:
    """Return the split text with the words of its multiword tokens."""
    if not len(split.starts):
        return split
    origin = np.zeros_like(split.starts)
    words = splitter.expand(
        Corpus(split.offsets, {"form": split.tokens}, Column(["<prose>"], origin), origin)
    )
    return split if words is None else replace(split, spelt_out=words)
