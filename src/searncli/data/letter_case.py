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

TRAITS = 7  # how many things `case_traits` says of a word


def caseless(word: str) -> str:
    """Return the spelling that a word shares with its forms in capitals, in lower case and in title case."""
    if word.isascii():
        return word.lower()
    return word.upper().lower().translate(_LOST_IN_CAPITALS) or word


def without_case(corpus: Corpus) -> Corpus:
    """Return the corpus with its words `caseless`."""
    return corpus.with_layers({"form": corpus.column("form").compacted().map(caseless)})


def relies_on_case(corpus: Corpus) -> bool:
    """Tell whether most words are in a script with two cases, and both cases occur."""
    counts = {word: count for word, count in corpus.column("form").counts().items() if word[:1].isalpha()}
    cased = [word for word in counts if word.lower() != word.upper()]
    text = "".join(cased)
    has_both = text not in (text.lower(), text.upper())
    return has_both and 2 * sum(counts[word] for word in cased) > sum(counts.values())


def case_traits(is_known: Callable[[str], bool], word: str) -> list[int]:
    """Return 1 or 0 for each thing that `lacks_case` counts. `is_known` tells if training had a spelling."""
    lower = word.lower()
    is_lower, is_capitalised = word[:1].islower() and word.isalpha(), word[:1].isupper() and len(word) > 1
    may_be_ordinary = is_capitalised and is_known(lower)
    return [
        word != word.upper(),  # It has a small letter.
        is_lower and len(word) <= _LONGEST_MINOR_WORD,  # It is a minor word.
        is_lower and len(word) > _LONGEST_MINOR_WORD,  # It is a major word in lower case.
        is_lower and not is_known(word) and is_known(word.capitalize()),  # It seems to have lost its capital.
        word != lower and word != "I",  # It has a capital. Keyboards give that of `I` unasked.
        may_be_ordinary,  # It may be an ordinary word with a capital.
        may_be_ordinary and not is_known(word),  # It surely is one.
    ]


def lacks_case(traits: Ids, corpus: Corpus) -> Bools:
    """Return [sentence]: whether its capitals, or its lack of them, say nothing about its words.

    `traits` is [token, trait], from `case_traits`.
    """
    found = np.zeros(len(corpus), np.bool_)
    filled = corpus.lengths.nonzero()[0]
    if not len(filled):
        return found
    starts = corpus.offsets[filled]
    counts = np.add.reduceat(traits, starts)
    counts[:, 5:] -= traits[starts, 5:]  # Any sentence may start with a capital, so that one is no evidence.
    # For one sentence, plain numbers are much faster than arrays.
    small, minor, major, lost, capitals, maybe_ordinary, ordinary = (
        counts[0].tolist() if len(counts) == 1 else counts.T
    )
    is_lower = (capitals == 0) | ((lost > 0) & (capitals == traits[starts, 4]))
    is_title = (major == 0) & np.where(
        minor == 0,
        (maybe_ordinary > 0) | (capitals >= _FEWEST_IN_TITLE),
        ((ordinary > 0) & (capitals > minor)) | (maybe_ordinary > np.maximum(minor, 2)),
    )
    # A single word in capitals is likelier to be an acronym than shouting.
    found[filled] = np.where(small == 0, capitals > 1, is_lower | is_title)
    return found
