"""Read prose for a model, with the splitter that it learned, or else with rules that know its words."""

from collections.abc import Callable, Iterator
from functools import partial

from searncli.data.formats.lines import read_lines
from searncli.data.formats.reading import Document, Reading
from searncli.pipeline.model import Pipeline
from searncli.runtime.errors import SearnError
from searncli.search.protocols import tokenizes
from searncli.tasks.splitting.splitter import LearnedSplitter
from searncli.text.prose_reader import read_prose
from searncli.text.rules import RuleSplitter
from searncli.text.splitter import Splitter


def prose_reader(model: Pipeline, source: str, reading: Reading) -> partial[Iterator[Document]]:
    """Return a function that reads the file as `data.formats.reading.stream` reads tokenised text."""
    if reading.format not in ("auto", "text") or reading.columns:
        raise SearnError("--raw reads prose, which has no fields; leave out --format and --columns, or --raw")
    # A model that has never met a capital was trained on lower-cased text.
    words = "".join(model.words)
    return partial(
        _read, source, reading.encoding, splitter_of(model), str.lower if words == words.lower() else None
    )


def splitter_of(model: Pipeline) -> Splitter:
    """Return the splitter that the model learned, or else one that works by rules."""
    if model.splitter is None:
        return RuleSplitter(model.words, words=not tokenizes(model.task))
    return LearnedSplitter(model.splitter.endings, model.splitter.stages)


def _read(
    source: str,
    encoding: str,
    splitter: Splitter,
    spell: Callable[[str], str] | None,
    on_pause: Callable[[], None],
) -> Iterator[Document]:
    return read_prose(read_lines(source, encoding, on_pause=on_pause), splitter, spell)
