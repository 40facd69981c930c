"""Decide how to read the keys that some tokens leave out, in sentences that a program holds in memory.

A key that is left out may mean that the token has no such feature, which is then the value `_`. Or it may be
a tag for the model to fill in. A list's `sparse` keys are those of the first kind.
"""

from collections.abc import Mapping
from dataclasses import replace

from searncli.data import Corpus
from searncli.io.in_memory import InMemory
from searncli.pipeline.model import Pipeline
from searncli.pipeline.resolved_config import ResolvedConfig


def with_data_in_memory(resolved: ResolvedConfig, lists: Mapping[str, InMemory]) -> ResolvedConfig:
    """Add the lists that were given as `data` and `dev` to a config. A feature with a float is numeric."""
    if "data" not in lists or lists["data"].are_objects:  # JSON objects have no features to settle.
        return replace(resolved, in_memory=lists)
    data, required = lists["data"], ("form", "label", *resolved.roles, *resolved.task.needs)
    # A token may leave out a feature, but not an answer.
    data = replace(data, sparse=[key for key in data.keys if key not in required])
    if "features" in resolved.method.sections:
        numeric = [*resolved.features.numeric, *(key for key in data.real_keys if key not in required)]
        resolved = resolved.changed("features", numeric=tuple(dict.fromkeys(numeric)))
    return replace(resolved, in_memory={**lists, "data": data})


def like_training(dev: InMemory, train: Corpus, resolved: ResolvedConfig) -> InMemory:
    """Let a dev set leave out the features that some training token left out."""
    features = train.without(["form", *resolved.roles, *resolved.task.needs]).layers
    return replace(dev, sparse=[role for role, layer in features.items() if "_" in layer.column.values])


def for_model(data: InMemory, model: Pipeline) -> InMemory:
    """Let a model's input leave out the features for which training saw `_`.

    Its taggers fill in any others.
    """
    return replace(data, sparse=model.sparse_features) if model.sparse_features else data
