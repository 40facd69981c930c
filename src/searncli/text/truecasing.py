"""Take away the capital that a word owes to starting a sentence, and put it back.

A translation model then treats `The` and `the` as one word, while `Anna` keeps its capital.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from searncli.data.punctuation import STOPS
from searncli.text.detokenizing import Attachment, attachments

_ADDRESS = re.compile(r"://|@|^www\.")


def learn_casing(sentences: Iterable[Sequence[str]]) -> list[str]:
    """Return each word's commonest form away from a sentence's start, sorted. A tie goes to lower case."""
    counts: Counter[str] = Counter()
    for words in sentences:
        starts = set(_sentence_starts(words))
        counts.update(word for place, word in enumerate(words) if place not in starts)
    rarest_first = sorted(counts, key=lambda form: (counts[form], form))
    # A commoner form overwrites a rarer one. Words with no case, such as numbers, need no entry.
    usual = {form.lower(): form for form in rarest_first if form.lower() != form.upper()}
    return sorted(usual.values())


class Truecaser:
    """A truecaser gives the first word of each sentence the form that `learn_casing` found for it."""

    def __init__(self, forms: Iterable[str]) -> None:
        self._usual = {form.lower(): form for form in forms}

    def apply(self, words: Sequence[str]) -> list[str]:
        """Return the words truecased. An unknown first word may be a name, so it stays as it is."""
        cased = list(words)
        for place in _sentence_starts(words):
            cased[place] = self._usual.get(words[place].lower(), words[place])
        return cased


def recase(words: Sequence[str]) -> list[str]:
    """Return the words with a capital at each sentence's start, except on `iPhone` or an address."""
    cased = list(words)
    for place in _sentence_starts(words):
        if words[place].islower() and not _ADDRESS.search(words[place]):
            cased[place] = words[place].capitalize()
    return cased


def _sentence_starts(words: Sequence[str]) -> Iterator[int]:
    """Yield the index of the first word of each sentence in a tokenised line.

    A splitter cannot say this, since a model's output has neither spacing nor capitals to go by.
    """
    stop = "."  # the mark that ended the last sentence; empty once the next sentence has started
    for place, (word, attachment) in enumerate(zip(words, attachments(words), strict=True)):
        if word in STOPS:
            stop = word
        elif stop and any(map(str.isalnum, word)):
            stop = ""
            yield place
        elif attachment is Attachment.LEFT and (stop != "." or word == ","):
            stop = ""  # the sentence goes on, as in: "Why?" she asked.
