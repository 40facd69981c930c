"""Floors on real corpora, a little under what one iteration of training measured.

A floor is set once, from several seeds. After that floors only rise: if a test fails, mend the code.
"""

import os
from pathlib import Path

import pytest

import searncli


@pytest.fixture(scope="module")
def corpora():
    if not os.environ.get("SEARN_CORPORA"):
        pytest.skip("set SEARN_CORPORA to a folder that holds ewt/, conll2000/ and wnut17/")
    return Path(os.environ["SEARN_CORPORA"])


@pytest.fixture
def train(tmp_path):
    def train(task, data, dev, **settings):
        settings |= {"searn.iterations": 1, "searn.candidates": 0}
        return searncli.train(task, data, dev=dev, model=tmp_path / "model", settings=settings)

    return train


def test_tagging_ewt_keeps_its_accuracy_and_a_beam_does_no_harm(corpora, train):
    dev = corpora / "ewt/dev.conllu"
    model = train("pos", corpora / "ewt/train.conllu", dev)
    greedy, beam = (searncli.evaluate(dev, model, beam=width).value("accuracy") for width in (1, 4))
    assert greedy > 95.0
    assert beam > greedy - 0.1


@pytest.mark.parametrize(("space", "floor"), [("word", 92.0), ("chunk", 90.7)])
def test_chunking_a_part_of_conll2000_keeps_its_f1(corpora, train, tmp_path, space, floor):
    sentences = (corpora / "conll2000/train.txt").read_text().strip().split("\n\n")
    (tmp_path / "train").write_text("\n\n".join(sentences[:2000]) + "\n")
    (tmp_path / "dev").write_text("\n\n".join(sentences[-1000:]) + "\n")
    assert train("chunk", tmp_path / "train", tmp_path / "dev", space=space).iterations[-1].dev > floor


def test_finding_entities_in_wnut17_keeps_its_f1(corpora, train):
    # Seeds 0 to 7 score 31.00, 32.54, 32.91, 31.51, 33.84, 31.23, 29.07 and 32.68: a mean of 31.85, with a
    # standard deviation of 1.47. The test averages three seeds, and such a mean has a standard error of 0.85.
    # The floor is the eight seeds' mean less two such errors (30.1), or the floor before if that is higher
    # (31.0), because floors only rise.
    data = corpora / "wnut17/train.conll", corpora / "wnut17/dev.conll"
    assert (
        sum(train("ner", *data, seed=seed, space="word").iterations[-1].dev for seed in range(3)) / 3 > 31.0
    )


def test_naming_the_type_last_keeps_its_f1_on_wnut17(corpora):
    # It scores about 41, and the seed moves that by a point or two.
    data, dev = corpora / "wnut17/train.conll", corpora / "wnut17/dev.conll"
    assert searncli.evaluate(dev, searncli.train("ner", data, dev=dev, save=False)).metrics["f1"] > 37.5
