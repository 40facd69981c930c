"""Turn python-crfsuite's tokens, with features of any name and shape, into tokens with columns.

To CRFsuite every feature is a flag with a weight, such as `w=dog` or `-1:word:the`. A column holds one value
for each token. So flags that begin alike and never occur together become the values of one feature, `w` or
`-1:word`. A list, a dictionary of flags and an `ItemSequence` with the same features give one model.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from searncli.io.in_memory import FeatureToken
from searncli.runtime.errors import SearnError, log

Item = dict[str, str | float]  # one token's features, by name. A flag has the value 1

_WORD_KEYS = ("form", "word", "token", "text", "w", "w[0]", "word.lower()", "word.lower", "lower")
_MANY_COLUMNS = 200  # With more features than this, those that never occur together share a column.
_SEPARATOR = re.compile("(?<=.)[=:]", re.DOTALL)
_UNPRINTABLE = re.compile("[\0-\x1f\ud800-\udfff]")


def read_items(name: str, sentences: Any) -> list[list[Item]]:
    """Return the argument with this name as a list of items for each sentence."""
    if not _is_list(sentences):
        raise SearnError(f"{name}: this is of type {type(sentences).__name__}; give a list of sentences")
    found = []
    for number, sentence in enumerate(sentences, 1):
        where = f"{name}, sentence {number}"
        if hasattr(sentence, "items") and not isinstance(sentence, Iterable):  # an `ItemSequence`
            sentence = sentence.items()
        if not _is_list(sentence):
            raise SearnError(f"{where}: this is of type {type(sentence).__name__}; give a list of tokens")
        items: list[Item] = []
        for token in sentence:
            items.append({})
            _add(items[-1], "form" if isinstance(token, str) else "", token, where)
        found.append(items)
    return found


@dataclass(frozen=True)
class FeatureColumns:
    """The columns that the features of some training data become."""

    word: str | None  # the feature that serves as the word. Without one, a token's first flag does
    names: Mapping[str, str]  # each other feature's column, which it may share
    numeric: frozenset[str]  # the features whose values are quantities

    @classmethod
    def learn(cls, sentences: Sequence[Sequence[Item]]) -> FeatureColumns:
        """Choose the word, and name a column for each feature that tells some tokens from others."""
        given = list(chain.from_iterable(sentences))
        known = _feature_names(given)
        items = [_regrouped(item, known) for item in given]
        counts, values = Counter(chain.from_iterable(items)), _values_by_key(items)
        strings = [key for key in counts if all(isinstance(value, str) for value in values[key])]
        everywhere = [key for key in strings if counts[key] == len(items)]
        most_varied = max(everywhere, key=lambda key: len(values[key]), default=None)
        word = next((key for key in _WORD_KEYS if key in everywhere), most_varied)
        keys = [
            key
            for key, count in counts.most_common()
            if key != word and (count < len(items) or len(values[key]) > 1)
        ]
        numeric = _quantities([key for key in keys if _is_numeric(values[key])], counts, len(items))
        groups = [[key] for key in keys]
        if len(keys) > _MANY_COLUMNS:
            groups = [[key] for key in numeric] + _bundles([key for key in keys if key not in numeric], items)
        names = {
            key: f"f{number}_{re.sub('[^a-z0-9]+', '_', group[0].lower()).strip('_')[:30]}"
            for number, group in enumerate(sorted(groups))
            for key in group
        }
        return cls(word, names, numeric)

    def tokens(self, sentences: Sequence[Sequence[Item]]) -> list[list[FeatureToken]]:
        """Return the sentences with a dictionary of columns for each token."""
        known = {*self.names, *filter(None, [self.word])}
        return [[self._token(_regrouped(item, known)) for item in sentence] for sentence in sentences]

    @cached_property
    def _sharers(self) -> Counter[str]:
        """How many features each column holds."""
        return Counter(self.names.values())

    @cached_property
    def _absent(self) -> dict[str, str | float]:
        """Each column's value for a token that has none of its features."""
        return {column: 0.0 if key in self.numeric else "_" for key, column in self.names.items()}

    def _token(self, item: Item) -> FeatureToken:
        flags = (key for key, value in item.items() if value == 1 and key not in self.numeric)
        given = item.get(self.word, "") if self.word else next(filter(self.names.__contains__, flags), "")
        word = _UNPRINTABLE.sub(" ", str(given)).strip()
        token = FeatureToken(form=word or "_", **self._absent)
        for key in sorted(item.keys() & self.names.keys()):
            column, value = self.names[key], item[key]
            if key in self.numeric:
                token[column] = 0.0 if isinstance(value, str) else value
            elif self._sharers[column] == 1:  # in quotes, so that no value is empty or looks like a label
                token[column] = ascii(str(value))
            else:
                token[column] = ascii(f"{key}:{value}" if isinstance(value, str) else key)
        return token


def _feature_names(items: Sequence[Item]) -> set[str]:
    """Return the names of the features. A flag's is its shortest beginning that no token has twice.

    The data has to show where a name ends, since both names and values may hold a colon.
    """
    values = _values_by_key(items)
    flags = {key for key, own in values.items() if own == {1.0}}
    refused = {key for key, own in values.items() if not all(isinstance(value, str) for value in own)}
    for item in items:
        starts = [start for key in item if key in flags for start in _beginnings(key)] + list(item)
        if len(set(starts)) < len(starts):
            refused.update(start for start, count in Counter(starts).items() if count > 1)
    names = {next((start for start in _beginnings(key) if start not in refused), key) for key in flags}
    return names | (values.keys() - flags)


def _regrouped(item: Item, known: Collection[str]) -> Item:
    """Return the item with each flag that begins with a known name as a value of that feature."""
    found: Item = {}
    for key, value in item.items():
        if key not in known and (value == 1 or isinstance(value, str)):
            flag = f"{key}:{value}" if isinstance(value, str) else key
            name = next((start for start in reversed(_beginnings(flag)) if start in known), None)
            found.setdefault(name or flag, flag[len(name) + 1 :] if name else 1.0)
        else:
            found[key] = value
    return found


@lru_cache(1 << 16)
def _beginnings(flag: str) -> Sequence[str]:
    """Return the names that a flag could have, from the shortest: `a` and `a:b`, for `a:b=c`."""
    return [flag[: separator.start()] for separator in _SEPARATOR.finditer(flag)]


def _values_by_key(items: Iterable[Item]) -> dict[str, set[str | float]]:
    values = defaultdict[str, set[str | float]](set)
    for item in items:
        for key, value in item.items():
            values[key].add(value)
    return values


def _quantities(keys: Sequence[str], counts: Mapping[str, int], tokens: int) -> frozenset[str]:
    """Return those of these features, the commonest first, that get a column of numbers for every token."""
    kept = frozenset(key for rank, key in enumerate(keys) if rank < _MANY_COLUMNS or 2 * counts[key] > tokens)
    if len(kept) < len(keys):
        log.warning(
            "%d features have weights, and the rarest %d of them are learned as flags, without their weights",
            len(keys),
            len(keys) - len(kept),
        )
    return kept


def _bundles(keys: Sequence[str], items: Sequence[Item]) -> list[list[str]]:
    """Put each feature in the first group with none that it occurs beside.

    This is the exclusive feature bundling of LightGBM (Ke et al. 2017).
    """
    places = defaultdict[str, list[int]](list)
    for place, item in enumerate(items):
        for key in item:
            places[key].append(place)
    groups: list[list[str]] = []
    taken = [0] * len(items)  # [token]; a bit for each group in which it has a feature
    for key in keys:
        used = 0
        for place in places[key]:
            used |= taken[place]
        free = ~used & (used + 1)  # the lowest bit that is not set
        if free.bit_length() > len(groups):
            groups.append([])
        groups[free.bit_length() - 1].append(key)
        for place in places[key]:
            taken[place] |= free
    return groups


def _add(item: Item, key: str, value: Any, where: str) -> None:
    """Add a feature to an item. A dictionary or a list is several features, whose names start with `key`."""
    value = value.item() if isinstance(value, np.generic) else value
    if key and isinstance(value, str | bytes):
        item[key] = value if isinstance(value, str) else value.decode(errors="replace")
    elif key and (value is None or isinstance(value, Real)):
        if value and value == value:  # to CRFsuite, a weight of 0 is the same as no feature
            item[key] = float(value)
    elif isinstance(value, Mapping):
        for name, each in value.items():
            _add(item, f"{key}:{name}" if key else str(name), each, where)
    elif _is_list(value):
        for place, each in enumerate(sorted(value, key=str) if isinstance(value, set | frozenset) else value):
            name, own = (each or "_", 1.0) if isinstance(each, str) else (str(place), each)
            _add(item, f"{key}:{name}" if key else name, own, where)
    else:
        raise SearnError(
            f"{where}: {key or 'a token'} is of type {type(value).__name__}; give a token as a dictionary or "
            "a list of strings, and a feature as a string, a number or a truth value"
        )


def _is_numeric(values: set[str | float]) -> bool:
    return values != {1.0} and not any(isinstance(value, str) for value in values)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
