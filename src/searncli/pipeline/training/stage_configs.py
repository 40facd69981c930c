"""The recipes of the stages that do not learn as their model's task does."""

from collections.abc import Sequence
from dataclasses import replace

from searncli.config import Config
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.runtime.errors import SearnError

LEMMA = "lemma"  # it has nearly as many values as there are words, so it is neither listed nor read


def tagger_recipe(resolved: ResolvedConfig) -> ResolvedConfig:
    keys = {"task": "pos", "seed": resolved.general.seed, "searn.iterations": 1}
    keys["data.partial"] = resolved.task.is_partial(resolved.task_settings)
    return replace(ResolvedConfig.of(Config.of(keys, "the tagger")), resources=resolved.resources)


def stage_recipe(resolved: ResolvedConfig, roles: Sequence[str]) -> ResolvedConfig:
    """For one of the recipe's targets."""
    earlier = [*resolved.task.reads, *resolved.roles[: resolved.roles.index(roles[0])]]
    if resolved.task.leaves_to_tagger(roles):
        resolved = tagger_recipe(resolved)
    if not (kind := resolved.task.kind_for(roles, earlier)):
        return resolved
    if roles[0] != LEMMA and (resolved.features.extend or resolved.features.replace is not None):
        return resolved  # the user's templates may name what only a plain tagger has
    if resolved.general.method == "searn":
        return resolved.of_kind(kind)
    if roles[0] == LEMMA:
        raise SearnError(
            f"{resolved.config.where('method')}: {resolved.general.method} cannot predict lemmas; "
            "use searn, or take lemma out of data.target"
        )
    return resolved
