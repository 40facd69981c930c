"""Feed text to a reader piece by piece, and write a block of sentences as text."""

from searncli.data.formats.blocks import Answers
from searncli.data.formats.contract import Expected, Request
from searncli.data.formats.output import render
from searncli.data.formats.reading import numbered
from searncli.data.formats.registry import FORMATS
from searncli.data.streams.inputs import Input, Piece
from searncli.text.documents import TextSplitting
from searncli.text.prose_reader import prose_format


def rendered(block, columns, format):
    return render(block, Answers(columns), FORMATS[format])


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
