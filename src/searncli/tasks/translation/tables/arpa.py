"""Language models in the ARPA format, as SRILM, KenLM and IRSTLM write them."""

import math
import re
from array import array
from collections import Counter
from collections.abc import Iterator

import numpy as np

from searncli.io.streams.files import input_name
from searncli.io.streams.inputs import read_lines
from searncli.runtime.errors import SearnError
from searncli.tasks.translation.tables.language_model import NEVER, LanguageModel
from searncli.tasks.translation.tables.text import RESERVED, UNKNOWN, tokens_of

# A model with no `<unk>` gives it this score, which is below that of any word in a large corpus.
UNKNOWN_SCORE = -10 * math.log(10)

_DECLARATION = re.compile(r"ngram\s+([0-9]{1,3})\s*=\s*([0-9]{1,18})")
_HEADING = re.compile(r"\\([1-9][0-9]{0,2})-grams:")
_UNKNOWN_IN_CAPITALS = "<UNK>"  # KenLM reads this as `<unk>` too
# IRSTLM's own formats look like ARPA after their first word, but their numbers mean something else.
_IRSTLM_FORMATS = {
    "iARPA": "whose probabilities are not yet interpolated; convert it with `compile-lm --text=yes IN OUT`",
    "qARPA": "which has codes in place of probabilities; give the model as it was before `quantize-lm`",
}


def read_arpa(path: str, encoding: str, vocabulary: dict[str, int]) -> LanguageModel:
    """Read a model, and add its words to the target vocabulary."""
    for word in RESERVED:
        vocabulary.setdefault(word, len(vocabulary))
    trie = _Trie()
    for where, words, log_probability, backoff in _entries(path, encoding):
        if len(words) == 1:
            vocabulary.setdefault(words[0], len(vocabulary))
        else:
            for word in words:
                if vocabulary.get(word) not in trie.nodes:
                    raise SearnError(f"{where}: {word!r} is not among the 1-grams; list every word there")
        trie.add([vocabulary[word] for word in words], log_probability, backoff)
    if UNKNOWN not in trie.nodes:
        trie.add([UNKNOWN], UNKNOWN_SCORE, 0.0)
    return trie.model()


class _Trie:
    """Collects the n-grams of a file as they are read."""

    def __init__(self) -> None:
        self.nodes: dict[int, int] = {}  # by `context node << 32 | word`, so a unigram's key is its word
        self._lengths = array("q", [0])
        self._log_probability = array("d", [0.0])
        self._backoff = array("d", [0.0])

    def add(self, words: list[int], log_probability: float, backoff: float) -> None:
        """Add an n-gram. A prefix of it that pruning dropped is put back, with no probability of its own."""
        node = 0
        for length, word in enumerate(words, 1):
            node = self.nodes.setdefault(node << 32 | word, len(self._lengths))
            if node == len(self._lengths):
                self._lengths.append(length)
                self._log_probability.append(math.nan)
                self._backoff.append(0.0)
        # Two spellings of a word may have become one in NFC. The more probable stands for both.
        if not log_probability <= self._log_probability[node]:
            self._log_probability[node], self._backoff[node] = log_probability, backoff

    def model(self) -> LanguageModel:
        order = np.argsort(self._lengths, kind="stable")
        keys = np.array([0, *self.nodes], np.int64)[order]
        contexts, words = np.argsort(order)[keys >> 32], keys & 0xFFFFFFFF
        return LanguageModel.of(
            contexts, words, np.array(self._log_probability)[order], np.array(self._backoff)[order]
        )


def _entries(path: str, encoding: str) -> Iterator[tuple[str, list[str], float, float]]:
    """Yield each n-gram's file and line, words, log-probability and back-off weight."""
    declared: Counter[int] = Counter()
    found: Counter[int] = Counter()
    length = 0
    for where, text in _body(path, encoding):
        if heading := _HEADING.fullmatch(text):
            length = int(heading[1])
        elif length:
            words, log_probability, backoff = _parse_entry(text, length, where)
            found[length] += 1
            yield where, words, log_probability, backoff if declared[length + 1] else 0.0
        elif declaration := _DECLARATION.fullmatch(text):
            declared[int(declaration[1])] = int(declaration[2])
        else:
            raise SearnError(f"{where}: expected a count such as 'ngram 1=5000', or the heading \\1-grams:")
    for length in sorted(declared.keys() | found.keys()):
        if declared[length] != found[length]:
            raise SearnError(
                f"{input_name(path)}: the header promises {declared[length]:,} {length}-grams, "
                f"but there are {found[length]:,}; write the model again"
            )
    if not found:
        raise SearnError(f"{input_name(path)}: this language model is empty")


def _body(path: str, encoding: str) -> Iterator[tuple[str, str]]:
    r"""Yield the location and the text of each line between `\data\` and `\end\` that is not blank."""
    begun, is_first = False, True
    for lines in read_lines(path, encoding):
        for index, line in enumerate(lines.texts):
            text = line.lstrip(" \t")
            if not begun:
                if is_first and (problem := _IRSTLM_FORMATS.get(text[:5])):
                    raise SearnError(f"{lines.where(index)}: this is IRSTLM's {text[:5]} format, {problem}")
                is_first = is_first and not text
                begun = text == "\\data\\"
            elif text == "\\end\\":
                return
            elif text:
                yield lines.where(index), text
    if begun:
        raise SearnError(f"{input_name(path)}: no \\end\\ line, so the model was cut short; write it again")
    raise SearnError(f"{input_name(path)}: no \\data\\ line; give a language model in the ARPA text format")


def _parse_entry(text: str, length: int, where: str) -> tuple[list[str], float, float]:
    """Parse one n-gram's line into its words, its log-probability and its back-off weight, in base e."""
    tokens = tokens_of(text)
    try:
        logs = [float(token) * math.log(10) for token in tokens[:1] + tokens[length + 1 :]]
    except ValueError:
        logs = [math.nan]
    if len(tokens) - length not in (1, 2) or not all(value < -NEVER for value in logs):
        raise SearnError(
            f"{where}: expected a log-probability, a {length}-gram and perhaps a back-off weight"
        )
    if logs[0] > 1e-4:  # some toolkits round a certainty to just above 0
        raise SearnError(f"{where}: {tokens[0]} is above 0; give the base-10 logarithm of the probability")
    words = [RESERVED[UNKNOWN] if word == _UNKNOWN_IN_CAPITALS else word for word in tokens[1 : length + 1]]
    return words, max(logs[0], NEVER), max(logs[1], NEVER) if logs[1:] else 0.0
