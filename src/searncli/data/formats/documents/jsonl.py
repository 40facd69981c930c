"""JSON Lines, or one JSON array: an object for each document."""

import re
from collections.abc import Iterator

from searncli.data.chunks import SPAN_ROLES
from searncli.data.documents import Document
from searncli.data.formats.contract import Format, Request
from searncli.data.formats.documents.json_objects import document_of, own_text
from searncli.data.formats.documents.json_spans import unread_spans
from searncli.data.formats.documents.json_values import read_values
from searncli.data.formats.documents.json_writing import write_objects
from searncli.data.streams.inputs import Input
from searncli.data.streams.lines import Lines
from searncli.runtime.errors import SearnError, log

_STRING = r'"(?:[^"\\]++|\\.)*+"'
# An object with its first key, or a pair of a text and an object, either perhaps in an array.
_OPENING = re.compile(rf"(?:\[\s*)?(?:\{{\s*{_STRING}\s*:|\[\s*{_STRING}\s*,\s*\{{)")


def _recognizes(sample: Lines, request: Request) -> bool:
    """JSON under a comment or a Markdown fence counts too, so that those get an error and are not decoded."""
    lines = [line for line in sample.texts[:100] if line and not line.startswith(("#", "//", "```"))]
    opening = "".join(lines[:5]).lstrip()
    return opening[:1] in ("[", "{") and (opening == "[]" or _OPENING.match(opening) is not None)


def _read(source: Input, request: Request) -> Iterator[list[Document]]:
    """Yield the documents in batches, each as soon as it is full or the input pauses."""
    count, everything = 0, list[Document]()
    for values in read_values(source):
        numbered = enumerate(values, count + 1)
        documents = [
            document_of(value, number, source.name, line, request) for number, (line, value) in numbered
        ]
        count += len(documents)
        if request.expected is None:
            everything += documents
        elif documents:
            yield documents
    if everything:
        _warn_of_unread_spans(everything, request)
        yield _labelled_alike(everything, request)


def _warn_of_unread_spans(documents: list[Document], request: Request) -> None:
    if request.roles and request.roles[-1] not in SPAN_ROLES:
        return
    for document in documents:
        if key := unread_spans(document.record or {}, request):
            remedy = f"to read them, set data.keys.spans={key}"
            if own_text(document.record or {}, request.keys) is None:
                remedy = "offsets need a `text` to count in"
            log.warning("%s: the spans under %r are not read; %s", document.where, key, remedy)
            return


def _labelled_alike(documents: list[Document], request: Request) -> list[Document]:
    """Return a file's documents, all with spans or all with labels. Tools may leave out an empty list."""
    if all(each.spans is None for each in documents):
        unlabelled = [each for each in documents if not each.columns.keys() - {"form"}]
        if len(unlabelled) < len(documents):
            unlabelled = [each for each in unlabelled if each.text.strip() and not each.rejected]
        if unlabelled and request.roles:
            raise SearnError(
                f"{unlabelled[0].where}: this object has no spans or labels for the task, only the keys "
                f"{', '.join(unlabelled[0].record or ())[:200]}; "
                "give spans beside a `text`, or name the right key with data.keys.spans or data.keys.labels"
            )
        return documents
    for document in documents:
        if document.spans is None:
            labels = {
                value for role, values in document.columns.items() if role != "form" for value in values
            }
            if labels - {"O", "*", None}:
                raise SearnError(
                    f"{document.where}: this object has labels where others have spans; give all alike"
                )
            document.spans = []
            document.columns = {role: values for role, values in document.columns.items() if role == "form"}
    return documents


JSONL = Format("jsonl", _recognizes, _read, write_objects, nests=True)
