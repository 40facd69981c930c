"""The shape of a model's manifest, which msgspec checks. The classes that take its values check the rest."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from searncli.pipeline.card import DataSize, HeldOut
from searncli.runtime.arrays import LARGEST
from searncli.text.word_traits import SavedTraits

Number = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
# Names a member of the archive: `{"array": NAME}` for numbers, or `{"lines": NAME}` for strings.
# With `type`, the array is saved in fewer bits than it has. With `hashes`, the lines are the common ones
# among `HashedWords`.
Reference = dict[str, str]


class ClassifierEntry(Struct, omit_defaults=True):
    """One classifier. It is a network if it has an `output` layer, and is packed if it has no `index`."""

    scale: Number
    weights: Reference
    dense: Reference
    index: Reference | None = None
    output: Reference | None = None
    vector_weights: Reference | None = None
    projection: Reference | None = None
    pilots: Reference | None = None
    checksums: Reference | None = None
    sizes: Reference | None = None
    columns: Reference | None = None
    step: Reference | None = None
    named: Reference | None = None


class FitEntry(Struct):
    """What one fit of a stage learned. `facts`, `counts` and `members` are the fields of `SavedPredictor`."""

    tables: dict[str, Reference]
    columns: list[str]
    templates: list[list[list[str]]]
    vocabularies: dict[str, Reference]
    resources: list[str]
    facts: dict[str, Any]
    counts: dict[str, Reference]
    members: list[list[ClassifierEntry]]


class StageEntry(Struct):
    """One stage. Its twin for text without case has the same settings and roles."""

    settings: dict[str, Any]
    kind: str
    roles: list[str]
    fit: FitEntry
    twin: FitEntry | None


class ResourceEntry(Struct):
    """A gazetteer, clusters, vectors, an encoder or a numeric column. Stages share it by name."""

    kind: str
    tables: dict[str, Reference]


class SplitterEntry(Struct):
    """The stages that split prose."""

    stages: list[StageEntry]
    endings: list[str]
    typeset: list[str]


class SpanSplitterEntry(Struct):
    """How a model that was trained on documents splits text. `text.span_splitter` explains the fields."""

    wrapped: bool
    abbreviations: list[str]
    folded_abbreviations: list[str]
    prefixes: list[str]
    suffixes: list[str]
    cuts: dict[str, list[int]]
    running_on: bool
    patterns: list[str]


class RuleEntry(Struct):
    """One rule. It has a pattern, or else the two tables of a `PhraseList`."""

    label: str
    ignore_case: bool
    pattern: str | None = None
    tables: dict[str, Reference] = {}


class WordsEntry(Struct):
    """The training data's words. Those of formats 1 and 2 are all spelt out, and need nothing else."""

    words: Reference
    variants: Reference | None = None
    traits: SavedTraits | None = None


class IterationEntry(Struct, forbid_unknown_fields=True):
    """One row of the learning curve."""

    stage: str
    iteration: int
    beta: Number
    examples: int
    dev: Number | None
    kept: bool
    agreement: Number | None = None


class Manifest(Struct):
    """A whole model. `pipeline.model.Pipeline` and its card explain the fields."""

    task: str
    versions: dict[str, str]
    data_hashes: dict[str, str]
    iterations: list[IterationEntry]
    layout: list[str]
    labels: dict[str, list[str]]
    words: WordsEntry
    unknown_share: Number
    knows_stops: bool
    stops_in_spans: list[str]
    fingerprints: Reference
    taggers: int
    stages: list[StageEntry]
    resources: dict[str, ResourceEntry]
    splitter: SplitterEntry | None
    span_splitter: SpanSplitterEntry | None
    rules: list[RuleEntry] = []
    meta: dict[str, str] = {}
    data: dict[str, DataSize] = {}
    held_out: list[HeldOut] = []
    saved_by: str = ""
