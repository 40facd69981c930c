"""A config, resolved: every setting that training needs, from the user's keys over presets and defaults."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from searncli.config import JSON, Config, dump, key, paths_in
from searncli.data.formats.parallel import files_of
from searncli.data.formats.reading import FORMATS, Reading
from searncli.features.settings import FeatureSettings, split_roles
from searncli.learners.linear.liblinear import LiblinearSettings
from searncli.runtime.errors import SearnError
from searncli.search.task import Task
from searncli.searn.settings import PRESETS, SearnSettings
from searncli.structured.ilp.settings import Constraints, IlpSettings
from searncli.structured.pcfg.settings import CubeSettings, PcfgSettings
from searncli.structured.settings import InferenceSettings, MertSettings, ObjectiveSettings
from searncli.tasks import TASKS, UnknownTaskError, kind_type, task_type

if TYPE_CHECKING:
    from searncli.data.sentence_lists import SentenceList
    from searncli.features.resources.resource import Resources

DEFAULT_MODEL = "model.searn"
# The sections that each method uses.
METHODS = {
    "searn": ("features", "searn", "liblinear"),
    "log-linear": ("mert",),
    "hmm": ("inference", "ilp", "constraints"),
    "crf": ("features", "objective", "inference", "ilp", "constraints"),
    "arc-factored": ("features", "objective", "inference", "ilp", "constraints"),
    "pcfg": ("pcfg", "inference", "cube"),
}
# A method's own values for keys. They beat the task's, which are SEARN's.
METHOD_DEFAULTS: Mapping[str, Mapping[str, Any]] = {
    "crf": {"features.min_count": 1},
    "arc-factored": {"features.min_count": 1, "data.max_length": 2000, "sgd.epochs": 5},
    "pcfg": {"data.max_length": 250},
}
# With no margin to keep its weights small, the perceptron needs a stronger penalty.
OBJECTIVE_DEFAULTS: Mapping[str, Mapping[str, Any]] = {"perceptron": {"l2": 2.0}}
# What `decode` and `eval` may still change of a trained model.
DECODING_KEYS = ("inference", "ilp", "constraints", "data.max_length", "cube.k", "cube.threshold")


@dataclass(frozen=True)
class GeneralSettings:
    task: str | None = key(
        None, f"What to predict: {', '.join(TASKS)}, an installed task, or `MODULE:CLASS`."
    )
    model: str | None = key(None, "The model's file.", path=True)
    method: str = key("searn", "How to learn.", choices=tuple(METHODS))
    seed: int = key(0, "All of training's random draws derive from it.", minimum=0, below=2**32)
    tags: str = key(
        "given",
        "What a model that reads tags trains on: the data's, or its own tagger's on held-out sentences.",
        choices=("given", "predicted"),
    )

    def model_to_read(self) -> str:
        return self.model or os.environ.get("SEARN_MODEL") or DEFAULT_MODEL


@dataclass(frozen=True)
class DataSettings:
    train: tuple[str, ...] = key((), "The files to train on.", path=True)
    dev: str | None = key(None, "The file to measure on; unset, some sentences are held out.", path=True)
    split_seed: int = key(0, "Chooses the sentences to hold out.", minimum=0, below=2**32)
    format: str = key("auto", "The files' format.", choices=FORMATS)
    columns: tuple[str, ...] = key((), "The roles of a column file's columns.", parse=split_roles)
    encoding: str = key("utf-8", "The files' encoding.")
    max_labels: int = key(1000, "More distinct labels than this are taken for a mistake.", minimum=1)
    max_length: int = key(100_000, "The most words in a sentence.", minimum=1)

    @property
    def reading(self) -> Reading:
        return Reading(self.format, self.columns, self.encoding)


SECTIONS: dict[str, type] = {
    "": GeneralSettings,
    "data": DataSettings,
    "features": FeatureSettings,
    "searn": SearnSettings,
    "liblinear": LiblinearSettings,
    "mert": MertSettings,
    "objective": ObjectiveSettings,
    "inference": InferenceSettings,
    "ilp": IlpSettings,
    "constraints": Constraints,
    "pcfg": PcfgSettings,
    "cube": CubeSettings,
}
_ABOUT_FILES = ("data.format", "data.encoding")


@dataclass(frozen=True)
class ResolvedConfig:
    config: Config  # as the user gave it, for messages
    # Sentences in memory, which stand in for the files of `data.train` and `data.dev`.
    listed: Mapping[str, SentenceList] = field(default_factory=dict, kw_only=True)
    resources: Resources = field(default_factory=dict, kw_only=True)  # of `features`, once they are read
    name: str
    task: type[Task[Any]]
    task_settings: Any
    general: GeneralSettings
    data: DataSettings
    features: FeatureSettings
    searn: SearnSettings
    liblinear: LiblinearSettings
    mert: MertSettings
    objective: ObjectiveSettings
    inference: InferenceSettings
    ilp: IlpSettings
    constraints: Constraints
    pcfg: PcfgSettings
    cube: CubeSettings

    @classmethod
    def of(
        cls, config: Config, preset: str = "default", own: type[Task[Any]] | None = None
    ) -> ResolvedConfig:
        """`preset` holds unless the config names one. `own` stands for a task's name that is not ours."""
        general = config.read(GeneralSettings)
        name, method = general.task, general.method
        try:
            task = None if name is None else own if own and name not in TASKS else task_type(name)
        except UnknownTaskError as error:
            raise SearnError(f"{config.where('task')}: {error}") from None
        check_keys(config, name, method)
        if name is None or task is None:
            raise SearnError(f"no task is named; give --task {'|'.join(TASKS)}, or a config with `task`")
        full = chosen = Config.of({"searn.preset": preset}, "the defaults") | config
        preset = chosen.read(SearnSettings, "searn").preset
        if method not in task.methods:
            raise SearnError(
                f"{config.where('method')}: {name} has no method {method}; use {' or '.join(task.methods)}"
            )
        for _ in range(2):  # a preset may choose a space, which has defaults of its own
            asked = full.read(task.settings_type)
            defaults: dict[str, Any] = {}
            for layer in dict.fromkeys(["default", preset]):
                defaults |= {**PRESETS[layer], **task.defaults(asked, layer)}
            defaults |= METHOD_DEFAULTS.get(method, {})
            defaults |= OBJECTIVE_DEFAULTS.get(chosen.read(ObjectiveSettings).objective, {})
            full = Config.of(defaults, "the defaults") | chosen
        sections: list[Any] = [full.read(section, prefix) for prefix, section in SECTIONS.items()]
        resolved = cls(config, name, task, full.read(task.settings_type), *sections)
        if (search := resolved.inference.inference) != "dp" and search not in METHODS[method]:
            offered = " or ".join(["dp", *sorted({"ilp", "cube"}.intersection(METHODS[method]))])
            raise SearnError(
                f"{config.where('inference')}: {method} has no inference {search}; use {offered}"
            )
        if task.is_partial(resolved.task_settings) and method != "searn":
            raise SearnError(
                f"{config.where('data.partial')}: {method} cannot learn from partial labels; use "
                "method: searn, or drop the partly labelled sentences and remove data.partial"
            )
        resolved.constraints.check_use(config, method, search)
        return resolved

    def of_kind(self, kind: str) -> ResolvedConfig:
        """For a stage that one of `tasks.KINDS` learns."""
        task = kind_type(kind)
        if not isinstance(self.task_settings, task.settings_type) or self.general.method not in task.methods:
            raise ValueError(f"these settings do not suit {kind}")
        return replace(self, task=task)

    def require_data(self) -> None:
        if not (self.data.train or "data" in self.listed):
            raise SearnError("there is nothing to train on; give --train FILE, or a config with data.train")

    def check_constraints(self, tasks: Iterable[Task[Any]]) -> None:
        """Refuse constraints on labels that the tasks of the model's own stages do not know."""
        if self.constraints.keys:
            from searncli.structured.ilp.names import check_names

            check_names(self.constraints, list(tasks), self.config)

    @property
    def targets(self) -> list[tuple[str, ...]]:
        return [tuple(roles) for roles in self.task.targets(self.task_settings)]

    @property
    def own_targets(self) -> list[tuple[str, ...]]:
        """Those that it leaves to no tagger."""
        return [roles for roles in self.targets if not self.task.leaves_to_tagger(roles)]

    @property
    def roles(self) -> list[str]:
        return [role for roles in self.targets for role in roles]

    @property
    def _used(self) -> list[tuple[str, Any]]:
        named = [(prefix, getattr(self, prefix)) for prefix in ("data", *METHODS[self.general.method])]
        return [("", self.task_settings), ("", self.general), *named]

    @property
    def files(self) -> dict[str, list[str]]:
        """All that training reads, by key."""
        named = {
            name: paths for prefix, section in self._used for name, paths in paths_in(section, prefix).items()
        }
        return {
            name: [file for path in paths for file in files_of(path)]
            for name, paths in named.items()
            if name != "model"
        }

    def given(self, moved: Callable[[str], str] = str) -> dict[str, JSON]:
        """The user's own keys with their values, and each path as `moved` writes it."""
        values: dict[str, JSON] = {}
        for prefix, section in self._used:
            values |= dump(section, prefix)
            for name, paths in paths_in(section, prefix).items():
                if paths:
                    values[name] = [*map(moved, paths)] if isinstance(values[name], list) else moved(*paths)
        return {name: value for name, value in values.items() if name in self.config}

    def saved(self) -> dict[str, JSON]:
        """The settings that a model records: all that decided it, and no paths."""
        return {
            name: value
            for prefix, section in self._used
            for name, value in dump(section, prefix).items()
            if name not in (*_ABOUT_FILES, *paths_in(section, prefix))
        }


def check_keys(config: Config, task: str | None, method: str | None = None) -> None:
    """Refuse the keys that this task and method do not use; with neither, those that none does."""
    used = [
        (prefix, each)
        for prefix, each in SECTIONS.items()
        if not method or prefix in ("", "data", *METHODS[method])
    ]
    used += [("", task_type(name).settings_type) for name in TASKS if task in (name, None)]
    try:
        config.check(used)
    except SearnError:
        # Only now is it worth importing every task, to tell a misspelt key from another task's.
        config.check(used, [*SECTIONS.items(), *(("", task_type(name).settings_type) for name in TASKS)])
        raise
