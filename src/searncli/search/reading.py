"""How a task's labelled data is read. Most tasks label words, and share one reader."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from searncli.data.corpus import Corpus
from searncli.data.formats.contract import Format
from searncli.data.formats.reading import Labelled, Reading, read_labelled
from searncli.runtime.errors import SearnError

if TYPE_CHECKING:
    from searncli.data.sentence_lists import SentenceList

# Why labelled data is read: to learn from, to be decoded and scored, or as either side of a comparison.
Purpose = Literal["train", "test", "gold", "predicted"]


@dataclass(frozen=True)
class ReadRequest:
    """What a reader is told besides where the data is."""

    purpose: Purpose
    settings: Any  # the task's own
    reading: Reading  # the files' format, columns and encoding
    references: Sequence[str] = ()  # files with further right answers
    earlier_roles: tuple[str, ...] = ()  # the columns that the task predicts before its last target
    roles: tuple[str, ...] = ()  # all the columns that it predicts


class DataReader(ABC):
    """Turns files, or sentences in memory, into a corpus for one kind of task."""

    description = "a column file with the label last"  # completes the message "this task reads ..."
    input_formats: Sequence[str] = ()  # the only formats that `decode` reads for the task, if it is choosy

    @abstractmethod
    def read_files(self, paths: Sequence[str], request: ReadRequest) -> Labelled:
        """Read labelled files as one corpus, or as documents if that is what they hold."""

    @abstractmethod
    def read_sentences(self, sentences: SentenceList, request: ReadRequest) -> Corpus:
        """Read labelled sentences that a program holds in memory."""

    def read_input(self, sentences: SentenceList) -> Corpus:
        """Read sentences in memory that are to be decoded, and so need no answers."""
        return sentences.tokens()

    def for_input(self, format: Format) -> Format:
        """Return a format as `decode` is to read it, so that answers in the input are not taken for words."""
        return format

    def check_answer_lengths(self, truth: Corpus, max_length: int) -> None:  # noqa: B027
        """Raise SearnError at an answer that is too long. A label for each word never is."""


@dataclass(frozen=True)
class LabelledWords(DataReader):
    """Reads any format that gives each word its labels, or each document its spans."""

    description: str = DataReader.description
    heads: bool = False  # whether a column file has a column of heads, as Malt-TAB does

    def read_files(self, paths: Sequence[str], request: ReadRequest) -> Labelled:
        if request.references:
            raise SearnError("this task has one right answer; leave out --reference")
        predicted = request.purpose == "predicted"
        earlier = request.earlier_roles if predicted else ()
        return read_labelled(
            paths,
            request.reading,
            predicted=predicted,
            heads=self.heads,
            earlier=earlier,
            roles=request.roles,
        )

    def read_sentences(self, sentences: SentenceList, request: ReadRequest) -> Corpus:
        return sentences.labelled(laid_out=request.purpose == "train")
