import pickle

import pytest
from toys import resolve_config

from searncli.runtime.errors import SearnError
from searncli.tasks.tagging.task import Tagging


def test_the_user_beats_the_preset_which_beats_the_tasks_defaults(monkeypatch):
    own = {"searn.ties": "first", "searn.folds": 7, "searn.samples": 9}
    monkeypatch.setattr(Tagging, "defaults", lambda _, preset: own if preset == "default" else {})
    searn = resolve_config("pos", {"searn.preset": "classic", "searn.folds": 2}).sections["searn"]
    assert (searn.folds, searn.ties, searn.samples) == (2, "random", 9)


@pytest.mark.parametrize(
    ("task", "settings", "message"),
    [
        ("pos", {"space": "word"}, "does not use space"),
        ("pos", {"loss": "f1"}, "hamming, zero-one"),
        ("ner", {"searn.iteration": 1}, "did you mean searn.iterations"),
        ("ner", {"searn.beta": 0}, "searn.beta"),
        ("ner", {"features.patterns.odd": "("}, "not a regular expression"),
        ("ner", {"features.patterns.odd": "a{99999999999}"}, "not a regular expression"),
        ("ner", {"features.patterns.odd": "(" * 2000 + ")" * 2000}, "not a regular expression"),
        ("ner", {"method": "crf", "l1": 1e308}, "l1 cannot be .* at most 1000000"),
        ("ner", {"method": "crf", "l2": 1e308}, "l2 cannot be .* at most 1000000"),
        (None, {}, "no task is named"),
    ],
)
def test_a_key_that_does_not_suit_the_task_is_refused(task, settings, message):
    with pytest.raises(SearnError, match=message):
        resolve_config(task, settings)


@pytest.mark.parametrize(
    ("task", "settings", "space"),
    [
        ("ner", {}, "span"),
        ("ner", {"features.extend": [["w.norm", "e.norm"]]}, "span"),
        ("ner", {"space": "span", "features.extend": [["w-1.label"]]}, "span"),
        ("ner", {"features.extend": [["w-1.label", "w.norm"]]}, "span"),
        ("ner", {"features.replace": [["w.norm"]]}, "word"),
        ("ner", {"features.extend": [["w.phrase"]]}, "span"),
        ("ner", {"method": "crf"}, "word"),
        ("ner", {"loss": "hamming"}, "word"),
        ("ner", {"searn.preset": "classic"}, "word"),
        ("ner", {"searn.start": "report"}, "word"),
        ("dep", {}, "auto"),
        ("dep", {"features.extend": [["s0.norm", "b0.case"]]}, "auto"),
        ("dep", {"features.extend": [["b0l.label"]]}, "arc-hybrid"),
        ("dep", {"searn.preset": "classic"}, "shift-reduce"),
    ],
)
def test_a_config_that_relies_on_a_space_keeps_it(task, settings, space):
    assert resolve_config(task, settings).saved()["space"] == space


def test_a_trained_stage_keeps_its_settings_and_no_paths():
    settings = {"data.train": "secret.txt", "features.clusters": "secret.paths", "searn.beta": 0.5}
    kept = resolve_config("ner", settings).as_saved()
    assert (kept.data.train, kept.features.clusters, kept.sections["searn"].beta) == ((), None, 0.5)
    assert b"secret" not in pickle.dumps(kept)
