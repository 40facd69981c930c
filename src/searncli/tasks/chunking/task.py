"""The `chunk` and `ner` tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from searncli.config import key
from searncli.data import Column, Corpus, Layers, SpanLayer, Spans
from searncli.data.chunk_labels import SPELLINGS, USUAL, are_class_numbers, is_chunk_label
from searncli.data.chunks import (
    SCHEMES,
    detect_scheme,
    detect_spelling,
    read_all_spans,
    read_span_layer,
    read_spans,
    scheme_labels,
    span_layer,
    write_spans,
)
from searncli.data.gaps import (
    PARTIAL_HELP,
    check_partial_loss,
    filled_in,
    masked,
    require_known,
    require_labels,
    with_gaps,
)
from searncli.data.layers import RULED
from searncli.features.templates import Template, place_of
from searncli.io.formats.contract import TOOL_FORMATS
from searncli.metrics.chunks import score_chunks
from searncli.metrics.report import Report
from searncli.metrics.spans import span_counts
from searncli.metrics.tags import wrong_tokens
from searncli.runtime.arrays import Bools, Floats, Ints
from searncli.runtime.errors import SearnError, log
from searncli.runtime.tables import Tables, checked_numbers, checked_strings
from searncli.search.checkable import CheckableTask, numbered_words
from searncli.search.compiled_state import CompiledState
from searncli.search.oracle import Oracle
from searncli.search.protocols import (
    Annotates,
    ChecksTruth,
    ChoosesSpace,
    Constrainable,
    FindsSpans,
    HasPaperOracle,
    ItemizesErrors,
    PartialLabels,
    PlacesStops,
    Usage,
)
from searncli.search.reading import LabelledWords
from searncli.search.task import Target, TaskInfo
from searncli.tasks.chunking.check_truths import chunkings, nestings
from searncli.tasks.chunking.flat_systems import ChunkSystem, WordSystem
from searncli.tasks.chunking.labels import label_names
from searncli.tasks.chunking.partial import forbid_crossing, permitted_labels
from searncli.tasks.chunking.spans.dictionary import COLUMNS
from searncli.tasks.chunking.spans.system import SpanSystem
from searncli.tasks.chunking.system import System
from searncli.tasks.f1 import SMOOTHING_HELP
from searncli.tasks.tagging.dictionary import Dictionaries
from searncli.tasks.true_losses import loss_of_errors, loss_of_matches

if TYPE_CHECKING:
    from searncli.metrics.breakdown import Breakdown

SYSTEMS: Mapping[str, type[System]] = {"word": WordSystem, "chunk": ChunkSystem, "span": SpanSystem}
_LONGEST_CHUNK = 1_000_000  # One move covers at most this many words.
_LONGEST_NESTED = 3  # `oracle-check` nests spans only in sentences of up to this many words.


@dataclass(frozen=True)
class ChunkingSettings:
    """The config keys of chunking and of named entities."""

    space: str = key(
        "word",
        "The search space. Under `word`, each move labels one word. Under `chunk`, moves choose a whole "
        "chunk's length and its label. Under `span`, moves open, extend and close a span and then choose its "
        "type, and spans nest if the training data's do. For `ner` the default is `span`, unless the config "
        "has another method or loss, follows *SEARN in Practice*, or replaces the default templates with "
        "ones that cannot see where a span ends.",
        choices=tuple(SYSTEMS),
    )
    loss: str = key(
        "f1",
        "The loss that SEARN minimises in each sentence. `f1` is one minus the F1 of its chunks, `hamming` "
        "counts wrongly labelled words, and `zero-one` is 1 if anything is wrong.",
        choices=("f1", "hamming", "zero-one"),
    )
    f1_smoothing: float = key(20.0, SMOOTHING_HELP, minimum=0)
    scheme: str = key(
        "auto",
        "How labels mark chunks. `auto` reads markers such as `B-` and `I-`, in any common scheme. "
        "`bare` is for labels with no marker: each run of one label is a chunk.",
        choices=("auto", "bare"),
        name="data.scheme",
    )
    bias: float | str = key(
        "auto",
        "A number that is added to the score of predicting a span. More finds more spans, and more wrong "
        "ones. `auto` takes the value that is best on dev. It can be changed when decoding.",
        choices=("auto",),
        minimum=-1000,
        maximum=1000,
    )
    partial: bool = key(False, PARTIAL_HELP, name="data.partial")

    def __post_init__(self) -> None:
        check_partial_loss(self.partial, self.loss)
        if self.space == "span" and self.loss != "f1":
            raise SearnError(f"space=span minimises the F1 loss; remove loss={self.loss}, or set space=word")


class Chunking(
    CheckableTask[Any],
    Annotates,
    ChecksTruth,
    Constrainable,
    FindsSpans,
    HasPaperOracle,
    ItemizesErrors,
    PartialLabels,
    PlacesStops,
):
    """Finds typed spans: a word at a time, a chunk at a time, or by opening and closing them."""

    info = TaskInfo(
        ChunkingSettings,
        output_formats=("columns", "conllu", "csv", "tagged", "brat", *TOOL_FORMATS),
        methods=("searn", "hmm", "crf"),
        reader=LabelledWords(
            "documents with spans, a column file with the label last, "
            "or CoNLL-U with Chunk= or NER= in the last field"
        ),
        labels_words=True,
        leans_on_case=True,
        tags=("upos", "xpos"),
    )
    metric = "f1"
    role: ClassVar[str] = "chunk"
    c: ClassVar[float] = 0.06

    def __init__(self, settings: ChunkingSettings, roles: Sequence[str], tables: Tables) -> None:
        super().__init__(settings, roles, tables)
        self.types = checked_strings(tables, "types", fewest=1)
        self._scheme, self._spelling = checked_strings(tables, "scheme", fewest=2)
        if self._scheme not in SCHEMES or self._spelling not in SPELLINGS:
            raise ValueError(f"there is no scheme {self._scheme!r}")
        longest = int(checked_numbers(tables, "longest", np.int64, 1, least=1, most=_LONGEST_CHUNK)[0])
        self._system = SYSTEMS[settings.space](self.types, longest, tables)
        self.decisions, self.schema = self._system.decisions, self._system.schema

    @classmethod
    def defaults(cls, settings: ChunkingSettings, preset: str) -> Mapping[str, Any]:
        if preset == "classic":
            return {"f1_smoothing": 0, "bias": 0, "searn.candidates": 0}
        return {"liblinear.c": cls.c, **SYSTEMS[settings.space].defaults}

    @classmethod
    def targets(cls, settings: ChunkingSettings) -> Sequence[Target]:
        return [Target((cls.role,), layer=SpanLayer, is_bare=settings.scheme == "bare")]

    @classmethod
    def for_documents(cls, settings: ChunkingSettings) -> ChunkingSettings:
        return replace(settings, scheme="auto", partial=False)

    @classmethod
    def is_partial(cls, settings: ChunkingSettings) -> bool:
        return settings.partial

    @classmethod
    def check_truth(cls, settings: ChunkingSettings, roles: Sequence[str], truth: Corpus) -> None:
        if not settings.partial:
            require_labels(truth if settings.scheme == "bare" else with_gaps(truth, roles), cls.role)
        if settings.scheme == "bare":
            _warn_if_not_bare(truth, cls.role)
        else:
            detect_scheme(truth, cls.role)
        inner = len(cls._spans(settings, truth, inner=True)) - len(cls._spans(settings, truth))
        if inner and not SYSTEMS[settings.space].can_nest:
            log.warning(
                "%s: %d span(s) lie inside others; this model learns the outermost, "
                "and space=span learns all",
                truth.name,
                inner,
            )

    @classmethod
    def prepare(cls, settings: ChunkingSettings, roles: Sequence[str], truth: Corpus) -> Tables:
        system = SYSTEMS[settings.space]
        spans = cls._spans(settings, truth, inner=system.can_nest)
        types = sorted({spans.types[kind] for kind in np.unique(spans.type).tolist()})
        if not types:
            raise SearnError(f"{truth.files.values[0]}: there is no chunk to learn from, only O")
        scheme = "bare" if settings.scheme == "bare" else detect_scheme(truth, cls.role)
        spelling = USUAL if scheme == "bare" else detect_spelling(truth.column(cls.role))
        longest = min(int((spans.end - spans.start).max()), _LONGEST_CHUNK)
        return {
            "types": types,
            "scheme": [scheme, spelling],
            "longest": np.array([longest]),
            **system.prepare(truth, spans, types, longest),
            **Dictionaries.prepare(truth, cls._dictionary_labels(settings, truth, spans, types, scheme)),
        }

    @classmethod
    def _dictionary_labels(
        cls, settings: ChunkingSettings, truth: Corpus, spans: Spans, types: Sequence[str], scheme: str
    ) -> Column:
        """Return the labels for the tag dictionaries. A word that could have several gets a missing value."""
        if not settings.partial:
            return SYSTEMS[settings.space].dictionary_labels(truth, spans, types)
        permitted = permitted_labels(truth, cls.role, types, scheme)
        return masked(Column(label_names(types), permitted.argmax(axis=1)), permitted.sum(axis=1) == 1)

    def annotate(self, corpus: Corpus, *, training: bool) -> Mapping[str, Column]:
        if not training:
            return self._system.look_up(corpus)
        spans = self._spans(self.settings, corpus, inner=self._system.can_nest)
        labels = self._dictionary_labels(self.settings, corpus, spans, self.types, self._scheme)
        return self._system.held_out(corpus, spans, labels)

    def without_look_ups(self, tables: Tables) -> Tables:
        return {**tables, **self._system.emptied_dictionaries()}

    def output_labels(self) -> Sequence[str]:
        return self.types

    def templates(self, decision: int, tags: Sequence[str], others: Sequence[str]) -> Sequence[Template]:
        return self._system.templates(decision, [*tags, *others])

    def start(self, corpus: Corpus) -> CompiledState:
        return self._system.start(self, corpus)

    def output(self, state: Any) -> Layers:
        return {self.role: self.span_layer(self._system.spans(state), state.cells)}

    def span_layer(self, spans: Spans, offsets: Ints) -> SpanLayer:
        return span_layer(spans, offsets, self._scheme, self._spelling)

    @property
    def nests(self) -> bool:
        return self._system.nests

    def with_stops(self, output: Corpus, stops: Bools) -> Layers:
        found = read_span_layer(output, self.role, bare=self._scheme == "bare")
        outside = self.span_layer(Spans.of([]), output.offsets).column
        labels = filled_in(masked(found.column, ~stops), outside)
        return {self.role: replace(found, spans=found.spans.take(~stops[found.spans.start]), column=labels)}

    def oracle(self, truth: Corpus) -> Oracle[Any]:
        if self.settings.partial:
            return self.partial_oracle(truth)
        spans = self._spans(self.settings, truth, inner=self.nests)
        return self._system.oracle(truth.offsets, spans, self.settings.loss, self.settings.f1_smoothing)

    def partial_oracle(self, given: Corpus) -> Oracle[Any]:
        permitted = permitted_labels(given, self.role, self.types, self._scheme)
        if RULED in given.layers:
            forbid_crossing(permitted, read_spans(given, RULED))
        return self._system.partial_oracle(given.offsets, permitted)

    def check_given(self, given: Corpus) -> None:
        require_known(given, self.role, scheme_labels(self.types, self._scheme, self._spelling))

    def with_given(self, given: Corpus, predicted: Layers) -> Layers:
        """Put the given labels back into the output, in the schemes IOB1 and IOE1.

        In those schemes a given `I` joins its neighbour's chunk, even if the search made two chunks of them.
        """
        if self._scheme not in ("iob1", "ioe1"):
            return predicted
        labels = filled_in(given.column(self.role), predicted[self.role].column)
        return {self.role: read_span_layer(given.with_layers({self.role: labels}), self.role)}

    def paper_oracle(self, truth: Corpus) -> Oracle[Any]:
        if self.settings.partial:
            raise SearnError("the report's equations need every label; set searn.start=optimal")
        spans = self._spans(self.settings, truth)
        return self._system.paper_oracle(truth.offsets, spans, self.settings.loss, self.settings.f1_smoothing)

    def constraint_labels(self) -> Mapping[str, Sequence[int]]:
        """Return the label that begins each type of chunk, so that a constraint counts a chunk once."""
        names = label_names(self.types)
        return {name: [names.index(f"B-{name}")] for name in self.types}

    @classmethod
    def score(
        cls, settings: ChunkingSettings, roles: Sequence[str], gold: Corpus, predicted: Corpus
    ) -> Report:
        if settings.scheme == "bare":
            _warn_if_not_bare(gold, cls.role)
        return score_chunks(gold, predicted, cls.role, settings.scheme == "bare", settings.partial)

    @classmethod
    def itemize(
        cls, settings: ChunkingSettings, roles: Sequence[str], gold: Corpus, predicted: Corpus
    ) -> "Breakdown":
        from searncli.metrics.itemize import itemize_chunks

        return itemize_chunks(gold, predicted, cls.role, settings.scheme == "bare", settings.partial)

    def missed(self, truth: Corpus, predicted: Corpus) -> Bools:
        matched, gold, found = span_counts(*self._true_and_predicted_spans(truth, predicted), truth.offsets)
        return 2 * matched < gold + found

    def true_losses(self, truth: Corpus, sentences: Ints, output: Layers) -> Floats:
        gold, settings = truth.take(sentences), self.settings
        sides = self._true_and_predicted_spans(gold, gold.with_layers(output))
        if settings.loss == "f1" and not settings.partial:
            return loss_of_matches(*span_counts(*sides, gold.offsets), settings.f1_smoothing)
        ours, theirs = (
            gold.with_layers({self.role: write_spans(each, gold.offsets, "iob2")}) for each in sides
        )
        return loss_of_errors(wrong_tokens(ours, theirs, self.role), settings.loss)

    def _true_and_predicted_spans(self, truth: Corpus, predicted: Corpus) -> tuple[Spans, Spans]:
        nests = self.nests and not self.settings.partial
        found = (read_all_spans if nests else read_spans)(predicted, self.role, bare=self._scheme == "bare")
        return self._spans(self.settings, truth, inner=nests), found

    @classmethod
    def check_tables(cls, settings: ChunkingSettings, roles: Sequence[str], truth: Corpus) -> Tables:
        """Write the output in IOB2. Bare labels would merge adjacent chunks, which the loss tells apart."""
        tables = cls.prepare(settings, roles, truth)
        return {**tables, "scheme": ["iob2", USUAL], **SYSTEMS[settings.space].check_tables}

    @classmethod
    def check_truths(
        cls, settings: ChunkingSettings, roles: Sequence[str], length: int, data: Corpus | None
    ) -> Corpus:
        # Nested spans have far more states, so the longer sentences check a model of flat ones.
        can_nest = SYSTEMS[settings.space].can_nest and settings.scheme != "bare" and not settings.partial
        if can_nest and length <= _LONGEST_NESTED:
            layers = [span_layer(Spans.of(each), np.array([0, length])) for each in nestings(length)]
            words = numbered_words({cls.role: [layer.column.strings() for layer in layers]})
            return words.with_layers({cls.role: SpanLayer.concatenate(layers)})
        truths = list(chunkings(length))
        if settings.scheme == "bare":
            truths = list(dict.fromkeys(tuple(label[-1] for label in labels) for labels in truths))
        return numbered_words({cls.role: truths})

    @classmethod
    def _spans(cls, settings: ChunkingSettings, corpus: Corpus, *, inner: bool = False) -> Spans:
        """Return the outermost spans, or with `inner` all of them."""
        return (read_all_spans if inner else read_spans)(corpus, cls.role, bare=settings.scheme == "bare")


class Entities(Chunking, ChoosesSpace):
    """Finds named entities. It differs from chunking only in its role and its defaults."""

    role = "ner"
    c = 0.03  # most names in new text are new, so the weights need stronger regularisation

    @property
    def space(self) -> str:
        return str(self.settings.space)

    @classmethod
    def default_space(cls, settings: ChunkingSettings, usage: Usage) -> str:
        """Return `span`, unless the config cannot work there.

        `span` reads every template that `word` does. But under `span` the place `w` is a span's first word,
        so a model whose templates all read that place could not tell where a span ends.
        """
        atoms = [atom for template in usage.templates for atom in template]
        reads_only_w = all(place_of(atom) == "w" and atom.split(".")[1] not in COLUMNS for atom in atoms)
        needs_words = usage.method != "searn" or usage.follows_report or settings.loss != "f1"
        return "word" if needs_words or (usage.replaces_templates and atoms and reads_only_w) else "span"


def _warn_if_not_bare(truth: Corpus, role: str) -> None:
    """Warn if the labels that `data.scheme: bare` takes for types are more than that."""
    labels = [label for label in truth.column(role).values if label != "O"]
    if are_class_numbers(labels) or (
        labels and all(len(each) > 2 and is_chunk_label(each) for each in labels)
    ):
        log.warning(
            "%s: under data.scheme: bare, each of %s is a type of its own; remove that key if they mark "
            "where chunks begin, and name class numbers with data.labels",
            truth.files.values[0],
            " ".join(labels[:4]),
        )
