"""Write blocks with their answers, in any format."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from searncli.data.chunks import is_layered, outermost
from searncli.data.confidences import CONFIDENCE, with_line_confidences
from searncli.data.formats.blocks import Answers, Block
from searncli.data.formats.contract import Format, Writer
from searncli.data.formats.nbest import render_alternatives
from searncli.data.formats.registry import FORMATS
from searncli.data.streams.files import STANDARD, check_output, check_output_folder, open_output, privacy_of
from searncli.data.streams.privacy import PUBLIC
from searncli.runtime.errors import SearnError, log

OUTPUT_FORMATS = tuple(reversed(FORMATS))


def render(block: Block, answers: Answers, format: Format) -> str:
    """Return a block with its answers as text. Each column of `answers` covers the block's tokens."""
    assert format.write is not None
    if not format.nests and any(map(is_layered, answers.columns.values())):
        log.warning(
            "%s holds only the outermost spans; for all, give --output-format jsonl or brat", format.name
        )
        answers = replace(answers, columns={role: outermost(each) for role, each in answers.columns.items()})
    if format.sentence is None:
        return format.write(block, answers)
    if format.name != "text" and any(column.per_sentence for column in answers.columns.values()):
        raise SearnError(f"cannot write translations as {format.name}; set --output-format to text")
    if answers.ranking is not None:
        return render_alternatives(block, answers, format)
    if format.sentence == "rows" or CONFIDENCE not in answers.columns:
        return format.write(block, answers)
    plain = replace(
        answers, columns={role: each for role, each in answers.columns.items() if role != CONFIDENCE}
    )
    return with_line_confidences(format.write(block, plain), answers.columns, block.corpus.offsets)


@contextmanager
def writing(
    path: str,
    name: str | None,
    inputs: Iterable[str],
    default: Callable[[Block], str] = lambda block: block.format,
) -> Iterator[Writer]:
    """Yield a function that writes to `path` in the named format, or in the `default` for the first block.

    The output may replace none of `inputs`.
    """
    format = FORMATS[name] if name else None
    if format and format.open_folder:
        check_output_folder(path, inputs, format.name)
        with format.open_folder(path) as write_files:
            yield write_files
        return
    check_output(path, inputs)
    header: str | None = None
    file_id = ""

    def write(block: Block, answers: Answers) -> None:
        nonlocal format, header, file_id
        format = format or FORMATS[default(block)]
        text = render(block, answers, format)
        if format.header:
            own = format.header(block, answers)
            if header not in (None, own):
                raise SearnError(
                    f"{block.file_id}: its columns are not those of {file_id}, and one table has one header; "
                    "give such files one at a time, or choose another --output-format"
                )
            # An empty row keeps the last sentence of one file from running on into the next.
            text = (own if header is None else "\n" * (block.file_id != file_id)) + text
            header, file_id = own, block.file_id
        sink.write(text.encode(errors="backslashreplace"))  # JSON can hold half of a character
        sink.flush()

    with open_output(path, PUBLIC if path == STANDARD else privacy_of(inputs)) as sink:
        yield write
