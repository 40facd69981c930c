"""What a model is and needs, how well it scored, how it was trained, and its strongest features."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from msgspec import to_builtins

from searncli.config import JSON
from searncli.data.hashed_words import RARE
from searncli.features.names import FeatureNames
from searncli.learners.learner import Classifier
from searncli.pipeline.model import Iteration, Pipeline
from searncli.pipeline.stage import Stage
from searncli.runtime.arrays import Floats, Hashes, Ints
from searncli.runtime.errors import SearnError
from searncli.runtime.extras import requirement_of
from searncli.runtime.ranking import best_of_groups
from searncli.search.protocols import ChoosesSpace
from searncli.search.task import Decision
from searncli.workflows.explanation import feature_names

_SPARE = 500  # So many more features are looked at, since those with a rare word cannot be named.
_Found = tuple[str | None, str, float]  # a move, a feature and its weight


@dataclass(unsafe_hash=True)
class Weight:
    """The weight of one feature for one move."""

    stage: str  # the columns that the stage predicts
    decision: str
    move: str | None  # None where one set of weights scores every candidate
    feature: str
    weight: float  # in a model of counts, the event's relative frequency under its label


@dataclass(unsafe_hash=True)
class Inspection:
    """The result of `Model.inspect`."""

    config: dict[str, JSON]  # every setting by its dotted key; a model holds no paths
    data_hashes: dict[str, str]
    iterations: list[Iteration]
    features: list[Weight]  # of the task's own stages; for each move, from the strongest down
    meta: dict[str, str]
    task: str
    labels: dict[str, list[str]]  # by stage
    whole_texts: bool  # whether it decodes a text as one, so that each counts as a sentence below
    # These two are empty in a model of release 0.2.0 or earlier. `pipeline.card` explains their keys.
    data: dict[str, dict[str, int]]  # the `sentences` and `words` of `train`, and of any `dev` and `taught`
    held_out: list[dict[str, Any]]  # for each stage: its `source`, `size`, `metrics` and `labels`
    reads: list[str]  # the columns besides the words that it uses if the input has them
    needs: list[str]  # the packages to install for decoding with it, in the form that pip takes
    versions: dict[str, str]  # of searncli, and of the libraries that trained it


def inspect(pipeline: Pipeline, features: int) -> Inspection:
    """Describe a model, with this many of the strongest features for each move."""
    if features < 0:
        raise SearnError(f"cannot list {features} features; give 0 or more")
    stages = pipeline.own_stages if features else ()
    last = pipeline.stages[-1]
    chosen = {"space": last.task.space} if isinstance(last.task, ChoosesSpace) else {}
    rules: dict[str, Any] = (
        {"rules": [each.description for each in pipeline.rules.rules]} if pipeline.rules else {}
    )
    card, of_encoder = pipeline.card, pipeline.encoder.settings if pipeline.encoder else {}
    return Inspection(
        config={**last.config.saved(), **chosen, **rules, **of_encoder},
        data_hashes=dict(pipeline.data_hashes),
        iterations=list(pipeline.iterations),
        features=[weight for stage in stages for weight in _strongest(stage, features)],
        meta=dict(card.meta),
        task=pipeline.config.name,
        labels=pipeline.output_labels,
        whole_texts=pipeline.layers.whole_texts,
        data=to_builtins(dict(card.data)),
        held_out=to_builtins(list(card.held_out)),
        reads=_columns_read(pipeline),
        needs=_requirements(pipeline),
        versions=dict(card.versions),
    )


def _columns_read(pipeline: Pipeline) -> list[str]:
    """Return the input's columns that any stage reads, besides the words."""
    info, read = pipeline.task.info, {name for stage in pipeline.stages for name in stage.features.columns}
    offered = dict.fromkeys([*pipeline.layout, *info.tags, *info.optional])
    return [name for name in offered if name in read and name not in ("form", *pipeline.roles)]


def _requirements(pipeline: Pipeline) -> list[str]:
    """Return searncli, and the packages that this model's decoding needs beyond those of every model."""
    oldest = f">={pipeline.card.saved_by}" if pipeline.card.saved_by else ""
    solver = ["highspy"] if pipeline.config.inference == "ilp" else []
    modules = [*(pipeline.encoder.packages if pipeline.encoder else ()), *solver]
    return [f"searncli{oldest}", *map(requirement_of, modules)]


def _strongest(stage: Stage, count: int) -> Iterator[Weight]:
    """Yield a stage's strongest features, or its most frequent events if it is a model of counts."""
    roles, saved = ",".join(stage.roles), stage.predictor.saved()
    if not saved.members:
        for (kind, label), seen in sorted(stage.method.event_counts(stage.predictor).items()):
            total = max(seen.total(), 1)
            named = ((name, n) for name, n in seen.most_common() if RARE not in name)
            yield from (Weight(roles, kind, label, name, n / total) for name, n in islice(named, count))
        return
    shares = saved.facts["shares"] if len(saved.members) > 1 else [1.0]
    by_decision = zip(stage.features.design.decisions, feature_names(stage), *saved.members, strict=True)
    for decision, names, *classifiers in by_decision:
        found = _strongest_of_decision(decision, names, classifiers, shares, count)
        yield from (Weight(roles, decision.name, *each) for each in found)


def _strongest_of_decision(
    decision: Decision,
    names: FeatureNames,
    classifiers: Sequence[Classifier],
    shares: Sequence[float],
    count: int,
) -> Iterator[_Found]:
    """Yield a decision's strongest dense features, and then its strongest sparse ones.

    For a class, the strongest sparse features have the highest weights. For candidates, they have the largest
    absolute weights.
    """
    moves: Sequence[str | None] = (None,) if decision.classes is None else decision.classes
    dense = np.tensordot(shares, [each.dense_weights for each in classifiers], 1)  # [dense feature, column]
    for move, own in zip(moves, dense.T, strict=True):
        for feature in np.argsort(-np.abs(own), kind="stable")[
            : count if decision.classes else None
        ].tolist():
            yield move, names.dense_names[feature], float(own[feature])
    keys, columns, weights = _mean_entries(classifiers, shares)
    strength = weights if decision.classes else np.abs(weights)
    # With no atoms, as for a chain's pairs of labels, each class has one weight: they compete as one list.
    groups = columns if len(names.plan.atoms) else np.zeros_like(columns)
    best = best_of_groups(strength, groups, min(count + _SPARE, len(groups)))
    listed = Counter[int]()
    for entry in best[strength[best] > 0].tolist():
        if listed[groups[entry]] < count and RARE not in (name := names.of_key(int(keys[entry]))):
            listed[groups[entry]] += 1
            yield moves[columns[entry]], name, float(weights[entry])


def _mean_entries(classifiers: Sequence[Classifier], shares: Sequence[float]) -> tuple[Hashes, Ints, Floats]:
    """Return `Classifier.entries` for a mixture, with each member's weights multiplied by its share."""
    entries = [each.entries() for each in classifiers]
    keys, columns = np.concatenate([own[0] for own in entries]), np.concatenate([own[1] for own in entries])
    weights = np.concatenate(
        [share * own[2] for share, own in zip(shares, entries, strict=True)], dtype=float
    )
    if len(classifiers) == 1:
        return keys, columns, weights
    cells, cell = np.unique(np.stack([keys, columns.astype(np.uint64)], 1), axis=0, return_inverse=True)
    return cells[:, 0], cells[:, 1].astype(np.int64), np.bincount(cell.ravel(), weights).astype(np.float64)
