"""Decide how to read the keys that some tokens leave out, in sentences that a program holds in memory.

A key that is left out may mean that the token has no such feature, which is then the value `_`. Or it may be
a tag for the model to fill in. A list's `sparse` keys are those of the first kind.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from searncli.data.corpus import Corpus
from searncli.data.sentence_lists import SentenceList
from searncli.pipeline.model import Pipeline
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.truth import Source


def with_sentence_lists(resolved: ResolvedConfig, sources: Mapping[str, Source]) -> ResolvedConfig:
    """Add the lists that were given as `data` and `dev` to a config. A feature with a float is numeric."""
    lists: Mapping[str, Any] = sources  # JSON objects come as a path, and have no features to settle
    if not isinstance(lists.get("data"), SentenceList):
        return replace(resolved, sentence_lists=lists)
    data, required = lists["data"], ("form", "label", *resolved.roles, *resolved.task.needs)
    # A token may leave out a feature, but not an answer.
    data = replace(data, sparse=[key for key in data.keys if key not in required])
    if "features" in resolved.method.sections:
        numeric = [*resolved.features.numeric, *(key for key in data.real_keys if key not in required)]
        resolved = resolved.changed("features", numeric=tuple(dict.fromkeys(numeric)))
    return replace(resolved, sentence_lists={**lists, "data": data})


def like_training(dev: Source, train: Corpus, resolved: ResolvedConfig) -> Source:
    """Let a dev set leave out the features that some training token left out."""
    if isinstance(dev, Sequence):
        return dev
    features = train.without(["form", *resolved.roles, *resolved.task.needs]).columns
    return replace(dev, sparse=[role for role, column in features.items() if "_" in column.values])


def for_model(data: SentenceList, model: Pipeline) -> SentenceList:
    """Let a model's input leave out the features for which training saw `_`.

    Its taggers fill in any others.
    """
    return replace(data, sparse=model.sparse_features) if model.sparse_features else data
