"""The contract of a file format: what its reader is asked for, and the documents that it returns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar

from searncli.data.confidences import CONFIDENCE, with_line_confidences
from searncli.data.corpus import Column, Corpus
from searncli.data.formats.lines import Lines
from searncli.data.formats.writing import write_columns, write_conllu, write_lines, write_trees
from searncli.data.trees import TREE, tag_role
from searncli.runtime.errors import SearnError

OUTPUT_FORMATS = ("columns", "conllu", "ptb", "text")
JSONL = "jsonl"  # holds any task's output, and is never read


@dataclass(frozen=True)
class Expected:
    """What a model expects of its input. It helps to tell the input's format and the roles of its columns."""

    layout: tuple[str, ...] = ()  # the roles of its training file's columns; empty for other formats
    known: frozenset[str] = frozenset()  # its tags and labels
    kept: tuple[str, ...] = ()  # the roles whose given labels are read too, for the model to keep


@dataclass(frozen=True)
class Request:
    """A request says what the caller wants read from one input."""

    columns: tuple[str, ...] = ()  # the roles that the user named
    expected: Expected | None = None  # None where the input must hold labels: in training and scoring
    predicted: bool = False  # the input may be `decode`'s output, with its predictions added as columns
    heads: bool = False  # the answers are heads, with or without labels, as in Malt-TAB
    tokens: bool = False  # add the columns of `searncli.data.tokens`, where the format has them
    earlier: tuple[str, ...] = ()  # the roles that `decode` wrote before its last stage's, such as tags


@dataclass(frozen=True)
class Document(ABC):
    """A document is a block of whole sentences, with all that is needed to write it back with predictions."""

    format: ClassVar[str]
    corpus: Corpus
    spellings: Column  # the forms as the user wrote them, where `corpus` has NFC
    preceding: int  # how many sentences with tokens came in earlier blocks

    def render(self, predicted: Mapping[str, Column], format: str) -> str:
        """Return the block as text in this format. `predicted` has a column over `corpus` for each role."""
        if format not in OUTPUT_FORMATS:
            raise SearnError(f"cannot write {format!r}; set --output-format to {' or '.join(OUTPUT_FORMATS)}")
        if format != "text" and any(column.per_sentence for column in predicted.values()):
            raise SearnError(f"cannot write translations as {format}; set --output-format to text")
        if format in ("text", "ptb") and CONFIDENCE in predicted:
            text = self.render({role: each for role, each in predicted.items() if role != CONFIDENCE}, format)
            return with_line_confidences(text, predicted, self.corpus.offsets)
        if format == self.format:
            return self.annotated(predicted)
        if format == "text":
            return write_lines(predicted.values())
        if format == "ptb":
            return self.bracketed(predicted)
        if format == "columns":
            return write_columns(self.spellings, self.corpus.offsets, predicted.values())
        columns = {**self.corpus.columns, **predicted}
        return write_conllu(self.spellings, self.corpus.offsets, columns, self.preceding + 1)

    def bracketed(self, predicted: Mapping[str, Column]) -> str:
        """Return the predicted trees in brackets, over the predicted tags or else the input's."""
        role = tag_role(list(predicted), list(self.corpus.columns)) or "xpos"
        tags = self.corpus.with_columns(predicted).column(role)
        return write_trees(self.spellings, self.corpus.offsets, tags, predicted[TREE])

    @abstractmethod
    def annotated(self, predicted: Mapping[str, Column]) -> str:
        """Return the block in its own format: its own lines, with the predictions put in."""


@dataclass(frozen=True)
class Format:
    """A format is a test that recognises an input, and a function that reads it."""

    recognizes: Callable[[Lines, Request], bool]  # from the input's first lines
    read: Callable[[Iterable[Lines], Request], Iterator[Document]]
