"""The contract of a file format, and the request that its reader is given."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from searncli.data.documents import Document
from searncli.data.formats.blocks import Answers, Block
from searncli.data.streams.inputs import Input
from searncli.data.streams.lines import Lines
from searncli.data.streams.privacy import Privacy

Batch: TypeAlias = Block | list[Document]  # what a reader yields; documents have yet to be split
Writer: TypeAlias = Callable[[Block, Answers], None]


@dataclass(frozen=True)
class Expected:
    """What a model expects of its input. It helps to tell the input's format and the roles of its columns."""

    layout: tuple[str, ...] = ()  # the roles of its training file's columns; empty for other formats
    known: frozenset[str] = frozenset()  # its tags and labels
    kept: tuple[str, ...] = ()  # the roles whose given labels are read too, for the model to keep
    labels: frozenset[str] = frozenset()  # those of `known` that are its own answers
    roles: tuple[str, ...] = ()  # the columns that it predicts


@dataclass(frozen=True)
class Request:
    """A request says what the caller wants read from one input."""

    columns: tuple[str, ...] = ()  # the roles that the user named
    expected: Expected | None = None  # None where the input must hold labels: in training and scoring
    predicted: bool = False  # the input may be `decode`'s output, with its predictions added as columns
    heads: bool = False  # the answers are heads, with or without labels, as in Malt-TAB
    tokens: bool = False  # add the columns of `searncli.data.tokens`, where the format has them
    earlier: tuple[str, ...] = ()  # the roles that `decode` wrote before its last stage's, such as tags
    roles: tuple[str, ...] = ()  # the columns that the task predicts; empty if there is no task
    layout: tuple[str, ...] = ()  # the roles of the columns that a model was trained on
    keys: Mapping[str, str] = field(default_factory=dict)  # the user's `data.keys`
    last_two: bool = False  # the last two columns of a table are the gold and the prediction
    offsets: str = "auto"  # the user's `data.offsets`
    merges: bool = False  # all the annotations of one text are wanted, to be merged into one

    @property
    def wants_labels(self) -> bool:
        return self.expected is None or bool(self.expected.kept)


@dataclass(frozen=True)
class Format:
    """All that the rest of the package knows of a format."""

    name: str
    recognizes: Callable[[Lines, Request], bool]  # whether an input's first lines are its own
    read: Callable[[Input, Request], Iterator[Batch]]
    write: Callable[[Block, Answers], str] | None = None
    # A sentence is one line, or is some rows and a blank line. Confidences and n-best lists follow from
    # that. None means that `write` deals with both itself.
    sentence: Literal["line", "rows"] | None = None
    header: Callable[[Block, Answers], str] | None = (
        None  # what goes before the first block; all must agree on it
    )
    holds: Callable[[Sequence[str]], Sequence[str]] = list  # those of some roles that it has a place for
    nests: bool = False  # whether it holds spans that overlap
    # For a format that is a folder of files: whether a path is its own, and how to write to one.
    claims: Callable[[str], bool] = lambda _path: False
    open_folder: Callable[[str, Privacy], AbstractContextManager[Writer]] | None = None
