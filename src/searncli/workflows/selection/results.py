"""What was chosen, as it is reported and as it is written."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from searncli.data import Answers, SentenceValues
from searncli.io.formats.blocks import Block
from searncli.runtime.errors import log
from searncli.workflows.selection.items import Excerpt
from searncli.workflows.selection.pool import Choice


@dataclass(frozen=True)
class Selected:
    """A sentence or a document that is worth labelling."""

    file: str
    line: int  # of its first word
    text: str
    words: int
    worth: float  # for each word, from 0 to 1, given that those before it are labelled


@dataclass(frozen=True)
class Selection:
    """What `select` chose, the best first, and the size of the pool."""

    selected: Sequence[Selected]
    unit: str  # "sentences" or "documents"
    pool_size: int  # in that unit
    pool_words: int

    def as_json(self) -> dict[str, Any]:
        return {**asdict(self), "selected": list(map(asdict, self.selected))}

    def __str__(self) -> str:
        words = sum(each.words for each in self.selected)
        return (
            f"selected {len(self.selected):,} of {self.pool_size:,} {self.unit}, "
            f"with {words:,} of {self.pool_words:,} words"
        )


def beside_sources(excerpt: Excerpt) -> Answers:
    """Put each translation after its source and a tab, as `train` reads them. Alone it cannot be checked."""
    block, answers = excerpt
    pairs = (
        f"{' '.join(each.words)}\t{line}"
        for each, line in zip(block.sentences(), answers.translations or (), strict=True)
    )
    return replace(answers, layers={answers.label: SentenceValues.of(list(pairs))})


def summary(choice: Choice, count: int) -> Selection:
    unit = "documents" if choice.has_documents else "sentences"
    if len(choice.excerpts) < count:
        log.warning(
            "the pool has only %d %s to choose; any others are near-duplicates, excluded or too long",
            len(choice.excerpts),
            unit,
        )
    selected = [_selected(excerpt.block, worth) for excerpt, worth in choice.excerpts]
    return Selection(selected, unit, choice.items, choice.words)


def _selected(block: Block, worth: float) -> Selected:
    corpus, text = block.corpus, next(block.sentences()).text
    return Selected(corpus.files.values[0], int(corpus.lines[0]), text, corpus.tokens, round(worth, 4))
