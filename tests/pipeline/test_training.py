import logging
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from toys import CHUNKS, ENTITIES, TREEBANK, resolve_config

from searncli.config import Config
from searncli.data import Corpus
from searncli.io.formats.reading import Reading, read_labelled
from searncli.pipeline.decoding.options import DecodingOptions
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.training.checkpointing import Checkpoint
from searncli.pipeline.training.model import train_model
from searncli.runtime.errors import SearnError, log
from searncli.storage.model_file import load_model, save_model


def trained(resolved):
    with ThreadPoolExecutor(1) as executor:
        return train_model(resolved, executor, Checkpoint(), lambda _: None)


def train(task, path, settings=None):
    return trained(resolve_config(task, {"data.train": path, "searn.iterations": 1, **(settings or {})}))


def predict(model, corpus, beam=1):
    return corpus.with_layers(model.predict(corpus, DecodingOptions(beam)).layers).sentences(model.roles[-1])


@pytest.fixture
def columns(tmp_path):
    """Writes sentences of `word/label` as a column file."""

    def columns(sentences):
        path = tmp_path / "train.txt"
        path.write_text("".join(each.replace(" ", "\n").replace("/", "\t") + "\n\n" for each in sentences))
        return path

    return columns


@pytest.fixture
def messages(caplog, monkeypatch):
    monkeypatch.setattr(log, "handlers", [caplog.handler])
    caplog.set_level(logging.INFO, log.name)
    return caplog


@pytest.mark.parametrize(
    ("task", "path", "settings"),
    [
        ("pos", TREEBANK / "dev.conllu", {"data.target": ["upos", "xpos", "feats"]}),
        ("chunk", CHUNKS / "dev.txt", {"space": "chunk", "tags": "predicted"}),
        ("ner", ENTITIES / "dev.txt", {"searn.preset": "classic", "searn.iterations": 2, "searn.beta": 0.5}),
        (
            "ner",
            ENTITIES / "dev.txt",
            {"features.patterns.x": "(.)s$", "features.replace": [["w.x", "w.case"]]},
        ),
    ],
)
def test_a_saved_model_predicts_the_same_and_saves_to_the_same_bytes(tmp_path, task, path, settings):
    model, first, second = train(task, path, settings), tmp_path / "first", tmp_path / "second"
    save_model(model, str(first))
    loaded = load_model(str(first))
    save_model(loaded, str(second))
    assert first.read_bytes() == second.read_bytes()
    assert str(path.parent).encode() not in first.read_bytes()
    text = read_labelled([str(ENTITIES / "test.txt")], Reading()).only(["form"])
    for beam in (1, 3):
        assert predict(loaded, text, beam) == predict(model, text, beam)


def test_a_mixture_decodes_a_sentence_the_same_wherever_it_stands():
    settings = {"searn.iterations": 2, "searn.beta": 0.5, "searn.keep": "last", "searn.aggregate": False}
    model = train("pos", TREEBANK / "dev.conllu", settings | {"searn.folds": 2})
    text = read_labelled([str(ENTITIES / "train.txt")], Reading()).only(["form"])
    assert len(model.stages[-1].predictor.members) == 2
    assert predict(model, text.take(np.arange(len(text))[::-1])) == predict(model, text)[::-1]


@pytest.mark.parametrize("space", ["word", "chunk"])
@pytest.mark.parametrize("beam", [1, 4])
def test_output_on_word_salad_is_well_formed_in_the_training_scheme(columns, space, beam):
    path = columns(["a/B-X b/I-X c/L-X d/O", "e/U-Y a/B-Y c/L-Y", "d/O f/U-X"] * 10)
    salad = Corpus.of(form=list(product("abcdefg", repeat=3)))
    outputs = predict(train("ner", path, {"space": space}), salad, beam)
    assert {label[0] for labels in outputs for label in labels} == set("BILUO")
    for labels in outputs:
        for last, now in zip(["O", *labels], [*labels, "O"], strict=True):
            assert (last[0] in "BI") == (now[0] in "IL")
            assert now[0] not in "IL" or now[1:] == last[1:]


def test_a_users_template_may_look_far_back_among_the_decisions(columns):
    path = columns(["a/A x/N x/N x/N x/N y/A", "b/B x/N x/N x/N x/N y/B"] * 20)
    model = train("pos", path, {"features.replace": [["w.form"], ["w-5.label", "w.form"]], "liblinear.c": 1})
    assert [labels[-1] for labels in predict(model, Corpus.of(form=["axxxxy", "bxxxxy"]))] == ["A", "B"]


def test_a_users_pattern_carries_over_to_unseen_words(columns):
    path = columns([f"{n}{'q' * (n % 2)}{n}/{'AB'[n % 2]}" for n in range(40)])
    model = train("pos", path, {"features.patterns.q": "q", "features.replace": [["w.q"]], "liblinear.c": 1})
    assert predict(model, Corpus.of(form=[["iraq", "iran"]])) == [["B", "A"]]


def test_a_mistake_in_a_template_is_reported_at_its_line(tmp_path):
    path = tmp_path / "ner.yaml"
    path.write_text("task: ner\n\nfeatures:\n  extend: [[w.form], [w-1.lable]]\n")
    with pytest.raises(SearnError, match=r"ner\.yaml:4: in features\.extend, 'w-1\.lable'"):
        trained(
            ResolvedConfig.of(Config.load(path) | Config.of({"data.train": ENTITIES / "dev.txt"}, "the test"))
        )


@pytest.mark.parametrize(("template", "taggers"), [("w.form", 0), ("w+1.tag", 1)])
def test_a_model_carries_a_tagger_just_when_its_templates_read_tags(template, taggers):
    assert train("chunk", CHUNKS / "dev.txt", {"features.replace": [[template]]}).taggers == taggers


def test_the_split_seed_chooses_the_held_out_sentences_and_the_seed_does_not(messages):
    first, seeded, split = (
        train("ner", ENTITIES / "train.txt", {"features.replace": [], **change}).data_hashes["dev"]
        for change in ({}, {"seed": 99}, {"data.split_seed": 99})
    )
    assert first == seeded != split
    assert "no dev set: holding out" in messages.text


@pytest.mark.parametrize(("task", "label"), [("pos", "X"), ("ner", "B-X")])
def test_one_word_is_enough_to_train_on(columns, messages, task, label):
    model = train(task, columns([f"a/{label}"]), {"searn.iterations": 2, "features.min_count": 1})
    assert predict(model, Corpus.of(form=[["a"], []])) == [[label], []]
    assert "there are no dev scores" in messages.text


def test_a_dev_set_may_hold_labels_that_training_lacks(columns, tmp_path):
    (tmp_path / "dev.txt").write_text("a\tB-X\nb\tO\nc\tB-NEW\nd\tI-NEW\ne\tI-NEW\n")
    path = columns(["a/B-X b/O c/O d/O e/O"] * 20)
    for space in ("word", "chunk"):
        model = train("ner", path, {"data.dev": tmp_path / "dev.txt", "space": space})
        assert model.iterations[0].dev == pytest.approx(100 * 2 * 1 / (2 + 1))


def test_tagging_with_chunk_labels_gets_a_warning(messages):
    train("pos", ENTITIES / "dev.txt")
    assert "look like chunks" in messages.text


@pytest.mark.parametrize(
    ("task", "sentences", "settings", "message"),
    [
        ("ner", ["a/B-X/B-X b/O/O"] * 3, {}, "full of labels"),
        ("ner", ["a/B-X b/NOUN"], {}, r"train\.txt:2: 'NOUN' is not a chunk label"),
        ("pos", ["a/A b/B c/C"], {"data.max_labels": 2}, "3 distinct labels"),
    ],
)
def test_data_that_does_not_suit_the_task_is_refused(columns, task, sentences, settings, message):
    with pytest.raises(SearnError, match=message):
        train(task, columns(sentences), settings)
