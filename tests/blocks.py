"""Feed text to a reader piece by piece, and write a block of sentences as text."""

from searncli.data import Answers, Column, SpanLayer, TaskLayers
from searncli.io.formats.contract import Expected, Request
from searncli.io.formats.output import render
from searncli.io.formats.reading import numbered
from searncli.io.formats.registry import FORMATS
from searncli.io.streams.inputs import Input, Piece
from searncli.text.documents import TextSplitting
from searncli.text.prose_reader import prose_format


def task_of(role):
    """Return the layers of a task that writes only this one."""
    return TaskLayers({role: SpanLayer if role == "ner" else Column}, role)


def rendered(block, columns, format):
    return render(block, Answers(columns, next(reversed(columns), "")), FORMATS[format])


def arriving(texts):
    """Return an input whose texts come through a pipe, which pauses after each."""

    class Arriving(Input):
        def pieces(self):
            yield from (Piece(text, paused=True, final=False) for text in texts)
            yield Piece("", paused=False, final=True)

    return Arriving("a")


def prose_blocks(texts, splitter):
    return numbered(
        prose_format(TextSplitting(splitter, True)).read(arriving(texts), Request(expected=Expected()))
    )
