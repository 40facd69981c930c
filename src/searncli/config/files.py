"""A config file's bytes to text."""

import codecs
from pathlib import Path

from searncli.runtime.errors import SearnError

# Hundreds of times a real config, yet quick to parse.
MAX_BYTES = 256 * 1024


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except IsADirectoryError:
        raise SearnError(f"{path}: this is a folder, not a config; name a YAML file") from None
    except OSError as error:
        raise SearnError(f"{path}: cannot read the config ({error.strerror}); check the path") from None

    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if data.startswith(b"PK\x03\x04"):
        raise SearnError(f"{path}: this looks like a model, not a config; give a model with --model")
    if b"\0" in data and not wide:
        raise SearnError(f"{path}: this looks like a binary file, not a config; name a YAML file")
    if len(data) > MAX_BYTES:
        raise SearnError(
            f"{path}: over {MAX_BYTES // 1024} KB, so it looks like data, not a config; name a YAML file"
        )
    encoding = "UTF-16" if wide else "UTF-8"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding).count("\n") + 1
        raise SearnError(f"{path}:{line}: this is not {encoding}; save the config as UTF-8") from None
