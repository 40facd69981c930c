"""Notice prose that was given where tokens were expected, so that a warning can name `--raw`."""

import re
from collections.abc import Sequence

from searncli.data.corpus import Corpus
from searncli.data.punctuation import CLOSERS, TRAILING

# These are signs of prose, and narrower than the rules that split it: `U.S.` and `:)` are proper tokens.
_ATTACHED_MARK = re.compile(r"\w\w[)\"”»]?[.,!?;।؟،][)\"”»]?$")
_ATTACHED_STOP = re.compile(r"\w\w[.!?]\W*$")
_CLAUSE = 6  # letters in a row; few words of Chinese or Japanese are so long
_PROSE_SHARE = 0.2  # of sentences. Nearly all show a sign in prose, and nearly none in lower-cased tokens.


def looks_like_prose(corpus: Corpus) -> bool:
    """Return whether many sentences have capitals, or end in a word with its stop still attached."""
    sentences = list(filter(None, corpus.sentences("form")))
    signs = sum(
        any(word != word.lower() for word in words) or bool(_ATTACHED_STOP.search(words[-1]))
        for words in sentences
    )
    return signs > _PROSE_SHARE * len(sentences)


def unsplit_words(words: Sequence[str]) -> list[str]:
    """Return the words that have punctuation attached, or none unless they outnumber the lone marks."""
    attached = [word for word in words if word[-1:] in TRAILING and _ATTACHED_MARK.search(word)]
    return attached if len(attached) > sum(word in CLOSERS for word in words) else []


def unspaced_clauses(words: Sequence[str]) -> list[str]:
    """Return the words that are long runs of a script with no spaces, if they are most of the text."""
    if "".join(words).isascii():
        return []
    from searncli.text.characters import UNSPACED, kinds_of

    runs = [word for word in words if len(word) >= _CLAUSE and (kinds_of(word) == UNSPACED).sum() >= _CLAUSE]
    return runs if 2 * sum(map(len, runs)) > sum(map(len, words)) else []
