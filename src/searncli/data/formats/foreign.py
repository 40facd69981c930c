"""Recognise the files that are in none of the formats that searn reads, and say what each one is."""

import re

from searncli.runtime.errors import SearnError

_SAMPLE_BYTES = 4096
# How each kind of file begins, and the end of the message "this looks like ...". The first match wins.
_SIGNATURES = {
    rb"(?s)PK\x03\x04.{0,4096}(\[Content_Types\]|opendocument|xl/)": (
        "a spreadsheet or office document; save it as tab-separated text"
    ),
    rb"PK\x03\x04": "a model (or another zip archive), not data; give a model with --model",
    rb"\x1f\x8b": "gzip data; unpack it, or give it a name that ends in .gz",
    rb"BZh[1-9]1AY&SY": "bzip2 data; unpack it, or give it a name that ends in .bz2",
    rb"\xfd7zXZ\x00": "xz data; unpack it, or give it a name that ends in .xz",
    rb'\{"id": \d+, "text": ".*"offsets": \[': (
        "decode's JSON Lines, which searn does not read; use another --output-format"
    ),
    rb"%PDF-\d": "a PDF document; extract its text first",
}
_ALTERNATING_NULS = re.compile(rb"([^\0]\0){2}|(\0[^\0]){2}")  # two Latin letters in UTF-16


def refuse_foreign(start: bytes, name: str, encoding: str) -> None:
    """Raise SearnError if an input that starts with these bytes is a model, an archive or other binary data.

    NUL bytes are no sign of that if the input's `encoding` is one that has them, such as UTF-16.
    """
    for signature, description in _SIGNATURES.items():
        if re.match(signature, start):
            raise SearnError(f"{name}: this looks like {description}")
    if b"\0" in "a".encode(encoding) or b"\0" not in start[:_SAMPLE_BYTES]:
        return
    if _ALTERNATING_NULS.match(start):
        order = "le" if start[0] else "be"
        raise SearnError(f"{name}: this looks like UTF-16 with no mark; give --encoding utf-16-{order}")
    raise SearnError(f"{name}: this looks like a binary file; give a text file")
