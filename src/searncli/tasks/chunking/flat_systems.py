"""The two systems whose spans cannot nest: `space: word` and `space: chunk`."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from searncli.data import Corpus, Spans
from searncli.features.templates import FeatureSchema, Template, parse_template_table
from searncli.runtime.arrays import Bools, Ints
from searncli.runtime.tables import Tables
from searncli.search.task import Decision, Task
from searncli.tasks.chunking import templates
from searncli.tasks.chunking.labels import label_names
from searncli.tasks.chunking.oracle import ChunkAtATimeOracle, PaperOracle, WordOracle
from searncli.tasks.chunking.partial import PartialChunkAtATimeOracle, PartialWordOracle
from searncli.tasks.chunking.space import INNER_WORDS, ChunkAtATime, WordAtATime
from searncli.tasks.chunking.state import ChunkByChunk
from searncli.tasks.chunking.system import System
from searncli.tasks.tagging.state import Labelling


class WordSystem(System):
    """Each move labels one word."""

    def __init__(self, types: Sequence[str], longest: int, tables: Tables) -> None:
        super().__init__(types, longest, tables)
        self.decisions = [
            Decision(
                "label",
                label_names(types),
                leanings=[0, *[1] * 2 * len(types)],
                writes=[False, *[True] * 2 * len(types)],
            )
        ]
        self.schema = FeatureSchema({"w": 1}, {"label": label_names(types)})

    def templates(self, decision: int, columns: Sequence[str]) -> Sequence[Template]:
        return parse_template_table(templates.WORD, *map(templates.WORD_COLUMN.format, columns))

    def start(self, task: Task[Any], corpus: Corpus) -> Labelling:
        return Labelling.start(task, WordAtATime(2 * len(self.types) + 1), corpus)

    def oracle(self, offsets: Ints, spans: Spans, loss: str, smoothing: float) -> WordOracle:
        return WordOracle(offsets, spans, self.types, loss, smoothing)

    def partial_oracle(self, offsets: Ints, permitted: Bools) -> PartialWordOracle:
        return PartialWordOracle(offsets, permitted)

    def paper_oracle(self, offsets: Ints, spans: Spans, loss: str, smoothing: float) -> PaperOracle:
        return PaperOracle(offsets, spans, self.types, loss, smoothing)


class ChunkSystem(System):
    """Moves choose a whole chunk's length, and then its label."""

    # A row of features for every length would make the examples large, so only a few lengths get one.
    defaults: ClassVar[Mapping[str, Any]] = {
        "liblinear.c": 0.06,
        "features.min_count": 2,
        "searn.candidates": 4,
    }

    def __init__(self, types: Sequence[str], longest: int, tables: Tables) -> None:
        super().__init__(types, longest, tables)
        focus = ("w-1", "w", "e", "e+1")
        self.decisions = [
            Decision("length", None, focus=focus, writes=False),
            Decision(
                "label",
                ["O", *types],
                focus=focus,
                leanings=[0, *[1] * len(types)],
                writes=[False, *[True] * len(types)],
            ),
        ]
        self.schema = FeatureSchema(
            {"w": 1, "e": 1, "in": INNER_WORDS, "p": 1},
            {"label": label_names(types)},
            {"length": [str(length + 1) for length in range(longest)]},
        )

    def templates(self, decision: int, columns: Sequence[str]) -> Sequence[Template]:
        words = (templates.LENGTH, templates.LABEL)[decision]
        column = (templates.LENGTH_COLUMN, templates.LABEL_COLUMN)[decision]
        return parse_template_table(words, *map(column.format, columns))

    def start(self, task: Task[Any], corpus: Corpus) -> ChunkByChunk:
        return ChunkByChunk.start(task, ChunkAtATime(len(self.types) + 1, self.longest), corpus)

    def oracle(self, offsets: Ints, spans: Spans, loss: str, smoothing: float) -> ChunkAtATimeOracle:
        return ChunkAtATimeOracle(offsets, spans, self.types, loss, smoothing)

    def partial_oracle(self, offsets: Ints, permitted: Bools) -> PartialChunkAtATimeOracle:
        return PartialChunkAtATimeOracle(offsets, permitted)
