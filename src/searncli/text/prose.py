"""Ordinary text to the words that a model sees, and back: punctuation, spacing and sentence case.

Only marks whose spacing `detokenize` can restore are split off. The rest (`3.5`, `e-mail`, `$5`, a URL)
stay in their word, so the rules need to know no language.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise
from unicodedata import normalize

from searncli.data.corpus import Corpus

_BRACKETS = {")": "(", "]": "[", "}": "{"}
# What may close each opening quote. `“` opens in English and closes in German, and `»` goes both ways.
_QUOTES = {'"': '"', "'": "'", "“": "”", "„": "“”", "«": "»", "»": "«"}
_QUOTES |= {"\u2018": "’", "\u201a": "\u2018’", "\u2039": "\u203a", "\u203a": "\u2039"}  # the single ones
_CLOSING_QUOTES = frozenset("".join(_QUOTES.values()))
_APOSTROPHES = ("'", "’")
_STOPS = frozenset(".!?।؟")
_OPENERS = frozenset("([{¿¡")
_CLOSERS = _STOPS | {*",;:…،؛", *_BRACKETS}
_LEADING, _TRAILING = "".join(_OPENERS | _QUOTES.keys()), "".join(_CLOSERS | _CLOSING_QUOTES)

_MARK = re.compile(r"\.+|.", re.DOTALL)
_ENCLITIC = re.compile(r"['’](?:s|t|m|d|ll|re|ve)", re.IGNORECASE)  # don't, geht's
_ELISION = re.compile(r"(?:[cdjlmnst]|qu)['’]", re.IGNORECASE)  # l'eau, qu'il
_CLITICS = re.compile(rf"({_ELISION.pattern}(?=\w))?(.*?\w)({_ENCLITIC.pattern})?", re.IGNORECASE)
_INITIALS = re.compile(r"(?:[^\W\d]\.)+[^\W\d]")  # U.S, z.B
_DECADE = re.compile(r"'\d\ds")
_UNSPLIT = re.compile(r"\w\w[)\"”»]?[.,!?;।؟،][)\"”»]?$")
_PROSE_SHARE = 0.2  # of sentences. Nearly all show it in prose, and nearly none in lowercased tokens.


class _Leans(Enum):
    """The neighbour that a token is written against."""

    LEFT = auto()
    RIGHT = auto()
    NEITHER = auto()


def tokenize(line: str, recut: Callable[[str, str], Sequence[str]] | None = None) -> list[str]:
    """The line's words, clitics and punctuation marks. `recut` may move the cut before an enclitic."""
    pieces = re.findall(r"[^ \t]+", line)
    words: list[str] = []
    quoting = False  # whether a single quote is open, so that an apostrophe after a word would close it
    for piece, following in pairwise([*pieces, ""]):
        if piece.isalnum():
            words.append(piece)
            continue
        before, word, after = _peel(piece)
        quoting = quoting or "'" in before or "\u2018" in before
        if after.startswith(_APOSTROPHES) and word and not quoting:  # the dogs' bowls
            word, after = word + after[0], after[1:]
        quoting = quoting and not any(mark in after for mark in _APOSTROPHES)
        goes_on = after.startswith(".,") or (after == "." and following[:1].islower())
        if word and re.match(r"\.(?!\.)", after) and (goes_on or _INITIALS.fullmatch(word)):
            word, after = word + ".", after[1:]  # an abbreviation's full stop ends no sentence
        words += [*before, *_without_clitics(word, recut), *_MARK.findall(after)]
    return words


def detokenize(words: Sequence[str]) -> str:
    """The words as a line, with no space inside brackets and quotes or before punctuation."""
    parts, previous = [], _Leans.RIGHT
    for word, leans in zip(words, _leanings(words), strict=True):
        parts.append(word if previous is _Leans.RIGHT or leans is _Leans.LEFT else " " + word)
        previous = leans
    return "".join(parts)


def learn_casing(sentences: Iterable[Sequence[str]]) -> list[str]:
    """Each word's commonest form away from a sentence's start, sorted. A tie goes to lower case."""
    counts: Counter[str] = Counter()
    for words in sentences:
        starts = set(_starts(words))
        counts.update(word for place, word in enumerate(words) if place not in starts)
    rising = sorted(counts, key=lambda form: (counts[form], form))
    return sorted({form.lower(): form for form in rising if form.lower() != form.upper()}.values())


class Truecaser:
    """Undoes the capital that a word owes to its place, so that `The` and `the` are one word."""

    def __init__(self, forms: Iterable[str]) -> None:
        self._usual = {form.lower(): form for form in forms}

    def apply(self, words: Sequence[str]) -> list[str]:
        """With each sentence's first word in its usual form. An unknown one may be a name, and stays."""
        cased = list(words)
        for place in _starts(words):
            cased[place] = self._usual.get(words[place].lower(), words[place])
        return cased


def recase(words: Sequence[str]) -> list[str]:
    """With a capital at each sentence's start, except on the likes of `iPhone` and of addresses."""
    cased = list(words)
    for place in _starts(words):
        if words[place].islower() and not re.search(r"://|@|^www\.", words[place]):
            cased[place] = words[place].capitalize()
    return cased


def respell(line: str, written: Iterable[str]) -> str:
    """A line in NFC, with any words that it shares with `written` spelled as they are there."""
    words = (word for piece in written for word in re.split("['’]", _peel(piece)[1]))
    theirs = {composed: word for word in words if (composed := normalize("NFC", word)) != word}
    if not theirs:
        return line
    choices = "|".join(map(re.escape, sorted(theirs, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{choices})(?!\w)", lambda found: theirs[found[0]], line)


def looks_like_prose(corpus: Corpus) -> bool:
    """Whether many sentences have capitals, or end in a word with its punctuation still attached."""
    sentences = list(filter(None, corpus.sentences("form")))
    signs = sum(
        any(word != word.lower() for word in words) or bool(re.search(r"\w\w[.!?]\W*$", words[-1]))
        for words in sentences
    )
    return signs > _PROSE_SHARE * len(sentences)


def unsplit_words(words: Sequence[str]) -> list[str]:
    """The words with punctuation attached, if they are more than the marks that stand alone."""
    attached = [word for word in words if word[-1:] in _TRAILING and _UNSPLIT.search(word)]
    return attached if len(attached) > sum(word in _CLOSERS for word in words) else []


def _peel(piece: str) -> tuple[str, str, str]:
    """The marks before a word, the word, and the marks after it."""
    rest = piece if _DECADE.match(piece) else piece.lstrip(_LEADING)
    end = len(rest.rstrip(_TRAILING))
    # A bracket that opened inside the word closes inside it: `friend(s)`, or a URL.
    for mark in rest[end:]:
        if mark not in _BRACKETS or rest.count(_BRACKETS[mark], 0, end) <= rest.count(mark, 0, end):
            break
        end += 1
    return piece[: len(piece) - len(rest)], rest[:end], rest[end:]


def _without_clitics(word: str, recut: Callable[[str, str], Sequence[str]] | None) -> list[str]:
    parts = _CLITICS.fullmatch(word)
    elided, stem, ending = parts.groups("") if parts else ("", word, "")
    return list(filter(None, [elided, *(recut(stem, ending) if recut and ending else (stem, ending))]))


def _leanings(words: Sequence[str]) -> Iterator[_Leans]:
    awaited: list[str] = []  # for each open quote, the marks that would close it
    for place, word in enumerate(words, 1):
        if word in _CLOSING_QUOTES and awaited and word in awaited[-1]:
            awaited.pop()
            yield _Leans.LEFT
        elif word in _QUOTES and place < len(words):
            awaited.append(_QUOTES[word])
            yield _Leans.RIGHT
        elif word in _OPENERS or _ELISION.fullmatch(word):
            yield _Leans.RIGHT
        elif word in _CLOSERS or word in _CLOSING_QUOTES or not word.strip(".") or _ENCLITIC.fullmatch(word):
            yield _Leans.LEFT
        else:
            yield _Leans.NEITHER


def _starts(words: Sequence[str]) -> Iterator[int]:
    """The place of the first word of each sentence in a line."""
    stop = "."  # the mark that ended the last sentence, until the next one starts
    for place, (word, leans) in enumerate(zip(words, _leanings(words), strict=True)):
        if word in _STOPS:
            stop = word
        elif stop and any(map(str.isalnum, word)):
            stop = ""
            yield place
        elif leans is _Leans.LEFT and (stop != "." or word == ","):  # "Why?" she asked.
            stop = ""
