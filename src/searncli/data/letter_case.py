"""Tell when the case of a sentence's letters says nothing, and spell words so that it makes no difference."""

from collections.abc import Callable

import numpy as np

from searncli.data.corpus import Corpus
from searncli.runtime.arrays import Bools, Ids

# Some letters do not survive a round trip through capitals. Turkish `İ` leaves a loose dot behind, and Greek
# is written without its accents in capitals.
_LOST_IN_CAPITALS = str.maketrans("", "", "\u0307\u0301\u0308") | str.maketrans("άέήίόύώϊϋ", "αεηιουωιυ")
_LONGEST_MINOR_WORD = 4  # Titles leave words such as `of` and `with` in lower case.
_FEWEST_IN_TITLE = 4  # Fewer capitalised words in a row may well be one name.

TRAITS = 5  # how many things `case_traits` says of a word


def caseless(word: str) -> str:
    """Return the spelling that a word shares with its forms in capitals, in lower case and in title case."""
    if word.isascii():
        return word.lower()
    return word.upper().lower().translate(_LOST_IN_CAPITALS) or word


def without_case(corpus: Corpus) -> Corpus:
    """Return the corpus with its words `caseless`."""
    return corpus.with_columns({"form": corpus.column("form").compacted().map(caseless)})


def relies_on_case(corpus: Corpus) -> bool:
    """Tell whether most words are in a script with two cases, and both cases occur."""
    counts = {word: count for word, count in corpus.column("form").counts().items() if word[:1].isalpha()}
    cased = [word for word in counts if word.lower() != word.upper()]
    text = "".join(cased)
    has_both = text not in (text.lower(), text.upper())
    return has_both and 2 * sum(counts[word] for word in cased) > sum(counts.values())


def case_traits(is_known: Callable[[str], bool], word: str) -> list[int]:
    """Return what `lacks_case` counts about a word. `is_known` tells whether the training data had one.

    That is whether it has a small letter, has a capital, is a short word in lower case, is a long one, and
    starts with a capital that it can do without.
    """
    lower = word.lower()
    starts_lower = word[:1].islower() and word.isalpha()
    is_minor = len(word) <= _LONGEST_MINOR_WORD
    return [
        word != word.upper(),
        word != lower,
        starts_lower and is_minor,
        starts_lower and not is_minor,
        word[:1].isupper() and len(word) > 1 and is_known(lower),
    ]


def lacks_case(traits: Ids, corpus: Corpus) -> Bools:
    """Return [sentence]: whether it is all in lower case, in capitals or in title case.

    `traits` is [token, trait], from `case_traits`.
    """
    found = np.zeros(len(corpus), np.bool_)
    filled = corpus.lengths.nonzero()[0]
    if not len(filled):
        return found
    starts = corpus.offsets[filled]
    lower, upper, minor, major, needless = np.add.reduceat(traits, starts).T
    needless = needless - traits[starts, -1]  # Any sentence starts with a capital.
    is_title = (major == 0) & np.where(
        minor == 0, (needless > 0) | (upper >= _FEWEST_IN_TITLE), needless > np.maximum(minor, 2)
    )
    # A single word in capitals is likelier to be an acronym than shouting.
    found[filled] = np.where(upper == 0, lower > 0, np.where(lower == 0, upper > 1, is_title))
    return found
