"""The stages that split prose into sentences and words, as a treebank splits its own text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from searncli.data.corpus import MISSING, Column, Corpus
from searncli.data.formats.fields import normalized
from searncli.data.formats.lines import read_lines
from searncli.data.formats.reading import Document, Reading
from searncli.data.tokens import WORD_BREAK
from searncli.pipeline.model import Pipeline
from searncli.pipeline.stage import Stage
from searncli.runtime.arrays import Bools, Ints
from searncli.runtime.errors import SearnError
from searncli.storage.model_file import refusing, unstow
from searncli.tasks.splitting.pieces import MOST_ENDINGS, piece_ends, windows
from searncli.tasks.splitting.task import NOTHING, SENTENCE_END, Boundaries
from searncli.tasks.tagging.choosing import Expanding
from searncli.text.prose_reader import read_prose
from searncli.text.rules import RuleSplitter
from searncli.text.splitter import Splitter

END_ROLE, WORDS_ROLE = "end", "words"


@dataclass(frozen=True)
class LearnedSplitter:
    endings: Sequence[str]
    boundaries: Stage
    multiwords: Stage | None = None

    def split(self, text: str) -> tuple[Ints, Bools]:
        ends = piece_ends(text, self.endings)
        rows, _ = windows(text, ends)
        labels = self.boundaries.predict(rows)[END_ROLE].ids[rows.column("margin").ids == MISSING]
        return ends[labels != NOTHING], labels[labels != NOTHING] == SENTENCE_END

    def expand(self, tokens: Corpus) -> Column | None:
        if self.multiwords is None:
            return None
        written = tokens.column("form")
        found = self.multiwords.predict(tokens.with_columns({"form": normalized(written)}))[WORDS_ROLE]
        both = Column.concatenate([found, written])
        # A script may apply to a token that is too short for it, or only respell one.
        sound = [WORD_BREAK in each and all(map(str.strip, each.split(WORD_BREAK))) for each in both.values]
        kept = np.array(sound, bool)[both.ids[: tokens.tokens]]
        return both.take(np.arange(tokens.tokens) + tokens.tokens * ~kept)


def prose_reader(model: Pipeline, path: str, source: str, reading: Reading) -> partial[Iterator[Document]]:
    """Like `corpus.reading.stream`, for the model at `path`."""
    if reading.format not in ("auto", "text") or reading.columns:
        raise SearnError("--raw reads prose, which has no fields; leave out --format and --columns, or --raw")
    # A model that has never met a capital was trained on lower-cased text.
    lowered = (words := "".join(model.words)) == words.lower()
    return partial(_read, source, reading.encoding, _splitter_of(model, path), str.lower if lowered else None)


def _read(
    source: str,
    encoding: str,
    splitter: Splitter,
    spell: Callable[[str], str] | None,
    on_pause: Callable[[], None],
) -> Iterator[Document]:
    return read_prose(read_lines(source, encoding, on_pause=on_pause), splitter, spell)


def _splitter_of(model: Pipeline, path: str) -> Splitter:
    """The model's own, checked as it is first used; else rules that know its words."""
    if model.splitter is None:
        return RuleSplitter(model.words, words=not model.stages[-1].task.tokenizes)
    with refusing(path):
        stages, endings = unstow(model.splitter), model.splitter.manifest["endings"]
        expected = [(Boundaries, (END_ROLE,)), (Expanding, (WORDS_ROLE,))][: max(len(stages), 1)]
        if [(type(stage.task), stage.roles) for stage in stages] != expected:
            raise ValueError("the stages that split prose are not as training makes them")
        if len(endings) > MOST_ENDINGS or not all(endings):
            raise ValueError("the endings of tokens are not as training makes them")
    return LearnedSplitter(endings, *stages)
