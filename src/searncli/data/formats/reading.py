"""Read files in any format: whole for training and scoring, and block by block for decoding."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from searncli.data.annotated import each_labelled, merged, tell_of_unannotated
from searncli.data.casing import recased
from searncli.data.corpus import Column, Corpus
from searncli.data.documents import Document
from searncli.data.formats.blocks import Block
from searncli.data.formats.columns.layouts import check_roles
from searncli.data.formats.contract import Batch, Expected, Format, Request
from searncli.data.formats.documents.block import DocumentBlock
from searncli.data.formats.registry import FORMATS, recognize
from searncli.data.formats.shape_checks import warn_of_breaks, warn_of_prefix
from searncli.data.streams.files import files_in, input_name
from searncli.data.streams.in_memory import ObjectsName
from searncli.data.streams.inputs import Input
from searncli.data.trees import TREE
from searncli.runtime.errors import SearnError

_CLASS_NUMBER = re.compile(r"(-?[0-9]{1,9})(\.0)?")
# The role of a per-sentence column of `3/5` and the like: a sentence's index among all that its file has.
PLACE = "_place"
FORMAT_NAMES = ("auto", *reversed(FORMATS))
# Labelled data is a corpus, or documents whose spans are given by offsets and whose tokens are not settled.
Labelled: TypeAlias = Corpus | list[Document]


@dataclass(frozen=True)
class Reading:
    """The user's options for reading an input, from the `data` section of a config."""

    format: str = "auto"
    columns: tuple[str, ...] = ()
    encoding: str = "utf-8"
    keys: Mapping[str, str] = field(default_factory=dict)
    labels: tuple[str, ...] = ()  # the names of class numbers
    offsets: str = "auto"  # as in `Request`
    tokens: bool = False  # likewise
    merges: bool = False  # likewise
    layout: tuple[str, ...] = ()  # likewise
    last_two: bool = False  # likewise
    places: bool = False  # whether a corpus gets the column PLACE, if some of its texts are left out
    on_block: Callable[[Block], None] | None = None  # is given each block that a labelled corpus is made of

    def __post_init__(self) -> None:
        if self.format not in FORMAT_NAMES:
            raise SearnError(f"unknown format {self.format!r}; choose from {', '.join(FORMAT_NAMES)}")
        check_roles(self.columns)
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise SearnError(f"unknown encoding {self.encoding!r}; try utf-8, latin-1 or cp1252") from None

    @property
    def request(self) -> Request:
        """The request for labelled data under these options."""
        return Request(
            self.columns,
            tokens=self.tokens,
            layout=self.layout,
            keys=self.keys,
            last_two=self.last_two,
            offsets=self.offsets,
            merges=self.merges,
        )


def read_labelled(
    paths: Sequence[str],
    reading: Reading,
    *,
    predicted: bool = False,
    heads: bool = False,
    earlier: tuple[str, ...] = (),
    roles: Sequence[str] = (),
) -> Labelled:
    """Return all that the files hold. The last four arguments are as in `Request`."""
    if not paths:
        raise SearnError("no data was given; name at least one file")
    request = replace(reading.request, predicted=predicted, heads=heads, earlier=earlier, roles=tuple(roles))
    read = partial(_read_whole, reading=reading, request=request)
    files, parts = zip(*each_labelled(expanded(paths, reading), read), strict=True)
    for path, part in zip(files, parts, strict=True):
        if _describe(part) != _describe(parts[0]) and (_has_layout(part) or _has_layout(parts[0])):
            raise SearnError(
                f"{input_name(path)}: this has {_describe(part)}, but {input_name(files[0])} has "
                f"{_describe(parts[0])}; give files with one layout"
            )
    first = parts[0]
    if isinstance(first, list):
        documents = [document for part in parts if isinstance(part, list) for document in part]
        return merged(documents) if reading.merges else documents
    return _joined([first, *(recased(part, first) for part in parts[1:] if isinstance(part, Corpus))])


def stream(
    paths: Sequence[str],
    reading: Reading,
    expected: Expected,
    on_pause: Callable[[], None] | None = None,
    *,
    split: Callable[[list[Document]], Iterable[Block]] = DocumentBlock.as_given,
    formats: Sequence[Format] = (*FORMATS.values(),),
) -> Iterator[Block]:
    """Yield a model's input in blocks of whole sentences, each as soon as it is full or the input pauses.

    A block may have no tokens, and must still be written, since it holds comments or blank lines. `on_pause`
    is called before a wait for more input. `split` finds the sentences of documents, and `formats` are those
    that the input may be in.
    """
    request = replace(reading.request, expected=expected, roles=expected.roles, layout=expected.layout)
    files = expanded(paths, reading)

    def blocks_of(path: str) -> Iterator[Block]:
        source = Input(path, reading.encoding, on_pause)
        for batch in read_batches(source, reading, request, formats):
            for block in split(batch) if isinstance(batch, list) else [batch]:
                yield with_file_id(block, path, paths)

    return numbered(chain.from_iterable(map(blocks_of, files)))


def with_file_id(block: Block, path: str, paths: Sequence[str]) -> Block:
    """Return a block of the file at `path` with that file's name, unless the user gave that file alone."""
    return block if [path] == list(paths) else replace(block, file_id=input_name(path))


def numbered(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield the blocks, each with the number of sentences that precede it."""
    preceding = 0
    for block in blocks:
        yield replace(block, preceding=preceding)
        preceding += int((block.corpus.lengths > 0).sum())


def expanded(paths: Sequence[str], reading: Reading) -> list[str]:
    """Return the paths, with its files in place of each folder that no format reads as a whole."""
    named = FORMATS.get(reading.format)
    found = []
    for path in paths:
        if not Path(path).is_dir() or (named.open_folder if named else _is_claimed(path)):
            found.append(path)
        elif files := files_in(path):
            found += files
        else:
            raise SearnError(f"{path}: this is a folder with nothing to read; name a file, or another folder")
    return found


def read_batches(
    source: Input, reading: Reading, request: Request, formats: Sequence[Format] = (*FORMATS.values(),)
) -> Iterator[Batch]:
    """Read an input in the format that the user named, or in the first that recognises it."""
    name = "jsonl" if isinstance(source.path, ObjectsName) else reading.format
    named = next((format for format in formats if format.name == name), None)
    for number, batch in enumerate((named or recognize(source, request, formats)).read(source, request)):
        if not number and isinstance(batch, Block):
            warn_of_prefix(batch.corpus)
        yield _with_names(batch, reading.labels) if reading.labels else batch


def _read_whole(path: str, reading: Reading, request: Request) -> Labelled:
    """Return all that one input holds."""
    batches = list(read_batches(Input(path, reading.encoding), reading, request))
    documents = [document for batch in batches if isinstance(batch, list) for document in batch]
    if documents and not request.predicted:
        tell_of_unannotated(input_name(path), documents)
    if any(each.spans is not None for each in documents):
        return documents
    kept = [document for document in documents if not document.rejected]
    blocks = [batch for batch in batches if isinstance(batch, Block)] + list(DocumentBlock.as_given(kept))
    if reading.on_block:
        for block in blocks:
            reading.on_block(block)
    corpora = [block.with_document_ids() for block in blocks if block.corpus.tokens]
    if not corpora:
        raise SearnError(
            f"{input_name(path)}: the file is empty of sentences; give one with labelled data"
            + request.predicted * ". If `decode --nbest --skip-long` skipped them all, raise data.max_length"
        )
    corpus = _joined(corpora)
    if reading.places and len(corpus) == len(kept) < len(documents):
        places = [f"{n}/{len(documents)}" for n, each in enumerate(documents) if not each.rejected]
        corpus = corpus.with_columns({PLACE: Column.of(places, per_sentence=True)})
    if not request.predicted:
        warn_of_breaks(corpus)
    return corpus


def with_class_names(corpus: Corpus, names: Sequence[str]) -> Corpus:
    """Return the corpus with its name in place of each label that is a class number, if there are names."""
    if not names or "label" not in corpus.columns:
        return corpus
    return corpus.with_columns(
        {"label": corpus.columns["label"].map(partial(_class_name, names, corpus.files.values[0]))}
    )


def _with_names(batch: Batch, names: Sequence[str]) -> Batch:
    if isinstance(batch, Block):
        return replace(batch, corpus=with_class_names(batch.corpus, names))
    for document in batch:
        name_of = partial(_class_name, names, document.where)
        if document.spans:
            document.spans = [span._replace(label=name_of(span.label)) for span in document.spans]
        if labels := document.columns.get("label"):
            document.columns = {**document.columns, "label": [label and name_of(label) for label in labels]}
    return batch


def _class_name(names: Sequence[str], where: str, label: str) -> str:
    number = _CLASS_NUMBER.fullmatch(label)
    if number is None:
        return label
    if int(number[1]) >= len(names):
        raise SearnError(
            f"{where}: class {label} has no name, since data.labels has only {len(names)}; name all"
        )
    return names[int(number[1])] if int(number[1]) >= 0 else "_"  # Hugging Face marks a lack of label by -100


def _is_claimed(path: str) -> bool:
    return any(format.claims(path) for format in FORMATS.values())


def _joined(parts: list[Corpus]) -> Corpus:
    return parts[0] if len(parts) == 1 else Corpus.concatenate(parts)


def _has_layout(part: Labelled) -> bool:
    return isinstance(part, list) or bool(part.layout)


def _describe(part: Labelled) -> str:
    """Name the data's layout, for a message."""
    if isinstance(part, list):
        return "documents with spans"
    if part.layout:
        return f"the columns {','.join(part.layout)}"
    if TREE in part.columns:
        return "bracketed trees"
    return "CoNLL-U fields or JSON objects with tokens"
