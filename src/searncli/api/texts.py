"""Turn the texts that a model is called on into documents."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from searncli.api.documents import Document
from searncli.io.streams.text_encoding import SURROGATE
from searncli.pipeline.decoding.options import DecodingOptions
from searncli.runtime.errors import SearnError
from searncli.workflows.annotation import Annotator

_BATCH_LENGTH = 500_000  # characters of prose, or words, after which a batch takes no further text

ProseOrTokens = str | list[Any]  # prose, or the tokens of one sentence


def documents_of(
    annotator: Annotator, texts: Sequence[ProseOrTokens], options: DecodingOptions, first: int | None = None
) -> list[Document]:
    """Return a document for each text. The arguments are as in `Annotator.results`."""
    results = annotator.results(texts, options, first)
    return [Document._of(results, number) for number in range(len(texts))]


def stream_documents(
    annotator: Annotator, texts: Iterable[object], options: DecodingOptions, size: int
) -> Iterator[Document]:
    """Yield the documents in order, and read at most `size` texts ahead."""
    done = 0
    for batch in _batches(texts, size):
        for _, run in groupby(batch, lambda text: isinstance(text, str)):
            documents = documents_of(annotator, list(run), options, done + 1)
            done += len(documents)
            yield from documents


def text_of(value: object, where: str) -> ProseOrTokens:
    """Return an argument as prose or as a list of tokens, or raise SearnError if it is neither."""
    if isinstance(value, Document):
        return [token.text for token in value.tokens] if value._is_split else value.text
    if isinstance(value, str):
        if not value.isascii() and SURROGATE.search(value):
            raise SearnError(f"{where}: this has half of a character, a lone surrogate; decode the text anew")
        return value
    if isinstance(value, bytes | bytearray | Mapping | set) or not isinstance(value, Iterable):
        raise SearnError(
            f"{where}: this is of type {type(value).__name__}; give a string, or a list of a sentence's words"
        )
    return list(value)


def _batches(values: Iterable[object], size: int) -> Iterator[list[ProseOrTokens]]:
    """Yield the texts in batches of at most `size`. Those before a faulty one come before its error."""
    batch: list[ProseOrTokens] = []
    length = 0
    for number, value in enumerate(values, 1):
        try:
            batch.append(text_of(value, f"texts, text {number}"))
        except SearnError:
            yield batch
            raise
        length += len(batch[-1])
        if len(batch) == size or length >= _BATCH_LENGTH:
            yield batch
            batch, length = [], 0
    yield batch
