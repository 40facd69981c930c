"""Plain text: a sentence a line, split at spaces and tabs and at nothing else."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from unicodedata import is_normalized

import numpy as np

from searncli.data.corpus import Column
from searncli.data.formats.documents import Document, Format, Request
from searncli.data.formats.fields import build_corpus, normalized, split_fields
from searncli.data.formats.lines import Lines
from searncli.data.formats.writing import write_lines
from searncli.data.spelling import respell
from searncli.runtime.arrays import offsets_of, owners
from searncli.runtime.errors import SearnError, log


@dataclass(frozen=True)
class TextDocument(Document):
    """A block of plain text. Only translations can be written back in this format."""

    format = "text"
    lines: Sequence[str] = ()  # [sentence]; as the user wrote it

    def annotated(self, predicted: Mapping[str, Column]) -> str:
        text = write_lines(predicted.values())
        if all(is_normalized("NFC", word) for word in self.spellings.values):
            return text
        written = self.corpus.with_columns({"form": self.spellings}).sentences("form")
        return "".join(f"{line}\n" for line in map(respell, text.split("\n"), written))


def single_spaced(lines: list[str]) -> list[str]:
    """Return the lines with one space between tokens, and none before the first."""
    text = "\n".join(lines)
    if "\t" in text or "  " in text or "\n " in text or text.startswith(" "):
        return [line.lstrip(" ") for line in re.sub("  +", " ", text.replace("\t", " ")).split("\n")]
    return lines


def _recognizes(sample: Lines, request: Request) -> bool:
    """Accept any input that needs no labels."""
    return request.expected is not None


def _read(batches: Iterable[Lines], request: Request) -> Iterator[Document]:
    """Yield a document for each batch. An empty line is a sentence with no tokens."""
    preceding = 0
    for block in batches:
        if request.expected is None:
            raise SearnError(f"{block.name}: plain text holds no labels; set --format to columns or conllu")
        if request.expected.kept and block.first == 1:
            log.warning("%s: read as plain text, which has no labels to keep; check --format", block.name)
        lines = single_spaced(block.texts)
        offsets = offsets_of(np.array([line.count(" ") + 1 if line else 0 for line in lines], np.int64))
        sentences = list(filter(None, lines))
        (forms,) = split_fields(sentences, " ", 1)
        yield TextDocument(
            build_corpus(block, owners(offsets), offsets, {"form": normalized(forms)}),
            forms,
            preceding,
            block.texts,
        )
        preceding += len(sentences)


TEXT = Format(_recognizes, _read)
