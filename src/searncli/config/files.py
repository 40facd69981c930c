"""Read the text of a config file."""

import codecs
from pathlib import Path

from searncli.runtime.errors import SearnError

# This is hundreds of times the size of a real config, and still quick to parse.
MAX_BYTES = 256 * 1024


def read_text(path: Path) -> str:
    """Return a config file's text, which is UTF-8, or UTF-16 with a byte-order mark.

    If the file seems to be a model, a corpus or binary data, raise a SearnError that says so.
    """
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except IsADirectoryError:
        raise SearnError(f"{path}: this is a folder, not a config; name a YAML file") from None
    except OSError as error:
        raise SearnError(f"{path}: cannot read the config ({error.strerror}); check the path") from None

    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if data.startswith(b"PK\x03\x04"):  # a model is a zip archive
        raise SearnError(f"{path}: this looks like a model, not a config; give a model with --model")
    if b"\0" in data and not is_utf16:
        raise SearnError(f"{path}: this looks like a binary file, not a config; name a YAML file")
    if len(data) > MAX_BYTES:
        raise SearnError(
            f"{path}: over {MAX_BYTES // 1024} KB, so it looks like data, not a config; name a YAML file"
        )
    encoding = "UTF-16" if is_utf16 else "UTF-8"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding).count("\n") + 1
        raise SearnError(f"{path}:{line}: this is not {encoding}; save the config as UTF-8") from None
