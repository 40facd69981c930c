"""The sections of a config that belong to no task: the general keys, `data`, and those of the methods."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

from searncli.config import Config, key
from searncli.data.renaming import Renaming
from searncli.features.settings import FeatureSettings, split_roles
from searncli.io.formats.documents.json_objects import KEYS
from searncli.io.formats.documents.offsets import OFFSETS
from searncli.io.formats.reading import FORMAT_NAMES, Reading
from searncli.learners.linear.liblinear import LiblinearSettings
from searncli.learners.settings import LearnerSettings, NetworkSettings
from searncli.pipeline.methods import METHODS
from searncli.runtime.errors import SearnError
from searncli.searn.settings import SearnSettings
from searncli.structured.ilp.settings import Constraints, IlpSettings
from searncli.structured.pcfg.settings import CubeSettings, PcfgSettings
from searncli.structured.settings import InferenceSettings, MertSettings, ObjectiveSettings
from searncli.tasks import TASKS, task_type

DEFAULT_MODEL = "model.searn"
# The keys and sections that `decode` and `eval` may still change in a trained model.
DECODING_KEYS = (
    "bias",
    "rules",
    "inference",
    "ilp",
    "constraints",
    "data.max_length",
    "cube.k",
    "cube.threshold",
)


@dataclass(frozen=True)
class Rule:
    """One item of the key `rules`."""

    label: str = key("", "The type of its spans.")
    pattern: str | None = key(None, "A regular expression.")
    list: str | None = key(None, "A file with a phrase on each line.", path=True)
    ignore_case: bool = key(False, "Whether it matches in any case.")

    def __post_init__(self) -> None:
        if not self.label.strip() or not self.label.isprintable():
            raise ValueError("give each rule a `label` on one line")
        if (self.pattern is None) == (self.list is None):
            raise ValueError(f"give the rule {self.label} either a `pattern` or a `list`")


@dataclass(frozen=True)
class GeneralSettings:
    """The keys at the top of a config."""

    task: str | None = key(
        None, f"What to predict: {', '.join(TASKS)}, an installed task, or `MODULE:CLASS`."
    )
    model: str | None = key(
        None, "The file that `train` writes the model to, and that other commands read it from.", path=True
    )
    method: str = key(
        "searn",
        "The algorithm that trains the model and decodes with it.",
        choices=tuple(METHODS),
    )
    seed: int = key(0, "The seed from which all of training's random draws derive.", minimum=0, below=2**32)
    tags: str = key(
        "given",
        "Whether a model that reads tags trains on the data's own, or on those that its tagger predicts.",
        choices=("given", "predicted"),
    )
    rules: tuple[Rule, ...] = key(
        (),
        "Patterns and lists of phrases, whose matches are spans that the output always has. The model saves "
        "them. They can be replaced when decoding, and `[]` removes them.",
        path=True,
    )
    meta: Mapping[str, str] = key(
        {},
        "What the model says of itself under `inspect`. Any names will do, such as `meta.name`, "
        "`meta.version` and `meta.licence`.",
    )

    def model_to_read(self) -> str:
        """Return the path of the model that a command should load."""
        return self.model or os.environ.get("SEARN_MODEL") or DEFAULT_MODEL


def _check_keys(keys: Mapping[str, str]) -> Mapping[str, str]:
    if name := min(keys.keys() - KEYS, default=None):
        raise ValueError(f"there is no {name!r} to rename; use {', '.join(KEYS)}")
    return keys


def _split_labels(names: tuple[str, ...]) -> tuple[str, ...]:
    """Split a list that was given as one text with commas. In a real list, a comma may be a label."""
    names = split_roles(names) if len(names) == 1 and names[0] != "," else names
    if not all(name.strip() and name.isprintable() for name in names):
        raise ValueError("give each class a name on one line")
    return names


def _check_files(files: Mapping[str, tuple[str, ...]]) -> Mapping[str, tuple[str, ...]]:
    if not all(files.values()):
        raise ValueError("name at least one file for each label")
    return files


def _check_names(names: Mapping[str, str]) -> Mapping[str, str]:
    if not all(name.strip() and name.isprintable() for name in names.values()):
        raise ValueError("give each label a name on one line")
    return names


@dataclass(frozen=True)
class DataSettings:
    """The keys of the `data` section that every task has."""

    train: tuple[str, ...] = key((), "The files to train on.", path=True)
    dev: str | None = key(
        None,
        "The labelled file on which training scores each iteration, to keep the best. If it is unset, some "
        "training sentences are held out for that.",
        path=True,
    )
    teacher: str | None = key(
        None, "A trained model, which labels `data.unlabelled` for this one to learn from.", path=True
    )
    unlabelled: tuple[str, ...] = key(
        (), "The files of text for `data.teacher` to label, in any format that `decode` reads.", path=True
    )
    pool_words: int | None = key(
        None,
        "The most words of `data.unlabelled` to learn from. If there are more, a random sample of the "
        "sentences is taken. If it is unset, it is a million. For a parser with no context "
        "layer, which needs more memory, it is 250,000 for `dep` and 200,000 for `const`.",
        minimum=1,
    )
    split_seed: int = key(
        0, "The seed that chooses the dev sentences, if `data.dev` is unset.", minimum=0, below=2**32
    )
    format: str = key("auto", "The data files' format. `auto` detects it.", choices=FORMAT_NAMES)
    columns: tuple[str, ...] = key(
        (),
        "What each column of a column file holds, in order, as in `form,tag,label`. `form` is the word.",
        parse=split_roles,
    )
    keys: Mapping[str, str] = key(
        {},
        "Your JSON file's names for the usual keys. `data.keys.text: body` reads the text from `body`. "
        f"You can rename any of {', '.join(KEYS)}.",
        parse=_check_keys,
    )
    labels: tuple[str, ...] = key(
        (),
        "If the data's labels are numbers, the name of each in order from 0, as in `[O, B-PER, I-PER]`.",
        parse=_split_labels,
    )
    rename: Mapping[str, str] = key(
        {},
        "New names for labels, which they get as files are read. `data.rename.PERSON: PER` also turns "
        "`B-PERSON` into `B-PER`.",
        parse=_check_names,
    )
    drop: tuple[str, ...] = key(
        (),
        "The types of span or relation, or the classes, to leave out as files are read.",
        parse=_split_labels,
    )
    unannotated: Mapping[str, tuple[str, ...]] = key(
        {},
        "For a type of span, the files or folders that were not labelled for it, so that its absence there "
        "means nothing.",
        parse=_check_files,
        path=True,
    )
    offsets: str = key(
        "auto",
        "How the files count the offsets of spans. `auto` takes code points wherever they fit, and otherwise "
        "the one other count that does.",
        choices=OFFSETS,
    )
    encoding: str = key("utf-8", "The files' encoding.")
    max_labels: int = key(
        1000,
        "The most distinct labels that the training data may have. More is an error, since it usually means "
        "that the wrong column is being read.",
        minimum=1,
    )
    max_length: int = key(100_000, "The most words that a sentence may have.", minimum=1)

    @property
    def reading(self) -> Reading:
        how = self.format, self.columns, self.encoding, self.keys, self.labels, self.offsets
        return Reading(*how, renaming=Renaming(self.rename, self.drop), unannotated=self.unannotated)


# The dataclass of each section, by the prefix of its keys.
SECTIONS: dict[str, type] = {
    "": GeneralSettings,
    "data": DataSettings,
    "features": FeatureSettings,
    "searn": SearnSettings,
    "learner": LearnerSettings,
    "liblinear": LiblinearSettings,
    "network": NetworkSettings,
    "mert": MertSettings,
    "objective": ObjectiveSettings,
    "inference": InferenceSettings,
    "ilp": IlpSettings,
    "constraints": Constraints,
    "pcfg": PcfgSettings,
    "cube": CubeSettings,
}


def check_keys(config: Config, task: str | None, method: str | None = None) -> None:
    """Refuse the keys that this task and method do not use. Where either is None, any one's keys pass."""
    used = [
        (prefix, section)
        for prefix, section in SECTIONS.items()
        if not method or prefix in ("", "data", *METHODS[method].sections)
    ]
    used += [("", task_type(name).info.settings_type) for name in TASKS if task in (name, None)]
    try:
        config.check(used)
    except SearnError:
        # Only now is it worth importing every task, to tell a misspelt key from another task's.
        config.check(used, [*SECTIONS.items(), *(("", task_type(name).info.settings_type) for name in TASKS)])
        raise
