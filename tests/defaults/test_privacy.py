"""What is made from data that only its owner may read is as private."""

import os
import shutil
import stat
from pathlib import Path

import pytest
from toys import ENTITIES

import searncli

BRIEF = {"settings": {"searn.iterations": 1, "space": "word"}, "jobs": 1}


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.fixture(autouse=True)
def notes(tmp_path, monkeypatch):
    """The file `notes.txt`, which only its owner may read, under a umask that lets anyone read new files."""
    monkeypatch.chdir(tmp_path)
    shutil.copyfile(ENTITIES / "dev.txt", "notes.txt")
    Path("notes.txt").chmod(0o600)
    before = os.umask(0o022)
    yield
    os.umask(before)


def test_a_model_and_its_checkpoints_are_private_even_in_place_of_a_public_model():
    def look(_):
        seen.extend(map(mode, ["model.searn.checkpoint", *Path("model.searn.checkpoint").iterdir()]))

    seen = []
    Path("model.searn").touch(0o644)
    searncli.train("ner", "notes.txt", on_iteration=look, **BRIEF)
    assert (set(seen), mode("model.searn")) == ({0o700, 0o600}, 0o600)


def test_a_model_stays_private_when_it_is_saved_later_or_again():
    searncli.train("ner", "notes.txt", save=False, **BRIEF).save("first.searn")
    searncli.load("first.searn").save("second.searn")
    assert mode("first.searn") == mode("second.searn") == 0o600


def test_outputs_and_pages_are_private(recogniser):
    recogniser.decode("notes.txt", "out.decoded")
    with Path("notes.txt").open() as stream:
        recogniser.decode(stream, "out.streamed")
    searncli.convert("notes.txt", "out.converted", output_format="jsonl")
    searncli.select(recogniser, "notes.txt", 1, "out.selected", jobs=1)
    searncli.view("notes.txt", output="out.view")
    searncli.evaluate("notes.txt", recogniser, report="out.eval", jobs=1)
    searncli.audit("ner", "notes.txt", folds=2, report="out.audit", **BRIEF)
    searncli.cross_validate("ner", "notes.txt", folds=2, output="out.held", report="out.folds", **BRIEF)
    assert [mode(each) for each in Path().glob("out.*")] == [0o600] * 9


@pytest.mark.parametrize(("data", "made"), [(0o644, 0o644), (0o640, 0o640), (0o400, 0o600)])
def test_those_who_may_read_the_data_may_read_what_is_made_from_it(data, made):
    Path("notes.txt").chmod(data)
    searncli.convert("notes.txt", "out", output_format="jsonl")
    assert mode("out") == made


def test_a_closed_folder_makes_private_what_is_written_outside_it():
    Path("closed").mkdir(0o700)
    Path("notes.txt").rename("closed/notes.txt").chmod(0o644)
    for output in ("outside", "closed/inside"):
        searncli.convert("closed/notes.txt", output, output_format="jsonl")
    assert (mode("outside"), mode("closed/inside")) == (0o600, 0o644)


def test_the_cache_of_vectors_is_private_and_unsaved_training_leaves_it_empty(tiny_encoder, monkeypatch):
    monkeypatch.setenv("SEARN_CACHE", "cache")
    Path("cache").mkdir()
    settings = BRIEF["settings"] | {"features.encoder": str(tiny_encoder), "features.encoder_layers": [1]}
    searncli.train("ner", "notes.txt", save=False, settings=settings, jobs=1)
    assert sorted(map(str, Path().rglob("*"))) == ["cache", "notes.txt"]
    searncli.train("ner", "notes.txt", settings=settings, jobs=1)
    assert mode("cache/vectors.sqlite") == 0o600
