"""Convert labelled data from one format to another."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from searncli.api.arguments import File, Settings, TaskName, combine, paths_of, resolve_config
from searncli.api.protected_files import ProtectedFiles
from searncli.data.annotated import each_labelled, tell_of_unannotated
from searncli.data.chunks import SCHEMES
from searncli.data.formats.blocks import Block
from searncli.data.formats.contract import Batch, Expected
from searncli.data.formats.documents.json_objects import without_rival_spans
from searncli.data.formats.output import OUTPUT_FORMATS, format_of, writing
from searncli.data.formats.reading import Reading, expanded, numbered, read_batches, with_file_id
from searncli.data.formats.registry import FORMATS
from searncli.data.streams.files import input_name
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
    output_format: str | None = None,
    scheme: str | None = None,
    task: TaskName | None = None,
    config: File | None = None,
    settings: Settings | None = None,
) -> Conversion:
    """Write labelled data in another format, and count what that format cannot hold.

    `scheme` is that of the chunk labels to write. `task` says which labels are meant, where the input has
    several kinds or does not name them. Without an `output_format`, the suffix of `output` chooses one.
    """
    output_format = output_format or format_of(os.fspath(output))
    if output_format is None:
        raise SearnError("no format is named; give --output-format, or an --output such as x.jsonl or x.csv")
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
        inputs = each_labelled(files, partial(_read, reading=reading, roles=roles))
        blocks = list(numbered(_blocks(inputs, paths, reading)))
        converter = Converter.of(blocks, roles, FORMATS[output_format], scheme, bare)
        lost, sentences = Counter[str](), 0
        for block in blocks:
            write(block, converter.answers(block, sentences + 1, lost))
            sentences += len(block.corpus)
    for kind, count in sorted((+lost).items()):
        log.warning("%s cannot hold %s: %s left out or changed", output_format, kind, f"{count:,}")
    return Conversion(sentences, sum(block.corpus.tokens for block in blocks), dict(sorted((+lost).items())))


def _read(path: str, reading: Reading, roles: Sequence[str]) -> list[Batch]:
    """Return what an input holds, with all the labels that it has."""
    expected = Expected() if reading.format == "text" else None
    request = replace(reading.request, expected=expected, roles=tuple(roles), heads="head" in roles)
    return list(read_batches(Input(path, reading.encoding), reading, request))


def _blocks(
    inputs: Sequence[tuple[str, Sequence[Batch]]], paths: Sequence[str], reading: Reading
) -> Iterator[Block]:
    """Yield the blocks of these files. If any has labels, a text that is not gold is left out.

    The output could not tell such a text from one with nothing to find.
    """
    batches = [(path, batch) for path, own in inputs for batch in own]
    documents = [each for _, batch in batches if isinstance(batch, list) for each in batch]
    has_tables = any(isinstance(batch, Block) and len(batch.corpus.columns) > 1 for _, batch in batches)
    is_labelled = has_tables or any(each.has_labels for each in documents)
    # The output is to be read without these settings, so it must not keep the lists that need them.
    is_reread = reading.offsets != "auto" or reading.labels or reading.keys.keys() - {"id", "text"}
    for path, batch in batches:
        if isinstance(batch, list) and is_labelled:
            if not any(each.has_labels for each in batch):
                batch[:] = [replace(each, rejected=True) for each in batch]
            tell_of_unannotated(input_name(path), batch)
            batch[:] = [
                without_rival_spans(each) if is_reread else each for each in batch if not each.rejected
            ]
        if batch:
            blocks = document_blocks(batch) if isinstance(batch, list) else [batch]
            yield from (with_file_id(block, path, paths) for block in blocks)
    if documents and not any(batch for _, batch in batches):
        raise SearnError(f"{documents[0].file}: no text is annotated and accepted; give labelled data")
