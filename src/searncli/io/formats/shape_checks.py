"""Warn of data that reads without a fault, and is unlikely to be what its owner meant."""

import re

from searncli.data import Corpus
from searncli.runtime.errors import log

_FEWEST_TOKENS = 100  # to judge a file's sentence breaks by
_FEWEST_WORDS = 5  # distinct ones, to judge a prefix by
_PREFIX = re.compile(r"\w+[:_/|@-](?=.)")


def warn_of_breaks(file: Corpus) -> None:
    """Warn of a column file with no blank lines, or with one after every row, as exports can have."""
    if not file.layout or file.tokens < _FEWEST_TOKENS:
        return
    name = file.files.values[0]
    if len(file) == 1:
        log.warning(f"{name}: all {file.tokens:,} tokens are one sentence; put blank lines between sentences")
    elif len(file) == file.tokens:
        log.warning(f"{name}: every token is a sentence of its own; put blank lines only between sentences")


def warn_of_prefix(corpus: Corpus) -> None:
    """Warn if every word begins alike, as the words of WikiANN do with a language code such as `en:`."""
    words = corpus.column("form").values
    prefix = _PREFIX.match(words[0]) if len(words) >= _FEWEST_WORDS else None
    if prefix and all(word.startswith(prefix[0]) for word in words):
        log.warning(
            "%s: every word begins with %r; remove that, or the model will know no word without it",
            corpus.files.values[0],
            prefix[0],
        )
