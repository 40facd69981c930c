"""With no dev set, choices are made on held-out text that is new to the model, and then all is learned."""

import logging
import random
import string
import sys
from contextlib import suppress

import pytest
from systems import SYSTEMS, brief_settings, labelled
from toys import ENTITIES

import searncli


def nonsense(draw, words=4):
    """A sentence whose tags nothing but memory can predict. Guessing scores 25."""
    return "".join(
        f"{''.join(draw.choices(string.ascii_lowercase, k=6))} {draw.choice('ABCD')}\n" for _ in range(words)
    )


def dev_score(tmp_path, text):
    (tmp_path / "data").write_text(text)
    model = searncli.train("pos", tmp_path / "data", save=False, jobs=1, settings={"searn.iterations": 1})
    return model.iterations[0].dev


@pytest.mark.parametrize("method", ["searn", "crf", "hmm"])
def test_every_sentence_is_learned(method):
    sentences = [[{"form": f"{letter * 3}", "label": letter}] * 3 for letter in string.ascii_lowercase]
    settings = {"method": method, "features.min_count": 1} if method != "hmm" else {"method": method}
    model = searncli.train("pos", sentences, save=False, jobs=1, settings=settings)
    assert searncli.evaluate(sentences, model).value("accuracy") == 100
    assert model.iterations[0].dev == 0  # Each label has one sentence, so the trial knew none of its dev's.


@pytest.mark.parametrize(("task", "method"), SYSTEMS)
def test_the_last_fit_runs_as_long_as_the_trial_chose_and_has_no_score(task, method):
    data = labelled(task, "dev")
    model = searncli.train(task, data, save=False, jobs=1, settings=brief_settings(method))
    rows = [row for row in model.iterations if row.stage == model.iterations[-1].stage]
    (kept,), last = [row for row in rows if row.kept], [row for row in rows if row.dev is None]
    assert kept.dev is not None
    assert [row.iteration for row in last] == list(range(1, kept.iteration + 1))


def test_a_run_that_is_broken_in_its_last_fit_is_resumed_to_the_same_model(tmp_path):
    def train(name, **options):
        return searncli.train("ner", ENTITIES / "dev.txt", model=tmp_path / name, jobs=1, **options)

    with suppress(SystemExit):
        train("broken", on_iteration=lambda row: row.dev is None and sys.exit())
    rows = []
    train("broken", resume=True, on_iteration=rows.append)
    train("whole")
    assert all(row.dev is None for row in rows)
    assert (tmp_path / "broken").read_bytes() == (tmp_path / "whole").read_bytes()


def test_spans_that_all_fall_in_the_held_out_part_are_learned():
    plain = [[{"form": f"word{number}", "label": "O"}] for number in range(12)]
    named = [{"form": "Anna", "label": "B-PER"}] * 2
    for seed in range(6):
        model = searncli.train("ner", [*plain, named], save=False, jobs=1, settings={"data.split_seed": seed})
        assert model.predict([["Anna", "Anna"]])[0]["ner"][0] == "B-PER"


def test_no_copy_of_a_held_out_sentence_is_trained_on(tmp_path):
    draw = random.Random(0)
    sentences = [nonsense(draw) for _ in range(60)] * 3
    draw.shuffle(sentences)
    assert dev_score(tmp_path, "\n".join(sentences)) < 50


def test_no_document_is_divided(tmp_path):
    draw, text = random.Random(0), ""
    for _ in range(15):
        words = nonsense(draw, 8).splitlines(keepends=True)
        text += "-DOCSTART- O\n\n" + "".join("".join(draw.sample(words, 4)) + "\n" for _ in range(6))
    assert dev_score(tmp_path, text) < 60


def test_too_few_documents_are_divided_in_blocks_and_training_says_so(tmp_path, caplog):
    draw = random.Random(0)
    text = "".join("-DOCSTART- O\n\n" + "".join(nonsense(draw) + "\n" for _ in range(20)) for _ in range(2))
    with caplog.at_level(logging.INFO, "searncli"):
        dev_score(tmp_path, text)
    assert "holding out 8 of the 40 sentences, in blocks" in caplog.text


def test_copies_in_the_training_data_do_not_spoil_the_model(tmp_path):
    once, test = ENTITIES / "train.txt", ENTITIES / "test.txt"
    models = (searncli.train("ner", data, save=False, jobs=1) for data in ([once], [once] * 3))
    single, triple = (searncli.evaluate(test, model).value("f1") for model in models)
    assert triple > single - 5


def test_a_dev_set_with_few_spans_does_not_pull_the_bias_far():
    """The model would find nothing in this sentence until the bias made it find names everywhere."""
    dev = [[{"form": "the", "label": "B-PER"}]]
    model = searncli.train("ner", ENTITIES / "train.txt", dev=dev, save=False, jobs=1)
    assert 0 <= model.inspect().config["bias"] <= 0.5


def test_a_test_set_that_repeats_the_training_data_is_scored_and_its_share_is_given(tmp_path, caplog):
    draw = random.Random(0)
    sentences = [nonsense(draw) for _ in range(30)]
    for name, part in {"train": sentences[:20], "test": sentences[15:], "new": sentences[20:]}.items():
        (tmp_path / name).write_text("\n".join(part))
    searncli.train("pos", tmp_path / "train", dev=tmp_path / "test", model=tmp_path / "model", jobs=1)
    model = searncli.load(tmp_path / "model")
    searncli.evaluate(tmp_path / "new", model)
    assert searncli.evaluate(tmp_path / "test", model).value("accuracy") >= 100 / 3
    shares = [record.message for record in caplog.records if "training data too" in record.message]
    assert ["5 of its 15 sentences (33%)" in each for each in shares] == [True, True]
