"""Turn python-crfsuite's tokens, with features of any name and shape, into tokens with columns."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from searncli.data.sentence_lists import FeatureToken
from searncli.runtime.errors import SearnError, log

Item = dict[str, str | float]  # one token's features, by name. A flag has the value 1

_WORD_KEYS = ("form", "word", "token", "text", "w", "w[0]", "word.lower()", "word.lower", "lower")
_MOST_COLUMNS = 200
_NAMED_VALUE = re.compile(r"(.+?)=(.*)|(.+):(.+)", re.DOTALL)  # `w[-1]=the`, or `-1:word:the`
_UNPRINTABLE = re.compile("[\0-\x1f\ud800-\udfff]")


def read_items(name: str, sentences: Any) -> list[list[Item]]:
    """Return the argument with this name as a list of items for each sentence."""
    if not _is_list(sentences):
        raise SearnError(f"{name}: this is of type {type(sentences).__name__}; give a list of sentences")
    found = []
    for number, sentence in enumerate(sentences, 1):
        where = f"{name}, sentence {number}"
        if hasattr(sentence, "items") and not isinstance(sentence, Iterable):  # an `ItemSequence`
            sentence = [_regrouped(token) for token in sentence.items()]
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

    word: str | None  # the feature that serves as the word
    names: Mapping[str, str]  # each other feature's column
    numeric: frozenset[str]  # the features whose values are quantities

    @classmethod
    def learn(cls, sentences: Sequence[Sequence[Item]]) -> FeatureColumns:
        """Choose the word, and name a column for each feature that tells some tokens from others."""
        items, values = list(chain.from_iterable(sentences)), defaultdict[str, set[str | float]](set)
        counts = Counter(chain.from_iterable(items))
        for item in items:
            for key, value in item.items():
                values[key].add(value)
        strings = [key for key in counts if all(isinstance(value, str) for value in values[key])]
        everywhere = [key for key in strings if counts[key] == len(items)]
        most_varied = max(everywhere, key=lambda key: len(values[key]), default=None)
        word = next((key for key in _WORD_KEYS if key in everywhere), most_varied)
        keys = [
            key
            for key, count in counts.most_common()
            if key != word and (count < len(items) or len(values[key]) > 1)
        ]
        if len(keys) > _MOST_COLUMNS:
            log.warning(
                "there are %d names of features, and only the %d commonest are used; "
                "write a feature with many values as name=value",
                len(keys),
                _MOST_COLUMNS,
            )
            del keys[_MOST_COLUMNS:]
        names = {
            key: f"f{number}_{re.sub('[^a-z0-9]+', '_', key.lower()).strip('_')[:30]}"
            for number, key in enumerate(sorted(keys))
        }
        return cls(word, names, frozenset(key for key in keys if _is_numeric(values[key])))

    def tokens(self, sentences: Sequence[Sequence[Item]]) -> list[list[FeatureToken]]:
        """Return the sentences with a dictionary of columns for each token."""
        return [list(map(self._token, sentence)) for sentence in sentences]

    def _token(self, item: Item) -> FeatureToken:
        word = _UNPRINTABLE.sub(" ", str(item.get(self.word or "", ""))).strip()
        token = FeatureToken(form=word or "_")
        for key, column in self.names.items():
            value = item.get(key, 0.0)
            if key in self.numeric:
                token[column] = 0.0 if isinstance(value, str) else value
            else:  # in quotes, so that no value is empty or looks like a label
                token[column] = ascii(str(value)) if key in item else "_"
        return token


def _add(item: Item, key: str, value: Any, where: str) -> None:
    """Add a feature to an item. A dictionary or a list is several features, whose names start with `key`."""
    value = value.item() if isinstance(value, np.generic) else value
    if key and isinstance(value, str | bytes):
        while key in item:  # a list may have several values for one name
            key += "'"
        item[key] = value if isinstance(value, str) else value.decode(errors="replace")
    elif key and (value is None or isinstance(value, Real)):
        if value and value == value:  # to CRFsuite, a weight of 0 is the same as no feature
            item[key] = float(value)
    elif isinstance(value, Mapping):
        for name, each in value.items():
            _add(item, f"{key}:{name}" if key else str(name), each, where)
    elif _is_list(value):
        for place, each in enumerate(sorted(value, key=str) if isinstance(value, set | frozenset) else value):
            name, own = _name_and_value(each) if isinstance(each, str) else (str(place), each)
            _add(item, f"{key}:{name}" if key else name, own, where)
    else:
        raise SearnError(
            f"{where}: {key or 'a token'} is of type {type(value).__name__}; give a token as a dictionary or "
            "a list of strings, and a feature as a string, a number or a truth value"
        )


def _name_and_value(feature: str) -> tuple[str, str | float]:
    """Return the parts of a feature such as `word=dog`. Any other string is a flag."""
    parts = _NAMED_VALUE.fullmatch(feature)
    if parts is None:
        return feature or "_", 1.0
    return (parts[1], parts[2]) if parts[1] else (parts[3], parts[4])


def _regrouped(weights: Mapping[str, float]) -> dict[str, str | float]:
    """Undo an `ItemSequence`'s joining of each name with its value."""
    return dict(_name_and_value(key) if weight == 1 else (key, weight) for key, weight in weights.items())


def _is_numeric(values: set[str | float]) -> bool:
    return values != {1.0} and not any(isinstance(value, str) for value in values)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
