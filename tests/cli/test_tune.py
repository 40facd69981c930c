import json
import shutil
from pathlib import Path

import pytest
import yaml
from systems import labelled

import searncli

TRAIN, DEV = labelled("ner", "dev"), labelled("ner", "test")
TUNE = "tune", "--task", "ner", "--train", TRAIN, "--jobs", 1
ONCE = "--set", "searn.iterations=1"


def test_the_written_config_trains_the_best_run_from_any_folder(searn, tmp_path, monkeypatch):
    for folder in "data", "in", "deep/er":
        Path(folder).mkdir(parents=True)
    Path("out").symlink_to("deep/er")
    shutil.copy(TRAIN, "data/train.txt")
    shutil.copy(DEV, "dev.txt")
    Path("in/ner.yaml").write_text("task: ner\nmodel: a,b.searn\ndata: {train: ../data/train.txt}\n")
    before = set(tmp_path.rglob("*"))
    grid = (
        "--grid",
        "features.replace=[[w.length]],[[w.shape, w.lower],[w.case]]",
        "--grid",
        "liblinear.c=1e-4,1",
    )
    options = "--config", "in/ner.yaml", "--dev", "dev.txt", "--output", "out/best.yaml", "--jobs", 1
    found = json.loads(searn("tune", *options, *ONCE, *grid, "--json").out)
    assert set(tmp_path.rglob("*")) - before == {tmp_path / "deep/er/best.yaml"}
    assert [trial["settings"]["liblinear.c"] for trial in found["trials"]] == [1e-4, 1, 1e-4, 1]
    assert found["best"] == max(found["trials"], key=lambda trial: trial["dev"]) != found["trials"][0]
    assert yaml.safe_load(Path("out/best.yaml").read_text()) == found["best"]["settings"] | {
        "task": "ner",
        "model": "../../in/a,b.searn",
        "data.train": ["../../data/train.txt"],
        "data.dev": "../../dev.txt",
        "searn.iterations": 1,
    }
    monkeypatch.chdir("data")
    model = searncli.train(config="../out/best.yaml", jobs=1)
    assert searncli.evaluate(DEV, model, jobs=1).metrics["f1"] == found["best"]["dev"]


def test_the_result_does_not_depend_on_the_jobs(searn):
    grid = "--grid", "method=hmm,searn,crf"
    one, three = (searn(*TUNE, *grid, "--jobs", jobs, "--output", f"{jobs}.yaml") for jobs in (1, 3))
    assert one.out.replace("1.yaml", "3.yaml") == three.out
    assert [line.split()[0] for line in one.out.splitlines() if line] == [
        "method",
        "hmm",
        "searn",
        "crf",
        "1.yaml",
    ]
    assert Path("1.yaml").read_bytes() == Path("3.yaml").read_bytes()
    assert three.err.count("holding out") == 1


def test_runs_with_other_losses_are_scored_by_one_metric(tmp_path):
    train, dev = tmp_path / "train.txt", tmp_path / "dev.txt"
    train.write_text("we\tP\t2\tnsubj\nleft\tV\t0\troot\n\n" * 5)
    dev.write_text("we\tP\t2\tobj\nleft\tV\t0\troot\n\n")  # both heads will be right, and one label
    options = {"settings": {"tags": "given", "searn.iterations": 1}, "output": tmp_path / "out", "jobs": 1}
    found = searncli.tune("dep", train, dev=dev, grid={"loss": ["labeled", "directed"]}, **options)
    assert (found.metric, found.best.dev) == ("las", 50)
    assert found.trials[1].dev <= 50


def test_both_files_of_parallel_text_are_found_from_the_written_config(searn):
    Path("out").mkdir()
    for name, path in zip(("de", "en"), labelled("mt", "dev").split(","), strict=True):
        shutil.copy(path, name)
    data = "--train", "de,en", "--output", "out/mt.yaml", "--jobs", 1
    assert searn("tune", "--task", "mt", *data, *ONCE, "--grid", "mt.order=2").status == 0
    assert yaml.safe_load(Path("out/mt.yaml").read_text())["data.train"] == ["../de,../en"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "nothing to tune"),
        (["--grid", "liblinear.c"], "is not KEY=VALUE"),
        (["--grid", "seed=1", "--grid", "seed=2"], "seed is given twice"),
        (["--grid", "liblinear.c=1,-1"], "--grid: liblinear.c cannot be '-1'"),
        (["--grid", "liblinear.k=1"], "did you mean liblinear.c"),
        (["--grid", "method=searn,crf", *ONCE], "does not use searn.iterations"),
        (["--grid", "space=word,chunk", "--set", "method=crf"], "set space=word"),
        (["--grid", "features.extend=[],[[w.colour]]"], "names 'colour'"),
        (["--grid", "data.max_length=1000,2"], "the limit is 2"),
        (["--grid", "data.split_seed=1,2"], "cannot be compared"),
        (["--grid", "data.partial=false,true"], "cannot be compared"),
        (["--grid", f"data.train={TRAIN},{DEV}"], "give --dev"),
        (["--grid", "seed=1", "--dev", "-"], "give data.dev a regular file"),
        (["--grid", "seed=1", "--output", "absent/best.yaml"], "there is no folder"),
    ],
)
def test_a_mistake_is_refused_before_any_training(searn, monkeypatch, options, message):
    monkeypatch.setattr(
        "searncli.workflows.tuning.trials.train_on", lambda *_, **__: pytest.fail("it trained")
    )
    assert searn(*TUNE, *options).refused(message)
    assert not list(Path().iterdir())
