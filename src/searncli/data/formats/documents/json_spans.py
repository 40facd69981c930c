"""Find the spans in a JSON object, as doccano, Prodigy, Label Studio and spaCy write them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from searncli.data.documents import Extent
from searncli.data.formats.contract import Request
from searncli.data.formats.documents.offsets import GivenSpan
from searncli.runtime.errors import SearnError

OURS = "spans"  # the key that `decode` writes, which is Prodigy's too
_LISTS = (OURS, "entities", "ents", "label", "labels", "annotations", "ner")
_FIELDS = {
    "start": ("start", "start_offset", "start_char", "begin"),
    "end": ("end", "end_offset", "end_char"),
    "label": ("label", "labels", "type", "entity_group", "entity", "tag"),
}


def key_of_spans(record: Mapping[str, Any], request: Request) -> str | None:
    """Return the key under which the object lists its spans, or None.

    `decode` keeps an object's old spans beside its own, so in a prediction its own key comes first.
    """
    named = request.keys.get("spans", OURS)
    for key in (OURS, named) if request.predicted else (named, OURS):
        if _lists_spans(record.get(key)):
            return key
    keys = [key for key in _LISTS if _lists_spans(record.get(key))]
    return max(keys, key=lambda key: bool(record[key]), default=None)


def is_rejected(record: Mapping[str, Any], spans_key: str | None) -> bool:
    """Return whether Prodigy's annotator set the example aside, or Label Studio's never finished it."""
    if record.get("answer") in ("reject", "ignore"):
        return True
    if not isinstance(record.get("data"), dict):
        return False
    annotations = record.get("annotations")
    if not isinstance(annotations, list):
        return spans_key is None and "tokens" not in record and "sentences" not in record
    return all(isinstance(each, dict) and each.get("was_cancelled") for each in annotations)


def unread_spans(record: Mapping[str, Any], request: Request) -> str | None:
    """Return a key that is not read and lists other spans, since the user may have meant that one."""
    read = key_of_spans(record, request)
    if request.predicted or "spans" in request.keys:
        return None

    def spans(key: str | None) -> set[tuple[Extent, str]]:
        with suppress(SearnError):
            return {(each.extents[0], each.label) for each in spans_in(record[key] if key else [], {}, "")}
        return set()

    others = (
        key for key in record if key not in (read, "predictions", "tokens") and _lists_spans(record[key])
    )
    return next((key for key in others if spans(key) and spans(key) != spans(read)), None)


def spans_in(items: list[Any], keys: Mapping[str, str], where: str) -> Iterator[GivenSpan]:
    """Yield the spans of a list whose items are `[start, end, label]`, objects, or Label Studio's results."""
    if items and all(isinstance(each, dict) and isinstance(each.get("result"), list) for each in items):
        finished = [each for each in items if not each.get("was_cancelled")]
        best = sorted(finished, key=lambda each: not each.get("ground_truth"))
        results = best[0]["result"] if best else []
        values = (each.get("value") for each in results if isinstance(each, dict))
        items = [value for value in values if isinstance(value, dict) and "labels" in value]
    for item in items:
        if isinstance(item, list) and len(item) >= 3:
            item = dict(zip(_FIELDS, item, strict=False))
        if not isinstance(item, dict):
            raise _malformed(item, where)
        if item.get("answer") == "reject":
            continue
        start, end, labels = (
            next((item[key] for key in (keys.get(field), *usual) if key in item), None)
            for field, usual in _FIELDS.items()
        )
        extents = item.get("parts") or [item.get("span") if start is None else [start, end]]
        labels = labels if isinstance(labels, list) else [labels]
        if not (isinstance(extents, list) and all(map(is_extent, extents))):
            raise _malformed(item, where)
        if not all(type(label) in (str, int) for label in labels):
            raise _malformed(item, where)
        said = item.get("text") if isinstance(item.get("text"), str) else None
        for label in labels:
            yield GivenSpan([(int(first), int(last)) for first, last in extents], str(label), said, where)


def is_extent(value: Any) -> bool:
    """Return whether this is a pair of whole numbers. A data frame may have written them as `3.0`."""
    return (
        isinstance(value, list)
        and len(value) == 2
        and all(type(each) is int or (type(each) is float and each.is_integer()) for each in value)
    )


def _lists_spans(value: Any) -> bool:
    return isinstance(value, list) and (not value or isinstance(value[0], list | dict))


def _malformed(item: Any, where: str) -> SearnError:
    return SearnError(
        f"{where}: {item!r:.100} is not a span; give [start, end, label], or an object with those keys, "
        "or name its keys with data.keys.start, data.keys.end and data.keys.label"
    )
