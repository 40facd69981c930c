"""A model to and from the manifest and arrays of its file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from searncli.config import Config
from searncli.data.formats.files import ZIP_MAGIC, check_output, open_output
from searncli.features.index import FeatureIndex
from searncli.features.lexicon import Lexicon
from searncli.features.vocabulary import PackedWords
from searncli.learners.linear.classifier import LinearClassifier
from searncli.pipeline.methods import METHODS
from searncli.pipeline.model import Iteration, Pipeline, Stowed
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.stage import Stage
from searncli.runtime.errors import SearnError
from searncli.search.predictor import SavedPredictor, check_members
from searncli.search.task import Task
from searncli.searn.mixture import Mixture
from searncli.storage.archive import read_archive, write_archive
from searncli.storage.manifest import MANIFEST, RESOURCES, SPLITTER, check_shape
from searncli.tasks import TASKS, UnknownTaskError, task_type
from searncli.version import __version__

if TYPE_CHECKING:
    from searncli.features.resources.resource import Resources

Arrays = dict[str, NDArray[Any]]


def check_destination(path: str, inputs: Iterable[str] = ()) -> None:
    """A slip in a Makefile must not put a model in the place of a corpus."""
    if path == "-":
        raise SearnError("a model cannot go to standard output; give --model a file")
    check_output(path, inputs, is_model=True)
    with suppress(OSError):
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                if not ZIP_MAGIC.startswith(file.read(len(ZIP_MAGIC))):
                    raise SearnError(f"{path}: this file is not a model; delete it, or give another --model")


def save_model(model: Pipeline, path: str) -> None:
    from importlib.metadata import version

    arrays: Arrays = {}
    manifest = {
        "task": model.task,
        "versions": {"searncli": __version__}
        | {name: version(name) for name in ("numpy", "liblinear-official")},
        "data_hashes": model.data_hashes,
        "iterations": [{k: v for k, v in asdict(row).items() if k != "seconds"} for row in model.iterations],
        "layout": model.layout,
        "labels": model.labels,
        "words": _put(arrays, "words", model.words),
        "unknown_share": model.unknown_share,
        "taggers": model.taggers,
        "stages": [_put_stage(arrays, f"stage{n}", stage) for n, stage in enumerate(model.stages)],
    }
    if resources := {name: each for stage in model.stages for name, each in stage.resources.items()}:
        manifest["resources"] = {
            name: {"kind": each.kind, "tables": _put_all(arrays, f"resource{n}", each.tables)}
            for n, (name, each) in enumerate(resources.items())
        }
    if model.splitter:
        manifest["splitter"] = model.splitter.manifest
        arrays |= model.splitter.arrays
    with open_output(path, compress=False) as stream:
        write_archive(stream, manifest, arrays)


def load_model(path: str, own: type[Task[Any]] | None = None) -> Pipeline:
    """Everything is checked here, so that decoding may trust it. `own` is a task that the user has named."""
    manifest, arrays = read_archive(path)
    if isinstance(task := manifest.get("task"), str) and task not in TASKS:
        own = own or _installed(path, task)
    with refusing(path):
        check_shape(manifest, MANIFEST)
        if "splitter" in manifest:
            check_shape(manifest["splitter"], SPLITTER, "manifest.splitter")
        recipes = [
            ResolvedConfig.of(Config.of(stage["settings"], "its settings"), own=own)
            for stage in manifest["stages"]
        ]
        resources = _get_resources(arrays, manifest["resources"]) if "resources" in manifest else {}
        model = Pipeline(
            stages=[
                _get_stage(arrays, *each, resources) for each in zip(manifest["stages"], recipes, strict=True)
            ],
            taggers=manifest["taggers"],
            layout=tuple(manifest["layout"]),
            labels=manifest["labels"],
            words=_get(arrays, manifest["words"], "lines"),
            unknown_share=manifest["unknown_share"],
            data_hashes=manifest["data_hashes"],
            iterations=[Iteration(**row) for row in manifest["iterations"]],
            splitter=Stowed(manifest["splitter"], arrays) if "splitter" in manifest else None,
        )
        model.check(recipes[-1])
    return model


@contextmanager
def refusing(path: str) -> Iterator[None]:
    """Turn the failure of a check into a message about the model."""
    try:
        yield
    except SearnError as error:  # a config's checks, whose remedies do not suit a model
        cause = str(error).partition("; ")[0]
        raise SearnError(f"{path}: cannot use the model ({cause}); upgrade searncli, or retrain") from None
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise SearnError(f"{path}: the model's parts do not fit together ({error}); retrain it") from None


def stow(name: str, stages: Sequence[Stage], **facts: Any) -> Stowed:
    arrays: Arrays = {}
    saved = [_put_stage(arrays, f"{name}{n}", stage) for n, stage in enumerate(stages)]
    return Stowed({"stages": saved, **facts}, arrays)


def unstow(stowed: Stowed) -> list[Stage]:
    """They are checked here, as the other stages are at load."""
    arrays = dict(stowed.arrays)
    return [
        _get_stage(arrays, saved, ResolvedConfig.of(Config.of(saved["settings"], "its settings")), {})
        for saved in stowed.manifest["stages"]
    ]


def _installed(path: str, task: str) -> type[Task[Any]]:
    try:
        return task_type(task)
    except UnknownTaskError:
        if ":" in task:
            raise SearnError(
                f"{path}: this model needs the class {task!r}, and a model never imports code by itself; "
                "if you trust that code, name it with --task, or in Python with load(task=...)"
            ) from None
        raise SearnError(
            f"{path}: this version has no task {task!r}; upgrade searncli, or install the task's package"
        ) from None


def _put_stage(arrays: Arrays, name: str, stage: Stage) -> dict[str, Any]:
    def classifier(place: str, each: LinearClassifier) -> dict[str, Any]:
        parts: Arrays = {"index": each.index.table, "weights": each.weights, "dense": each.dense}
        return {"scale": each.scale} | _put_all(arrays, f"{name}/{place}", parts)

    policy = stage.policy.saved()
    return {
        **({"kind": stage.task.kind} if stage.task.kind else {}),
        "settings": stage.settings,
        "roles": stage.roles,
        "tables": _put_all(arrays, f"{name}/tables", stage.task.tables),
        "columns": stage.columns,
        "templates": stage.templates,
        "patterns": dict(sorted(stage.lexicon.patterns.items())),
        "vocabularies": _put_all(arrays, f"{name}/vocabularies", stage.lexicon.vocabularies),
        **({"resources": list(stage.resources)} if stage.resources else {}),
        "facts": policy.facts,
        "counts": _put_all(arrays, f"{name}/counts", policy.tables),
        "members": [
            [classifier(f"member{m}/decision{d}", each) for d, each in enumerate(member)]
            for m, member in enumerate(policy.members)
        ],
    }


def _get_resources(arrays: Arrays, saved: Mapping[str, Any]) -> Resources:
    from searncli.features.resources.kinds import KINDS

    check_shape(saved, RESOURCES, "resources")
    return {name: KINDS[each["kind"]](name, _get_all(arrays, each["tables"])) for name, each in saved.items()}


def _get_stage(
    arrays: Arrays, saved: Mapping[str, Any], resolved: ResolvedConfig, resources: Resources
) -> Stage:
    def classifier(each: Mapping[str, Any]) -> LinearClassifier:
        index, weights, dense = (_get(arrays, each[part], "array") for part in ("index", "weights", "dense"))
        return LinearClassifier(FeatureIndex(index), weights, dense, each["scale"])

    if "kind" in saved:
        resolved = resolved.of_kind(saved["kind"])
    method, size = METHODS[resolved.general.method], sum(array.size for array in arrays.values())
    task = resolved.task(resolved.task_settings, saved["roles"], _get_all(arrays, saved["tables"]))
    if method.pairwise and len(task.decisions[0].classes or ()) ** 2 > size:  # before the pairs are listed
        raise ValueError("there are more pairs of labels than weights")
    members = [list(map(classifier, member)) for member in saved["members"]]
    design = method.design(task)
    if saved["patterns"] != resolved.features.patterns:
        raise ValueError("the patterns are not those of the settings")
    lexicon = Lexicon(_get_all(arrays, saved["vocabularies"], "lines"), saved["patterns"])
    own = {name: resources[name] for name in saved.get("resources", ())}
    stage = Stage(
        resolved.saved(), task, design, saved["columns"], saved["templates"], lexicon, Mixture(), own
    )
    stage.check()
    check_members(members, design.decisions, stage.gauges)
    policy = method.restore(
        design, SavedPredictor(members, _get_all(arrays, saved["counts"]), saved["facts"])
    )
    return replace(stage, policy=policy)


def _put(arrays: Arrays, name: str, value: Sequence[str] | NDArray[Any]) -> dict[str, str]:
    """Store an array, or strings as UTF-8 lines; no string of a corpus holds a line feed."""
    if isinstance(value, np.ndarray):
        arrays[name] = value
        return {"array": name}
    arrays[name] = np.frombuffer("".join(f"{line}\n" for line in value).encode(), np.uint8)
    return {"lines": name}


def _get(arrays: Arrays, entry: Mapping[str, str], kind: str | None = None) -> Any:
    """Each array is handed out once, so that a small file cannot stand for a huge model."""
    if (kind or next(iter(entry), None)) == "array":
        return arrays.pop(entry["array"])
    return PackedWords(arrays.pop(entry["lines"]).tobytes())


def _put_all(
    arrays: Arrays, folder: str, values: Mapping[str, Sequence[str] | NDArray[Any]]
) -> dict[str, Any]:
    return {name: _put(arrays, f"{folder}/{name}", value) for name, value in values.items()}


def _get_all(
    arrays: Arrays, entries: Mapping[str, Mapping[str, str]], kind: str | None = None
) -> dict[str, Any]:
    return {name: _get(arrays, entry, kind) for name, entry in entries.items()}
