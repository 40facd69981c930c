"""Sentences in memory, as a recipe or a trained model takes them."""

from collections.abc import Mapping
from dataclasses import replace

from searncli.data.corpus import Corpus
from searncli.data.sentence_lists import SentenceList
from searncli.pipeline.model import Pipeline
from searncli.pipeline.resolved_config import METHODS, ResolvedConfig


def with_sentence_lists(resolved: ResolvedConfig, listed: Mapping[str, SentenceList]) -> ResolvedConfig:
    """The recipe for these arguments, `data` and `dev`. A feature with a float in it is numeric."""
    if "data" not in listed:
        return replace(resolved, listed=listed)
    data, required = listed["data"], ("form", "label", *resolved.roles, *resolved.task.needs)
    # A token may leave out a feature, but not an answer.
    data = replace(data, sparse=[key for key in data.keys if key not in required])
    features = resolved.features
    if "features" in METHODS[resolved.general.method]:
        numeric = [*features.numeric, *(key for key in data.real_keys if key not in required)]
        features = replace(features, numeric=tuple(dict.fromkeys(numeric)))
    return replace(resolved, listed={**listed, "data": data}, features=features)


def like_training(dev: SentenceList, train: Corpus, resolved: ResolvedConfig) -> SentenceList:
    features = train.without(["form", *resolved.roles, *resolved.task.needs]).columns
    return replace(dev, sparse=[role for role, column in features.items() if "_" in column.values])


def for_model(data: SentenceList, model: Pipeline) -> SentenceList:
    """Where training saw no `_`, a key that is left out is for the model's tagger to fill in."""
    known = [stage.lexicon.vocabularies for stage in model.stages]
    features = [role for role in model.layout if role not in ("form", *model.roles)]
    return replace(
        data, sparse=[role for role in features if any("_" in each.get(role, ()) for each in known)]
    )
