"""Convert labelled data from one format to another."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from searncli.api.arguments import File, Settings, TaskName, combine, paths_of, resolve_config
from searncli.api.protected_files import ProtectedFiles
from searncli.data.chunks import SCHEMES
from searncli.data.formats.blocks import Block
from searncli.data.formats.contract import Expected
from searncli.data.formats.output import OUTPUT_FORMATS, writing
from searncli.data.formats.reading import Reading, expanded, numbered, read_batches, with_file_id
from searncli.data.formats.registry import FORMATS
from searncli.data.streams.inputs import Input
from searncli.pipeline.conversion import Converter, document_blocks
from searncli.pipeline.sections import DataSettings, GeneralSettings, check_keys
from searncli.runtime.errors import SearnError, log
from searncli.search.protocols import has_bare_labels


@dataclass(frozen=True)
class Conversion:
    """What `convert` wrote, and what it could not."""

    sentences: int
    tokens: int
    lost: dict[str, int]  # how many of each kind of thing the target has no place for


def convert(
    source: File | Sequence[File] = "-",
    output: File = "-",
    *,
    output_format: str,
    scheme: str | None = None,
    task: TaskName | None = None,
    config: File | None = None,
    settings: Settings | None = None,
) -> Conversion:
    """Write labelled data in another format, and count what that format cannot hold.

    `scheme` is that of the chunk labels to write. `task` says which labels are meant, where the input has
    several kinds or does not name them.
    """
    if output_format not in OUTPUT_FORMATS:
        raise SearnError(f"cannot write {output_format!r}; choose from {', '.join(OUTPUT_FORMATS)}")
    if scheme not in (None, *SCHEMES):
        raise SearnError(f"unknown scheme {scheme!r}; choose from {', '.join(SCHEMES)}")
    given, roles, bare = combine(config, settings), list[str](), False
    if task is not None or given.read(GeneralSettings).task is not None:
        resolved = resolve_config(task, given)
        roles, bare = resolved.roles, has_bare_labels(resolved.task, resolved.task_settings)
    else:
        check_keys(given, None)
        if "data.scheme" in given:
            raise SearnError(
                f"{given.where('data.scheme')}: data.scheme belongs to a task; give --task ner or chunk"
            )
    reading, paths = given.read(DataSettings, "data").reading, paths_of(source)
    files = expanded(paths, reading)
    with writing(os.fspath(output), output_format, ProtectedFiles(paths, config, settings)) as write:
        blocks = list(
            numbered(
                with_file_id(block, path, paths) for path in files for block in _read(path, reading, roles)
            )
        )
        converter = Converter.of(blocks, roles, FORMATS[output_format], scheme, bare)
        lost, sentences = Counter[str](), 0
        for block in blocks:
            write(block, converter.answers(block, sentences + 1, lost))
            sentences += len(block.corpus)
    for kind, count in sorted((+lost).items()):
        log.warning("%s cannot hold %s: %s left out or changed", output_format, kind, f"{count:,}")
    return Conversion(sentences, sum(block.corpus.tokens for block in blocks), dict(sorted((+lost).items())))


def _read(path: str, reading: Reading, roles: Sequence[str]) -> list[Block]:
    """Return an input's blocks, with all the labels that it has."""
    expected = Expected() if reading.format == "text" else None
    request = replace(reading.request, expected=expected, roles=tuple(roles), heads="head" in roles)
    batches = read_batches(Input(path, reading.encoding), reading, request)
    return [
        block
        for batch in batches
        for block in (document_blocks(batch) if isinstance(batch, list) else [batch])
    ]
