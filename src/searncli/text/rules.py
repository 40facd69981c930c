"""The rules that split prose by its punctuation, for `--raw` and for translation's `data.raw` alike.

Only marks whose spacing `detokenize` can restore are split off. The rest (`3.5`, `e-mail`, `$5`, a URL)
stay in their word, so the rules need to know no language.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from searncli.data.corpus import Corpus
from searncli.data.punctuation import APOSTROPHES, BRACKETS, CLOSING_QUOTES, STOPS, peel
from searncli.runtime.arrays import Bools, Ints


def _any_of(marks: Iterable[str]) -> str:
    """Return a regular expression that matches any one of these characters."""
    return f"[{re.escape(''.join(sorted(marks)))}]"


ENCLITIC = re.compile(rf"[{APOSTROPHES}](?:s|t|m|d|ll|re|ve)", re.IGNORECASE)  # don't, geht's
ELISION = re.compile(rf"(?:[cdjlmnst]|qu)[{APOSTROPHES}]", re.IGNORECASE)  # l'eau, qu'il
_CLITICS = re.compile(rf"({ELISION.pattern}(?=\w))?(.*?\w)({ENCLITIC.pattern})?", re.IGNORECASE)
_MARK = re.compile(r"\.+|.", re.DOTALL)  # a run of full stops is one token

_INITIAL = r"(?:[^\W\d]\.)"  # a letter and a full stop
_ACRONYM = re.compile(rf"{_INITIAL}{{2,}}")  # U.S. and z.B., which keep their last full stop
_INITIALS = re.compile(rf"\W*{_INITIAL}+")  # those and a lone J., after which no sentence ends

# The marks that may follow a stop within its sentence. The two quotes that are left out mostly open.
_AFTER_STOP = _any_of({*BRACKETS, *CLOSING_QUOTES, *"」』\uff09"} - {"\u2018", "\u2039"}) + "*"
_POSSIBLE_END = re.compile(
    # A word with a stop, before a space. Its start is tried only once, so a long word takes linear time.
    rf"(?<![^ \n])[^ \n]*{_any_of(STOPS | {'…'})}{_AFTER_STOP}(?= )"
    r"|(?=\n)"  # the end of a paragraph
    rf"|[。\uff01\uff1f]+{_AFTER_STOP}"  # a Chinese or Japanese stop, which needs no space
)
_NEXT_LETTER = re.compile(r" [^\w \n]*(\w)")


@dataclass(frozen=True)
class RuleSplitter:
    """A splitter that goes by punctuation, and by a model's vocabulary if it is given one."""

    known: Collection[str] = ()  # the model's words, which show its abbreviations and how it cuts clitics
    words: bool = True  # False leaves punctuation attached, for a model that splits it off itself
    sentences: bool = True  # False makes each paragraph one sentence, as a line of parallel text is

    def split(self, text: str) -> tuple[Ints, Bools]:
        """Find the sentences first, and then the tokens of each. See `Splitter.split`."""
        ends: list[int] = []
        ends_sentence: list[bool] = []
        end = 0
        for sentence_end in self._sentence_ends(text):
            pieces = re.findall(r"[^ \n]+", text[end:sentence_end])
            for token in self._tokens(pieces) if self.words else pieces:
                start = text.index(token, end)
                end = start + len(token)
                is_inner_stop = token == "." and end < sentence_end and ends[-1:] == [start]
                if is_inner_stop and self._is_abbreviation(text, ends):
                    ends[-1] = end
                else:
                    ends.append(end)
                    ends_sentence.append(end == sentence_end)
        return np.array(ends, np.int64), np.array(ends_sentence, bool)

    def expand(self, tokens: Corpus) -> None:
        """The rules make no multiword tokens."""
        return

    def _sentence_ends(self, text: str) -> Iterator[int]:
        """Yield the offset after each stop that ends no abbreviation and precedes no lower-case word."""
        if not self.sentences:
            yield from (found.start() for found in re.finditer("\n", text))
            return
        for found in _POSSIBLE_END.finditer(text):
            word = found[0]
            abbreviated = word.lstrip("([\"'“") in self._abbreviations or _INITIALS.fullmatch(word)
            following = _NEXT_LETTER.match(text, found.end())
            if not abbreviated and not (following and following[1].islower()):
                yield found.end()

    def _tokens(self, pieces: list[str]) -> list[str]:
        """Return the words, clitics and punctuation marks of a sentence's space-separated pieces."""
        tokens: list[str] = []
        quoting = False  # whether a single quote is open, so that an apostrophe after a word would close it
        for piece, following in pairwise([*pieces, ""]):
            if piece.isalnum():
                tokens.append(piece)
                continue
            before, word, after = peel(piece)
            quoting = quoting or "'" in before or "\u2018" in before
            if word and not quoting and after.startswith(tuple(APOSTROPHES)):  # the dogs' bowls
                word, after = word + after[0], after[1:]
            quoting = quoting and not any(mark in after for mark in APOSTROPHES)
            if _keeps_full_stop(word, after, following):
                word, after = word + ".", after[1:]
            tokens += [*before, *self._without_clitics(word), *_MARK.findall(after)]
        return tokens

    def _without_clitics(self, word: str) -> list[str]:
        """Return the word's parts: any elided word such as `l'`, the stem, and any enclitic such as `'s`."""
        parts = _CLITICS.fullmatch(word)
        elided, stem, enclitic = parts.groups("") if parts else ("", word, "")
        if enclitic:
            stem, enclitic = self._recut(stem, enclitic)
        return [part for part in (elided, stem, enclitic) if part]

    def _recut(self, stem: str, enclitic: str) -> tuple[str, str]:
        """Cut as the model's words do: `don't` whole, `do` and `n't`, or `don` and `'t`.

        A cut fits if the model knows its ending. Of several, one with a known stem wins, and then the
        longest ending. No other cut is tried, since it would find `it's` in `bandit's`.
        """
        cuts = [(stem[:place], stem[place:] + enclitic) for place in (0, len(stem) - 1, len(stem))]
        fitting = [cut for cut in cuts if _fold(cut[1]) in self._folded]
        return max(fitting, key=lambda cut: _fold(cut[0]) in self._folded, default=(stem, enclitic))

    def _is_abbreviation(self, text: str, ends: list[int]) -> bool:
        """Return whether the model knows the last token and the full stop after it as one word."""
        start = ends[-2] if len(ends) > 1 else 0
        return text[start : ends[-1] + 1].strip() in self._abbreviations

    @cached_property
    def _abbreviations(self) -> frozenset[str]:
        return frozenset(word for word in self.known if word.endswith(".") and word[:1].isalpha())

    @cached_property
    def _folded(self) -> frozenset[str]:
        return frozenset(map(_fold, self.known))


def _keeps_full_stop(word: str, after: str, following: str) -> bool:
    """Return whether the marks `after` a word start with a full stop that abbreviates it.

    They do in an acronym, and where the sentence goes on with a comma or a lower-case word.
    """
    if not word or not after.startswith(".") or after.startswith(".."):
        return False
    goes_on = after.startswith(".,") or (after == "." and following[:1].islower())
    return goes_on or bool(_ACRONYM.fullmatch(word + "."))


def _fold(word: str) -> str:
    """Return the word in lower case and with straight apostrophes, for looking it up."""
    return word.lower().replace("’", "'")
