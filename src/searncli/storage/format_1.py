"""The entries that format 1 requires in a manifest, and that a model in memory has no use for.

In the file, a stage that splits prose has the settings of a tagger, and a PCFG has one template. They are
added when a model is saved, so that every release which reads format 1 can open it, and dropped when it is
loaded.
"""

from collections.abc import Mapping

from searncli.storage.manifest import Manifest

_TAGGER_SETTINGS = {"loss": "hamming", "data.target": ["upos"], "data.raw": True, "data.partial": False}


def oldest_format(settings: Mapping[str, object], data_hashes: Mapping[str, str]) -> int:
    """Return the oldest format that can hold a model or a checkpoint with these settings and inputs."""
    return 2 if "learner" in settings or "features.encoder" in data_hashes else 1


def add_unused_entries(manifest: Manifest) -> None:
    """Complete, in place, a manifest that is about to be written."""
    for stage in manifest.splitter.stages if manifest.splitter else ():
        stage.settings = {**stage.settings, **_TAGGER_SETTINGS, "task": "pos"}
    for stage in manifest.stages:
        if stage.settings.get("method") == "pcfg":
            stage.templates = [[[]]]


def drop_unused_entries(manifest: Manifest) -> None:
    """Undo `add_unused_entries`, in place, in a manifest that was read from a file."""
    for stage in manifest.splitter.stages if manifest.splitter else ():
        stage.settings = {key: value for key, value in stage.settings.items() if key not in _TAGGER_SETTINGS}
        stage.settings["task"] = stage.kind
    for stage in manifest.stages:
        if stage.settings.get("method") == "pcfg":
            stage.templates, stage.vocabularies = [], {}
