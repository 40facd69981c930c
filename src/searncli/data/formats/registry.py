"""The list of formats, and the one step that tells which of them an input is in."""

from collections.abc import Sequence

from searncli.data.formats.columns.csv_table import CSV
from searncli.data.formats.columns.dialect import has_tokens
from searncli.data.formats.columns.format import COLUMNS
from searncli.data.formats.conllu import CONLLU
from searncli.data.formats.contract import Format, Request
from searncli.data.formats.documents.brat import BRAT
from searncli.data.formats.documents.jsonl import JSONL
from searncli.data.formats.plain_text import TEXT
from searncli.data.formats.ptb import PTB
from searncli.data.formats.tagged import TAGGED
from searncli.data.streams.inputs import Input

# An input is in the first that recognises it, so the most distinctive comes first.
FORMATS = {format.name: format for format in (BRAT, JSONL, PTB, CONLLU, TAGGED, CSV, COLUMNS, TEXT)}


def recognize(source: Input, request: Request, formats: Sequence[Format]) -> Format:
    """Return the first of these formats that the input is in. An empty input is in the last."""
    for format in formats:
        if format.claims(source.path):
            return format
    sample = source.opening(has_tokens, patient=request.expected is None)
    if sample is None:
        return formats[-1]
    return next(each for each in formats if each.recognizes(sample, request))
