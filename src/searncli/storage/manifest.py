"""The shape of a model's manifest, which msgspec checks. The classes that take its values check the rest."""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

from searncli.runtime.arrays import LARGEST

Number = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
# Names a member of the archive: `{"array": NAME}` for numbers, or `{"lines": NAME}` for strings.
Reference = dict[str, str]


class ClassifierEntry(Struct, omit_defaults=True):
    """One classifier, which is a network if it has an `output` layer."""

    scale: Number
    index: Reference
    weights: Reference
    dense: Reference
    output: Reference | None = None
    vector_weights: Reference | None = None
    projection: Reference | None = None


class StageEntry(Struct, kw_only=True, omit_defaults=True):
    """One stage. `facts`, `counts` and `members` are the fields of `SavedPredictor`."""

    kind: str = ""
    settings: dict[str, Any]
    roles: list[str]
    tables: dict[str, Reference]
    columns: list[str]
    templates: list[list[list[str]]]
    patterns: dict[str, str]
    vocabularies: dict[str, Reference]
    resources: list[str] = field(default_factory=list)
    facts: dict[str, Any]
    counts: dict[str, Reference]
    members: list[list[ClassifierEntry]]
    twin: "StageEntry | None" = None  # It has no settings of its own.


class ResourceEntry(Struct):
    """A gazetteer, clusters, vectors, an encoder or a numeric column. Stages share it by name."""

    kind: str
    tables: dict[str, Reference]


class SplitterEntry(Struct):
    """The stages that split prose."""

    stages: list[StageEntry]
    endings: list[str]


class SpanSplitterEntry(Struct, omit_defaults=True):
    """How a model that was trained on documents splits text. `text.span_splitter` explains the fields."""

    wrapped: bool
    abbreviations: list[str]
    prefixes: list[str]
    suffixes: list[str]
    cuts: dict[str, list[int]]
    running_on: bool = False
    patterns: list[str] = field(default_factory=list)


class IterationEntry(Struct, forbid_unknown_fields=True):
    """One row of the learning curve."""

    stage: str
    iteration: int
    beta: Number
    examples: int
    dev: Number | None
    kept: bool


class Manifest(Struct, kw_only=True, omit_defaults=True):
    """A whole model. `pipeline.model.Pipeline` explains the fields."""

    task: str
    versions: dict[str, str] = field(default_factory=dict)  # of the libraries that trained it
    data_hashes: dict[str, str]
    iterations: list[IterationEntry]
    layout: list[str]
    labels: dict[str, list[str]]
    words: Reference
    unknown_share: Number
    knows_stops: bool
    stops_in_spans: list[str] = field(default_factory=list)
    fingerprints: Reference
    taggers: int
    stages: list[StageEntry]
    resources: dict[str, ResourceEntry] = field(default_factory=dict)
    splitter: SplitterEntry | None = None
    span_splitter: SpanSplitterEntry | None = None
