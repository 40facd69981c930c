"""`method: pcfg` from the command line."""

import json
from pathlib import Path

import pytest
from toys import SAMPLES

import searncli
from searncli.storage.archive import read_archive, write_archive

TRAIN, DEV, TEST = (SAMPLES / "trees" / f"{name}.ptb" for name in ("train", "dev", "test"))
SETTINGS = {"method": "pcfg", "tags": "given", "cube.epochs": 2, "cube.folds": 3}
SEARCHES = ["--set=inference=dp", "--set=inference=cube"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("pcfg") / "pcfg.searn"
    return searncli.train("const", TRAIN, dev=DEV, model=path, settings=SETTINGS, jobs=1)


def f1(searn, *arguments):
    return json.loads(searn("eval", "--json", *arguments).out)["f1"]


def test_the_command_gives_the_same_bytes_with_more_jobs(searn, model):
    options = [f"--set={name}={value}" for name, value in SETTINGS.items()]
    assert searn("train", "--task=const", "--train", TRAIN, "--dev", DEV, "--jobs=2", *options).status == 0
    assert Path("model.searn").read_bytes() == Path(model.path).read_bytes()


def test_a_loaded_model_scores_on_dev_as_it_did_in_training(searn, model):
    rows = [row for row in model.iterations if row.stage == "tree"]
    (kept,) = (row for row in rows if row.kept)
    scores = [f1(searn, "--model", model.path, DEV, search) for search in SEARCHES]
    assert scores == pytest.approx([rows[0].dev, kept.dev], abs=1e-3)
    assert scores[0] < scores[1]


@pytest.mark.parametrize("search", SEARCHES)
def test_decoded_trees_score_well(searn, model, search):
    assert searn("decode", "--model", model.path, search, TEST, "--output", "found.ptb").status == 0
    assert f1(searn, "--task=const", TEST, "found.ptb") > 75


@pytest.mark.parametrize("search", SEARCHES)
def test_any_line_of_text_gets_a_line(searn, model, search):
    Path("input.txt").write_text("The dog barked .\n\n. . the the of\nZyzzyva\n", encoding="utf-8")
    lines = searn("decode", "--model", model.path, search, "input.txt").out.splitlines()
    words = [[token.rstrip(")") for token in line.split() if token.endswith(")")] for line in lines]
    assert words == [line.split() for line in Path("input.txt").read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("search", SEARCHES)
def test_an_n_best_list_starts_with_the_best_tree_and_goes_down(searn, model, search):
    best = searn("decode", "--model", model.path, search, TEST).out.splitlines()
    lists = {}
    for line in searn("decode", "--model", model.path, search, TEST, "--nbest=3").out.splitlines():
        number, tree, score = line.split(" ||| ")
        lists.setdefault(number, []).append((tree, float(score)))
    assert [found[0][0] for found in lists.values()] == best
    assert max(map(len, lists.values())) == 3
    for trees, scores in (zip(*found, strict=True) for found in lists.values()):
        assert len(set(trees)) == len(trees)
        assert list(scores) == sorted(scores, reverse=True)


def test_a_long_sentence_is_refused_with_the_key_that_allows_it(searn, model):
    Path("long.txt").write_text("word " * 5000, encoding="utf-8")
    assert searn("decode", "--model", model.path, "long.txt").refused("5,000 words", "250", "data.max_length")
    Path("long.txt").write_text(". " * 251, encoding="utf-8")
    assert searn("decode", "--model", model.path, "long.txt").refused("251 words")
    assert searn("decode", "--model", model.path, "long.txt", "--set=data.max_length=251").status == 0


@pytest.mark.parametrize("setting", ["pcfg.vertical=1", "cube.epochs=1", "cube.k=0", "inference=ilp"])
def test_decoding_refuses_a_setting_that_it_cannot_honour(searn, model, setting):
    assert searn("decode", "--model", model.path, TEST, "--set", setting).refused(setting.partition("=")[0])


def test_a_model_with_a_rule_out_of_range_is_refused(searn, model):
    manifest, arrays = read_archive(model.path)
    name = manifest["stages"][-1]["fit"]["counts"]["rules"]["array"]
    with Path("bad.searn").open("wb") as stream:
        write_archive(stream, manifest, arrays | {name: arrays[name] + [0, 10**6, 0]})
    assert searn("decode", "--model", "bad.searn", TEST).refused("bad.searn", "no such symbol")


def test_one_tree_is_enough_to_train_on(searn):
    tree = "(ROOT (S (NP (N Dogs)) (VP (V bark))))\n"
    Path("one.ptb").write_text(tree, encoding="utf-8")
    assert searn("train", "--task=const", "--train=one.ptb", "--set=method=pcfg", "--jobs=1").status == 0
    assert searn("decode", "one.ptb", "--set=inference=cube").out == tree
