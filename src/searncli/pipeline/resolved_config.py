"""A resolved config: every setting that training needs, from the user's keys over presets and defaults."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from searncli.config import JSON, Config, dump, paths_in
from searncli.data import TaskLayers
from searncli.features.settings import FeatureSettings
from searncli.io.streams.paired_files import files_of
from searncli.learners.settings import NETWORK, LearnerSettings, NetworkSettings
from searncli.pipeline.methods import DEFAULT_INFERENCE, METHODS, MethodEntry
from searncli.pipeline.sections import SECTIONS, DataSettings, GeneralSettings, check_keys
from searncli.runtime.errors import SearnError, log
from searncli.search.method import Section
from searncli.search.protocols import ChoosesScope, ChoosesSpace, Usage, is_partial
from searncli.search.task import Target, Task
from searncli.searn.settings import PRESETS, SearnSettings
from searncli.structured.ilp.settings import Constraints
from searncli.structured.settings import InferenceSettings, ObjectiveSettings
from searncli.tasks import TASKS, UnknownTaskError, kind_type, task_type

if TYPE_CHECKING:
    from searncli.features.resources.resource import Resources
    from searncli.io.in_memory import InMemory
    from searncli.pipeline.teaching.teacher import Teacher

# With no margin to keep its weights small, the perceptron needs a stronger penalty.
_OBJECTIVE_DEFAULTS: Mapping[str, Mapping[str, Any]] = {"perceptron": {"l2": 2.0}}
_PREFIXES = {section: prefix for prefix, section in SECTIONS.items()}
_ABOUT_FILES = ("data.format", "data.encoding", "data.offsets")  # keys that a model does not record
# Keys that it records only if the user set them. The encoder's own tables say what they were.
_ENCODER_KEYS = ("features.encoder_layers", "features.encoder_precision")
_POOL_KEY = "data.pool_words"
# A network takes minutes to fit, and a second iteration means four more fits.
_LEARNER_DEFAULTS: Mapping[str, Mapping[str, Any]] = {NETWORK: {"searn.iterations": 1}}


@dataclass(frozen=True)
class ResolvedConfig:
    """A task and a method, with a checked value for each of their keys."""

    config: Config  # as the user gave it, so that a message can name a key's file and line
    name: str  # the task's
    task: type[Task[Any]]
    task_settings: Any
    sections: Mapping[str, Any]  # an instance of each of `SECTIONS`, by its prefix
    kind: str = ""  # the entry of `tasks.KINDS` that `task` is, if it is one
    # Sentences in memory, under `data`, `dev` and `unlabelled`. They stand in for the files of those keys.
    in_memory: Mapping[str, InMemory] = field(default_factory=dict)
    resources: Resources = field(default_factory=dict)  # the gazetteers and the like, once they are read
    caches_vectors: bool = True  # whether an encoder's vectors may be kept on disk
    teacher: Teacher | None = None  # the model of `data.teacher`, once it is loaded

    @classmethod
    def of(
        cls, config: Config, preset: str = "default", own: type[Task[Any]] | None = None
    ) -> ResolvedConfig:
        """Resolve and check the user's keys.

        `preset` holds unless the config names one. `own` is the task, where its name is not in the registry.
        """
        general = config.read(GeneralSettings)
        name, method = general.task, general.method
        task = None if name is None else _named_task(config, name, own)
        check_keys(config, name, method)
        if name is None or task is None:
            raise SearnError(f"no task is named; give --task {'|'.join(TASKS)}, or a config with `task`")
        full = _with_defaults(config, task, name, method, preset)
        sections: dict[str, Any] = {
            prefix: full.read(section, prefix) for prefix, section in SECTIONS.items()
        }
        resolved = cls(config, name, task, full.read(task.info.settings_type), sections)
        resolved._check_method()
        return resolved

    @classmethod
    def of_kind(cls, kind: str, config: Config) -> ResolvedConfig:
        """Resolve the config of a stage that is an entry of `tasks.KINDS` in its own right."""
        return replace(
            cls.of(config | Config.of({"task": kind}, "the stage"), own=kind_type(kind)), kind=kind
        )

    def resuming(self, saved: Mapping[str, JSON]) -> ResolvedConfig:
        """Return the config in which the keys that the user left unset have a checkpoint's values.

        So a run can go on under a release with other defaults. A key that the user did set keeps its value.
        """
        config = Config.of(saved, "the checkpoint") | self.config
        return replace(
            ResolvedConfig.of(config, own=self.task), in_memory=self.in_memory, teacher=self.teacher
        )

    def _check_method(self) -> None:
        name, inference = self.general.method, self.inference
        offered = [DEFAULT_INFERENCE, *self.method.inferences]
        if inference not in offered:
            raise SearnError(
                f"{self.config.where('inference')}: {name} has no inference {inference}; "
                f"use {' or '.join(offered)}"
            )
        if self.is_partial and not self.method.scores_moves:
            raise SearnError(
                f"{self.config.where('data.partial')}: {name} cannot learn from partial labels; use "
                "method: searn, or drop the partly labelled sentences and remove data.partial"
            )
        self.section(Constraints).check_use(self.config, name, inference)
        if self.features.encoder and not (self.task.info.labels_words and self.method.reads_encoder):
            raise SearnError(
                f"{self.config.where('features.encoder')}: {self.name} under {name} cannot read an encoder; "
                "remove features.encoder, which serves every task but mt, under searn or crf"
            )
        if (
            self.has_network
            and self.section(NetworkSettings).context_layers
            and not self.task.info.labels_words
        ):
            raise SearnError(
                f"{self.config.where('network.context_layers')}: the decisions of {self.name} are not "
                "about the input's words, so it cannot read a context layer; remove network.context_layers"
            )
        if self.has_network and self.section(SearnSettings).shards > 1:
            raise SearnError(
                f"{self.config.where('searn.shards')}: networks from several shards cannot be averaged; "
                "remove searn.shards, or use learner: liblinear"
            )

    def idle_keys(self) -> dict[str, str]:
        """Return the user's keys that have no effect, each with the setting that would give it one."""
        idle = {} if self.features.encoder else dict.fromkeys(_ENCODER_KEYS, "features.encoder")
        if not self.teacher:
            idle[_POOL_KEY] = "data.teacher"
        if not self.has_network:
            idle |= dict.fromkeys(self.config.only(NETWORK).keys(), "learner: network")
        return {name: needed for name, needed in idle.items() if name in self.config}

    def section(self, kind: type[Section]) -> Section:
        """Return the section of this type."""
        found: Section = self.sections[_PREFIXES[kind]]
        return found

    @property
    def general(self) -> GeneralSettings:
        return self.section(GeneralSettings)

    @property
    def data(self) -> DataSettings:
        return self.section(DataSettings)

    @property
    def features(self) -> FeatureSettings:
        return self.section(FeatureSettings)

    @property
    def has_network(self) -> bool:
        return self.section(LearnerSettings).learner == NETWORK

    @property
    def inference(self) -> str:
        return self.section(InferenceSettings).inference

    @property
    def bias(self) -> float | None:
        """Return the task's `bias`: 0 if it has no such key, and None if training is to choose it."""
        bias = getattr(self.task_settings, "bias", 0)
        return None if bias == "auto" else bias

    @property
    def method(self) -> MethodEntry:
        return METHODS[self.general.method]

    @property
    def is_partial(self) -> bool:
        return is_partial(self.task, self.task_settings)

    @property
    def targets(self) -> Sequence[Target]:
        return self.task.targets(self.task_settings)

    @property
    def own_targets(self) -> list[Target]:
        """Return the targets that the task learns itself, without those that it hands to another."""
        return [target for target in self.targets if not target.learned_by]

    @property
    def roles(self) -> list[str]:
        """Return the role of every layer that the model writes, in order."""
        return list(self.layers.kinds)

    @property
    def layers(self) -> TaskLayers:
        return self.task.layers(self.task_settings)

    def changed(self, section: str, **values: Any) -> ResolvedConfig:
        """Return a copy with other values for some fields of one section."""
        return replace(self, sections={**self.sections, section: replace(self.sections[section], **values)})

    def with_bias(self, bias: float) -> ResolvedConfig:
        return replace(self, task_settings=replace(self.task_settings, bias=bias))

    def with_scope(self, whole_texts: bool) -> ResolvedConfig:
        """Return the config of a model that decodes whole texts or sentences, if the user left that open."""
        if not issubclass(self.task, ChoosesScope):
            return self
        return replace(self, task_settings=self.task.with_scope(self.task_settings, whole_texts))

    def with_kind(self, kind: str) -> ResolvedConfig:
        """Return the same settings for an entry of `tasks.KINDS` that learns one of this task's targets."""
        task = kind_type(kind)
        if (
            type(self.task_settings) is not task.info.settings_type
            or self.general.method not in task.info.methods
        ):
            raise ValueError(f"these settings do not suit {kind}")
        return replace(self, task=task, kind=kind)

    @property
    def training_source(self) -> Sequence[str] | InMemory:
        """The sentences in memory to train on, or else the paths."""
        return self.in_memory.get("data") or self.data.train

    def require_data(self) -> None:
        has_pool = bool(self.data.unlabelled) or "unlabelled" in self.in_memory
        has_teacher = bool(self.teacher or self.data.teacher)
        if has_pool and not has_teacher:
            raise SearnError(
                "there is unlabelled text, and nothing to label it; give --teacher MODEL, or data.teacher"
            )
        if has_teacher and not has_pool:
            raise SearnError(
                "there is a teacher, and no text for it to label; give --unlabelled FILE, or data.unlabelled"
            )
        if not (self.training_source or has_teacher):
            raise SearnError("there is nothing to train on; give --train FILE, or a config with data.train")

    def check_constraints(self, tasks: Iterable[Task[Any]]) -> None:
        """Refuse a constraint on a label that none of these tasks, the model's own stages, knows."""
        constraints = self.section(Constraints)
        if constraints.keys:
            from searncli.structured.ilp.names import check_names

            check_names(constraints, list(tasks), self.config)

    @property
    def _used(self) -> list[tuple[str, Any]]:
        """Return the prefix and the values of each section that this task and method use."""
        prefixes = ("", "data", *self.method.sections)
        return [("", self.task_settings), *((prefix, self.sections[prefix]) for prefix in prefixes)]

    @property
    def files(self) -> dict[str, list[str]]:
        """Return the files that training reads, by the key that names them."""
        named = {
            name: paths for prefix, section in self._used for name, paths in paths_in(section, prefix).items()
        }
        return {
            name: [file for path in paths for file in files_of(path)]
            for name, paths in named.items()
            if name != "model"
        }

    def given(self, moved: Callable[[str], str] = str) -> dict[str, JSON]:
        """Return the keys that the user gave, with their values. `moved` rewrites each path."""
        values: dict[str, JSON] = {}
        for prefix, section in self._used:
            values |= dump(section, prefix)
            for name, paths in paths_in(section, prefix).items():
                if paths:
                    values[name] = _with_paths_moved(values[name], {path: moved(path) for path in paths})
        return {name: value for name, value in values.items() if name in self.config}

    def saved(self) -> dict[str, JSON]:
        """Return the settings that a model records: all that decided it, and no paths."""
        values: dict[str, JSON] = {}
        left_out = {*_ABOUT_FILES, *(name for name in (*_ENCODER_KEYS, _POOL_KEY) if name not in self.config)}
        left_out.update(f"meta.{name}" for name in self.general.meta)  # The model's card has these.
        for prefix, section in self._used:
            if prefix != NETWORK or self.has_network:
                values |= dump(section, prefix)
                left_out.update(paths_in(section, prefix))
        return {name: value for name, value in values.items() if name not in left_out}

    def as_saved(self) -> ResolvedConfig:
        """Return the config that a trained stage keeps. Like a loaded one, it has no paths and no data."""
        config = Config.of(self.saved(), "the model")
        sections: dict[str, Any] = {
            prefix: config.read(section, prefix) for prefix, section in SECTIONS.items()
        }
        task_settings = config.read(self.task.info.settings_type)
        return ResolvedConfig(config, self.name, self.task, task_settings, sections, self.kind)


def _with_paths_moved(value: JSON, moves: Mapping[str, str]) -> JSON:
    if isinstance(value, list):
        return [_with_paths_moved(item, moves) for item in value]
    if isinstance(value, dict):
        return {name: _with_paths_moved(each, moves) for name, each in value.items()}
    return moves.get(value, value) if isinstance(value, str) else value


def _named_task(config: Config, name: str, own: type[Task[Any]] | None) -> type[Task[Any]]:
    try:
        return own if own and name not in TASKS else task_type(name)
    except UnknownTaskError as error:
        raise SearnError(f"{config.where('task')}: {error}") from None


def _with_defaults(config: Config, task: type[Task[Any]], name: str, method: str, preset: str) -> Config:
    """Lay the user's keys over the defaults of the preset, the task, the method and the objective."""
    full = chosen = Config.of({"searn.preset": preset}, "the defaults") | config
    preset = chosen.read(SearnSettings, "searn").preset
    if method not in task.info.methods:
        offered = " or ".join(task.info.methods)
        raise SearnError(f"{config.where('method')}: {name} has no method {method}; use {offered}")
    for _ in range(2):  # the first round may choose a search space, which then has defaults of its own
        asked = full.read(task.info.settings_type)
        defaults: dict[str, Any] = {}
        if issubclass(task, ChoosesSpace):
            defaults["space"] = task.default_space(asked, _usage(chosen, method))
        defaults |= _LEARNER_DEFAULTS.get(chosen.read(LearnerSettings).learner, {})
        for layer in dict.fromkeys(["default", preset]):
            defaults |= {**PRESETS[layer], **task.defaults(asked, layer)}
        defaults |= METHODS[method].defaults
        defaults |= _OBJECTIVE_DEFAULTS.get(chosen.read(ObjectiveSettings).objective, {})
        full = Config.of(defaults, "the defaults") | chosen
    if issubclass(task, ChoosesSpace) and "space" not in chosen:
        usual = task.default_space(
            asked, replace(_usage(chosen, method), templates=(), replaces_templates=False)
        )
        if usual != (kept := task.default_space(asked, _usage(chosen, method))):
            log.info("using space=%s, which your templates need; set space=%s for the usual one", kept, usual)
    return full


def _usage(config: Config, method: str) -> Usage:
    searn, features = config.read(SearnSettings, "searn"), config.read(FeatureSettings, "features")
    follows_report = searn.preset == "classic" or searn.start == "report"
    templates = [*features.extend, *(features.replace or ())]
    return Usage(method, follows_report, templates, replaces_templates=features.replace is not None)
