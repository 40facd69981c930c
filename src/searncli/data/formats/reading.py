"""Read files in any format: whole for training and scoring, and block by block for decoding."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from searncli.data.casing import recased
from searncli.data.corpus import Corpus
from searncli.data.formats.column_dialect import METADATA
from searncli.data.formats.columns import COLUMNS
from searncli.data.formats.conllu import CONLLU
from searncli.data.formats.documents import OUTPUT_FORMATS, Document, Expected, Request
from searncli.data.formats.files import input_name
from searncli.data.formats.layouts import check_roles
from searncli.data.formats.lines import Lines, read_lines
from searncli.data.formats.plain_text import TEXT
from searncli.data.formats.ptb import PTB
from searncli.data.trees import TREE
from searncli.runtime.errors import SearnError, log

__all__ = ["FORMATS", "OUTPUT_FORMATS", "Document", "Expected", "Reading", "read_labelled", "stream"]

# `auto` takes the first that recognises the input, so the most distinctive comes first.
_READERS = {
    "ptb": PTB,
    "conllu": CONLLU,
    "columns": COLUMNS,
    "text": TEXT,
}
FORMATS = ("auto", *reversed(_READERS))
_FEWEST_TOKENS = 100  # to judge a file's sentence breaks by
_LONGEST_OPENING = 1 << 20  # characters of blank lines and comments to look past


@dataclass(frozen=True)
class Reading:
    """The user's options for reading an input: `--format`, `--columns` and `--encoding`."""

    format: str = "auto"
    columns: tuple[str, ...] = ()
    encoding: str = "utf-8"
    tokens: bool = False  # as in `Request`

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise SearnError(f"unknown format {self.format!r}; choose from {', '.join(FORMATS)}")
        check_roles(self.columns)
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise SearnError(f"unknown encoding {self.encoding!r}; try utf-8, latin-1 or cp1252") from None


def read_labelled(
    paths: Sequence[str],
    reading: Reading,
    *,
    predicted: bool = False,
    heads: bool = False,
    earlier: tuple[str, ...] = (),
) -> Corpus:
    """Return the files' sentences as one corpus. `predicted`, `heads` and `earlier` are as in `Request`."""
    if not paths:
        raise SearnError("no data was given; name at least one file")
    parts: list[Corpus] = []
    for path in paths:
        request = Request(
            reading.columns, predicted=predicted, heads=heads, tokens=reading.tokens, earlier=earlier
        )
        documents = _documents(path, reading, request)
        blocks = [document.corpus for document in documents if document.corpus.tokens]
        if not blocks:
            raise SearnError(
                f"{input_name(path)}: the file is empty of sentences; give one with labelled data"
            )
        if parts and blocks[0].layout != parts[0].layout:
            raise SearnError(
                f"{input_name(path)}: this has {_describe(blocks[0])}, but {input_name(paths[0])} has "
                f"{_describe(parts[0])}; give files with one layout"
            )
        file = _joined(blocks)
        if not predicted:
            _warn_of_breaks(file, input_name(path))
        parts.append(recased(file, parts[0]) if parts else file)
    return _joined(parts)


def stream(
    path: str, reading: Reading, expected: Expected, on_pause: Callable[[], None] | None = None
) -> Iterator[Document]:
    """Yield the input in blocks of whole sentences, each as soon as it is full or the input pauses.

    A block may have no tokens, and must still be rendered, since it holds comments or blank lines. `on_pause`
    is called before a wait for more input.
    """
    return _documents(path, reading, Request(reading.columns, expected), on_pause)


def _documents(
    path: str, reading: Reading, request: Request, on_pause: Callable[[], None] | None = None
) -> Iterator[Document]:
    """Read the input in the format that the user named, or in the first that recognises it."""
    batches = read_lines(path, reading.encoding, on_pause=on_pause)
    if reading.format != "auto":
        yield from _READERS[reading.format].read(batches, request)
    elif sample := _opening(batches, patient=request.expected is None):
        reader = next(reader for reader in _READERS.values() if reader.recognizes(sample, request))
        yield from reader.read(chain([sample], batches), request)


def _opening(batches: Iterator[Lines], patient: bool) -> Lines | None:
    """Return enough lines to tell the input's format by, or None if it has none.

    Unless `patient`, settle for the lines before a pause, since their writer may be waiting for an answer.
    """
    sample = None
    characters = 0
    texts: list[str] = []
    for batch in batches:
        texts += batch.texts
        sample = replace(batch, first=1, texts=texts, paused=batch.paused and not patient)
        if not (patient and batch.paused) and any(line and not METADATA.match(line) for line in batch.texts):
            break
        characters += len(batch.texts) + sum(map(len, batch.texts))
        if characters > _LONGEST_OPENING:
            break
    return sample


def _joined(parts: list[Corpus]) -> Corpus:
    return parts[0] if len(parts) == 1 else Corpus.concatenate(parts)


def _warn_of_breaks(file: Corpus, name: str) -> None:
    """Warn of a column file with no blank lines, or with one after every row, as exports can have."""
    if not file.layout or file.tokens < _FEWEST_TOKENS:
        return
    if len(file) == 1:
        log.warning(f"{name}: all {file.tokens:,} tokens are one sentence; put blank lines between sentences")
    elif len(file) == file.tokens:
        log.warning(f"{name}: every token is a sentence of its own; put blank lines only between sentences")


def _describe(corpus: Corpus) -> str:
    """Name the corpus's layout, for a message."""
    if corpus.layout:
        return f"the columns {','.join(corpus.layout)}"
    return "bracketed trees" if TREE in corpus.columns else "CoNLL-U fields"
