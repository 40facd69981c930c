import json
import shutil
from pathlib import Path

import pytest
from toys import ENTITIES, TREEBANK

import searncli

QUICK = ("--jobs", 1, "--set", "searn.iterations=1")
NER = ("train", "--task", "ner", "--train", ENTITIES / "dev.txt", *QUICK)


def test_each_iteration_is_a_row_on_standard_error_and_in_the_json(searn):
    done = searn(*NER, "--set", "searn.iterations=2", "--set", "searn.beta=0.5", "--json")
    result = json.loads(done.out)
    assert (done.status, result["model"]) == (0, "model.searn")
    assert [(row["iteration"], row["beta"]) for row in result["iterations"][:2]] == [(1, 0.5), (2, 0.5)]
    assert {"examples", "dev", "seconds"} <= result["iterations"][0].keys()
    assert sum(row["kept"] for row in result["iterations"]) == 1
    rows = [line.split()[:3] for line in done.err.splitlines() if line.startswith(("stage", "ner "))]
    assert len(rows) == 1 + len(result["iterations"])
    assert rows[:3] == [["stage", "iteration", "beta"], ["ner", "1", "0.5"], ["ner", "2", "0.5"]]


@pytest.mark.parametrize(("options", "path"), [((), "project/named.searn"), (("--model", "m"), "m")])
def test_the_model_goes_to_the_option_else_beside_the_config(searn, options, path):
    Path("project").mkdir()
    shutil.copy(ENTITIES / "dev.txt", "project")
    Path("project/ner.yaml").write_text("task: ner\nmodel: named.searn\ndata: {train: dev.txt}\n")
    done = searn("train", "--config", "project/ner.yaml", "--quiet", *QUICK, *options)
    assert (done.status, Path(done.out.strip()), done.err) == (0, Path(path), "")
    assert searncli.load(path).task == "ner"


def test_another_tasks_model_is_replaced_only_under_an_explicit_option(searn, tagger):
    shutil.copy(tagger.path, "model.searn")
    assert searn(*NER).refused("task is pos", "--model")
    assert searncli.load().task == "pos"
    assert searn(*NER, "--model", "model.searn").status == 0
    assert searncli.load().task == "ner"


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (("--train", "ragged.txt"), "ragged.txt:3"),
        (("--dev", "ragged.txt"), "ragged.txt:3"),
        (("--train", "absent.txt"), "absent.txt"),
        (("--config", "typo.yaml"), "typo.yaml:2: unknown key searn.iteration"),
        (("--set", "features.extend=[[q.form]]"), "'q.form' is not an atom"),
        (("--seed", "-1"), "--seed"),
        (("--jobs", "0"), "--jobs"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_the_model_whole(searn, recogniser, options, phrase):
    shutil.copy(recogniser.path, "model.searn")
    Path("ragged.txt").write_text("a O\nb O\nc\nd O\ne B-X\n")
    Path("typo.yaml").write_text("searn:\n  iteration: 2\n")
    assert searn(*NER, *options).refused(phrase)
    assert Path("model.searn").read_bytes() == Path(recogniser.path).read_bytes()
    assert {path.name for path in Path().iterdir()} == {"model.searn", "ragged.txt", "typo.yaml"}


def test_an_interrupt_exits_with_130_and_writes_no_model(searn, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("searncli.searn.training.Searn.learn", interrupt)
    assert searn(*NER).status == 130
    assert not list(Path().iterdir())


def test_the_training_data_is_never_overwritten_by_the_model(searn):
    shutil.copy(TREEBANK / "dev.conllu", "data.conllu")
    assert searn("train", "--task", "pos", "--train", "data.conllu", "--model", "data.conllu").refused(
        "data.conllu"
    )
    assert Path("data.conllu").read_bytes() == (TREEBANK / "dev.conllu").read_bytes()


def test_training_without_data_names_the_option(searn):
    assert searn("train", "--task", "pos").refused("--train")


@pytest.mark.parametrize(
    ("task", "train", "dev"),
    [
        ("pos", "a DET\nb NOUN\n\n", "a DT\nb NN\n\n"),
        ("ner", "a O\nb O\nc B-PER\n\n", "a O\nb O\nc B-PERSON\n\n"),
        ("const", "(S (NP (X a)) (VP (X b)))\n", "(IP (NX (X a)) (VX (X b)))\n"),
    ],
)
def test_a_dev_set_with_other_labels_gets_a_warning(searn, task, train, dev):
    Path("train").write_text(train * 5)
    Path("dev").write_text(dev * 5)
    command = ("train", "--task", task, "--train", "train", "--jobs", 1, "--dev")
    assert "never occur in the training data" in searn(*command, "dev").err
    assert "never occur" not in searn(*command, "train").err
