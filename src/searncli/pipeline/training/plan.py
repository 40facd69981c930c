"""Decide which stages a model has, what each of them reads, and under which config each is trained."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from searncli.config import Config
from searncli.data import Corpus
from searncli.features.settings import ENCODER
from searncli.io.in_memory import InMemory
from searncli.learners.settings import NetworkSettings
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.runtime.errors import SearnError
from searncli.search.task import Target
from searncli.tasks import TAGGER

# An LSTM that has only spellings to read does worse than templates with fewer labels than these. It needs
# more where they are sparse, as names are, since it then learns the few by heart.
_FEWEST_DENSE_LABELS, _FEWEST_SPARSE_LABELS = 5000, 40_000
_MOST_TAGS = 200  # a column with more distinct values gets no tagger


@dataclass(frozen=True)
class StagePlan:
    """One stage, before it is trained."""

    config: ResolvedConfig
    roles: Sequence[str]  # the columns that it predicts
    inputs: Sequence[str] = ()  # the columns that its default templates read, besides the words
    # Whether later stages train on its held-out predictions, and not on the truth.
    passes_on: bool = False
    is_open_class: bool = False  # Its answers are made from the words, and need their case.
    reads_context: bool = False  # whether it is trained together with the model's context layer
    needs: Sequence[str] = ()  # as in `Target`
    is_on_card: bool = False  # whether the model's card gives its held-out scores

    @property
    def needs_twin(self) -> bool:
        """Tell whether the stage would fail on text without case, if its training data has case."""
        return self.config.task.info.leans_on_case and not self.is_open_class


def plan_taggers(resolved: ResolvedConfig, tags: Sequence[str]) -> list[StagePlan]:
    """Plan a tagger for each column of tags that the task reads. Each reads the tags before its own."""
    config, passes_on = config_of(TAGGER, resolved), resolved.general.tags == "predicted"
    return [StagePlan(config, [role], tags[:place], passes_on) for place, role in enumerate(tags)]


def plan_targets(resolved: ResolvedConfig, read: Sequence[str], optional: Sequence[str]) -> list[StagePlan]:
    """Plan a stage for each target.

    `read` are the input's columns that features read, and `optional` are those of them that an input may
    lack.
    """
    plans, known = [], [*resolved.task.needs, *read]
    for place, target in enumerate(resolved.targets, 1):
        # A tagger must not lean on a column that an input may lack.
        inputs = [role for role in known if not (target.learned_by and role in optional)]
        passes_on = place < len(resolved.targets) and not target.open_class
        config = target_config(resolved, target)
        plans.append(
            StagePlan(
                config,
                target.roles,
                inputs,
                passes_on,
                target.open_class,
                needs=target.needs,
                is_on_card=True,
            )
        )
        if passes_on:
            known += target.roles
    return plans


def allows_context_layer(resolved: ResolvedConfig) -> bool:
    """Tell whether a model with this config gets a context layer, given enough data."""
    if not (resolved.has_network and resolved.task.info.labels_words) or has_computed_features(resolved):
        return False
    settings, features = resolved.section(NetworkSettings), resolved.features
    if settings.context_layers is not None:
        return settings.context_layers > 0
    is_transformer = features.encoder is not None and tuple(features.encoder_layers or ()) != (0,)
    if is_transformer and not resolved.task.info.context_over_transformer:
        return settings.context_units is not None
    # Templates in place of the default ones may be meant to keep a model from reading the words.
    return features.replace is None or features.encoder is not None or settings.context_units is not None


def has_context_layer(resolved: ResolvedConfig, train: Corpus) -> bool:
    """Tell whether a model of this data gets a context layer, because the user asks or it would pay."""
    if not allows_context_layer(resolved):
        return False
    settings = resolved.section(NetworkSettings)
    if (
        settings.context_layers
        or settings.context_units
        or resolved.features.encoder
        or ENCODER in resolved.resources
    ):
        return True
    counts = train.column(resolved.layers.label).counts().values()
    telling = sum(counts) - max(counts, default=0)  # the words whose label is not the commonest, such as `O`
    return telling >= (_FEWEST_DENSE_LABELS if 2 * telling >= train.tokens else _FEWEST_SPARSE_LABELS)


def target_config(resolved: ResolvedConfig, target: Target) -> ResolvedConfig:
    """Return the config of the stage that learns this target."""
    if target.learned_by:
        resolved = config_of(target.learned_by, resolved)
    if not target.kind:
        return resolved
    if target.open_class and not resolved.method.scores_moves:
        (role,) = target.roles
        raise SearnError(
            f"{resolved.config.where('method')}: {resolved.general.method} cannot predict {role}s; "
            f"use searn, or take {role} out of data.target"
        )
    # A user's templates may name what only the task's own search space has.
    has_templates = bool(resolved.features.extend) or resolved.features.replace is not None
    if target.open_class or (resolved.method.scores_moves and not has_templates):
        return resolved.with_kind(target.kind)
    return resolved


def is_optional(resolved: ResolvedConfig, train: Corpus, role: str) -> bool:
    """Tell whether a column gets no tagger, and so is used only where the input has it."""
    if has_computed_features(resolved):
        return True
    optional = *resolved.task.info.optional, *resolved.features.numeric
    return role in optional or len(train.column(role).counts()) > _MOST_TAGS


def has_computed_features(resolved: ResolvedConfig) -> bool:
    """Tell whether a program computes the features, so that every input has them all."""
    data = resolved.in_memory.get("data")
    return isinstance(data, InMemory) and data.has_computed_features


def config_of(task: str, resolved: ResolvedConfig) -> ResolvedConfig:
    """Return the config under which another task learns a stage of this model. It has its own defaults."""
    keys: dict[str, object] = {
        "task": task,
        "seed": resolved.general.seed,
        "features.pruning": resolved.features.pruning,
    }
    if task == TAGGER:
        keys |= {"searn.iterations": 1, "data.partial": resolved.is_partial}
    shared = resolved.config.only("learner", "network")
    return replace(
        ResolvedConfig.of(Config.of(keys, f"the stage of {task}") | shared), resources=resolved.resources
    )
