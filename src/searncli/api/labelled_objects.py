"""Read labelled data that a program holds as documents, as JSON objects, or as the results of `predict`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from searncli.api.documents import Document
from searncli.api.predictions import PredictedColumns
from searncli.data.corpus import Corpus
from searncli.data.formats.reading import Labelled
from searncli.data.sentence_lists import SentenceList
from searncli.data.streams.in_memory import ObjectsName
from searncli.runtime.errors import SearnError

if TYPE_CHECKING:
    from searncli.pipeline.truth import Source

_TRANSLATION = "translation"


def source_in_memory(name: str, data: Any) -> "Source":
    """Return the argument with this name as sentences, or as the JSON Lines that its objects make."""
    if isinstance(data, str | bytes | Mapping) or not isinstance(data, Iterable):
        return SentenceList.of(name, data)
    items = [_plain(each) for each in data]
    if not items or not isinstance(items[0], Mapping):
        return SentenceList.of(name, items)
    lines = []
    for number, each in enumerate(items, 1):
        if not isinstance(each, Mapping):
            raise SearnError(
                f"{name}, item {number}: this is of type {type(each).__name__}, and the first is a document "
                "or a dictionary; give all alike"
            )
        try:
            lines.append(json.dumps(dict(each), default=_as_json, skipkeys=True) + "\n")
        except (ValueError, RecursionError):
            raise SearnError(f"{name}, item {number}: this dictionary contains itself; mend it") from None
    found = ObjectsName(f"<{name}>")
    found.data = "".join(lines).encode()
    return [found]


def with_gold_words(predicted: Any, gold: Labelled, role: str) -> Any:
    """Give the gold's words to dictionaries of columns that have none, as `predict`'s after a copy.

    `role` is the last that the task predicts. Any other kind of prediction is returned as it is.
    """
    if not isinstance(predicted, list) or not predicted or not all(_lacks_words(x, role) for x in predicted):
        return predicted
    if not isinstance(gold, Corpus):
        raise SearnError("predicted: these labels have no words, and the gold has no tokens; give documents")
    if len(gold) != len(predicted):
        raise SearnError(
            f"predicted: there are {len(predicted)} sentences, and the gold has {len(gold)}; "
            "predict for the gold's own sentences"
        )
    return [
        PredictedColumns.of(each, words, role if gold.column(role).per_sentence else None)
        for each, words in zip(predicted, gold.sentences("form"), strict=True)
    ]


def _lacks_words(item: object, role: str) -> bool:
    return (
        type(item) is dict
        and role in item
        and role != _TRANSLATION
        and item.keys().isdisjoint(["tokens", "words"])
        and all(isinstance(values, list) for values in item.values())
    )


def _plain(item: Any) -> Any:
    """Return an item as a JSON object, a list of tokens, or a pair of a source and its translation."""
    if isinstance(item, Document):
        item = item.as_json()
    elif isinstance(item, PredictedColumns):
        return _tokens(item) if item.line is None else (_source(item.tokens), item[item.line])
    elif isinstance(item, tuple | list) and [type(each) for each in item] == [str, dict]:
        # spaCy's scripts pair a text with its spans. A sentence may also be a word and a token's dictionary.
        item = item if "form" in item[1] else {"text": item[0], **item[1]}
    if isinstance(item, Mapping) and _TRANSLATION in item and item.keys().isdisjoint(["spans", "labels"]):
        return item.get("text", ""), item[_TRANSLATION]
    return item


def _tokens(columns: PredictedColumns) -> list[dict[str, Any]]:
    """Return the tokens that `predict` was given, with its labels in place of any of their own."""
    given = [{"form": each} if isinstance(each, str) else dict(each) for each in columns.tokens]
    for role, values in columns.items():
        if len(values) != len(given):
            raise SearnError(
                f"the sentence {_source(columns.tokens)!r:.60} has {len(given)} words, and {len(values)} "
                f"values for {role}; give one for each word"
            )
        for token, value in zip(given, values, strict=True):
            token.pop("label", None)
            token[role] = value
    return given


def _source(tokens: Sequence[Any]) -> str:
    """Return the text of a sentence that was given as tokens, or as a pair of translations."""
    if isinstance(tokens, tuple) and len(tokens) == 2:
        tokens = tokens[:1]
    return " ".join(each if isinstance(each, str) else each["form"] for each in tokens)


def _as_json(value: Any) -> Any:
    """Return what JSON can hold of any other value, such as an array from a data frame."""
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)
