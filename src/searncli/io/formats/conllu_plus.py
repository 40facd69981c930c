"""CoNLL-U Plus, whose first line names its columns. It is read as CoNLL-U with its own columns at the end."""

import re
from dataclasses import replace

from searncli.io.streams.lines import Lines
from searncli.runtime.errors import SearnError

DECLARATION = re.compile(r"# *global\.columns *= *(.+)")
_STANDARD = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")


def declared_columns(block: Lines) -> list[str]:
    """Return the columns that a file's first lines declare, or none if the file is plain CoNLL-U."""
    first = next(filter(None, block.texts), "")
    names = declaration[1].split() if (declaration := DECLARATION.fullmatch(first)) else []
    if names and (not {"ID", "FORM"}.issubset(names) or len(set(names)) < len(names)):
        raise SearnError(f"{block.where(block.texts.index(first))}: name ID and FORM, and each column once")
    return names


def standard_order(names: list[str]) -> list[str]:
    """Return the ten columns of CoNLL-U, and then the others of these."""
    return list(dict.fromkeys([*_STANDARD, *names]))


def in_standard_order(block: Lines, names: list[str]) -> Lines:
    """Return the lines with their fields in `standard_order`, and `_` for each that they lack."""
    order = standard_order(names)
    places = [names.index(name) if name in names else -1 for name in order]
    texts = []
    for index, line in enumerate(block.texts):
        if not line or (line[0] == "#" and line.count("\t") != len(names) - 1) or line.startswith("# "):
            texts.append(f"# global.columns = {' '.join(order)}" if DECLARATION.fullmatch(line) else line)
            continue
        fields = [*line.split("\t"), "_"]
        if len(fields) - 1 != len(names):
            raise SearnError(
                f"{block.where(index)}: this line has {len(fields) - 1} fields, and global.columns names "
                f"{len(names)}; write _ for an empty one, and put tabs between them"
            )
        texts.append("\t".join(fields[place] for place in places))
    return replace(block, texts=texts)
