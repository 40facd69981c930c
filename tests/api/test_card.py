"""A model says what it is: its `meta`, labels, data, needs and held-out scores."""

import json
import lzma
from pathlib import Path

import pytest
from seqeval.metrics import classification_report
from toys import ENTITIES, SAMPLES, TREEBANK

import searncli

RELEASED = Path(__file__).parent.parent / "released"
ONCE = {"searn.iterations": 1}


def trained(task, data, settings=None, **more):
    return searncli.train(task, data, settings=ONCE | (settings or {}), save=False, jobs=1, **more)


def columns(path):
    """Return a column file's words and labels, as [sentence][word]."""
    rows = [[line.split() for line in block.splitlines()] for block in path.read_text().strip().split("\n\n")]
    return [[row[0] for row in each] for each in rows], [[row[-1] for row in each] for each in rows]


def size(path):
    words, _ = columns(path)
    return {"sentences": len(words), "words": sum(map(len, words))}


def released(name, folder):
    (folder / "old.searn").write_bytes(lzma.decompress((RELEASED / f"{name}.searn.xz").read_bytes()))
    return searncli.load(folder / "old.searn")


def test_meta_is_saved_as_it_was_written_and_changes_nothing_else(tmp_path):
    (tmp_path / "config.yaml").write_text("meta:\n  name: names\n  version: 1.10\n  licence: no\n")
    model = trained("ner", ENTITIES / "dev.txt", config=tmp_path / "config.yaml")
    model.save(tmp_path / "named.searn")
    loaded = searncli.load(tmp_path / "named.searn")
    assert loaded.meta == model.meta == {"name": "names", "version": "1.10", "licence": "no"}
    assert loaded.inspect().config == trained("ner", ENTITIES / "dev.txt").inspect().config


def test_a_later_config_cannot_rename_a_model(recogniser, tmp_path):
    (tmp_path / "config.yaml").write_text("meta.name: other\n")
    assert searncli.load(recogniser.path, config=tmp_path / "config.yaml").meta == {}
    with pytest.raises(searncli.SearnError, match=r"meta\.name cannot change"):
        searncli.load(recogniser.path, settings={"meta.name": "other"})


def test_the_held_out_scores_on_a_dev_set_are_seqeval_s(recogniser):
    words, gold = columns(ENTITIES / "dev.txt")
    expected = classification_report(
        gold, [each["ner"] for each in recogniser.predict(words)], output_dict=True
    )
    card = searncli.load(recogniser.path).inspect()
    (scores,) = card.held_out
    assert (scores["source"], scores["size"]) == ("dev", size(ENTITIES / "dev.txt"))
    assert {label: (each["f1"], each["gold"]) for label, each in scores["labels"].items()} == {
        label: (pytest.approx(100 * expected[label]["f1-score"]), expected[label]["support"])
        for label in ("LOC", "MISC", "ORG", "PER")
    }
    assert card.data == {"train": size(ENTITIES / "train.txt"), "dev": size(ENTITIES / "dev.txt")}


def test_with_no_dev_set_the_scores_are_the_trial_s_and_not_those_of_seen_sentences():
    # Each word occurs once, so only a model that has seen a sentence can get it right.
    data = [[{"form": chr(0x4E00 + 7 * n), "label": "AB"[n * n % 7 % 2]}] for n in range(100)]
    model = trained("pos", data)
    (scores,) = model.inspect().held_out
    assert scores["source"] == "trial"
    assert scores["metrics"]["accuracy"] == model.iterations[0].dev < 90
    assert model.inspect().data == {"train": {"sentences": 100, "words": 100}}


def test_too_few_sentences_give_no_scores():
    assert trained("class", [("Lovely food", "good"), ("Awful food", "bad")]).inspect().held_out == []


def test_a_student_tells_gold_from_taught_text(recogniser):
    pool = columns(ENTITIES / "test.txt")[0]
    both = trained("ner", ENTITIES / "dev.txt", teacher=recogniser, unlabelled=pool).inspect()
    assert both.data == {"train": size(ENTITIES / "dev.txt"), "taught": size(ENTITIES / "test.txt")}
    alone = trained("ner", (), teacher=recogniser, unlabelled=pool).inspect()
    assert (list(alone.data), alone.held_out[0]["source"]) == (["taught"], "teacher")


def test_a_label_that_a_model_filled_in_is_marked(tmp_path):
    old = tmp_path / "old.txt"
    old.write_text((ENTITIES / "train.txt").read_text().replace("B-MISC", "O").replace("I-MISC", "O"))
    blocks = (ENTITIES / "test.txt").read_text().split("\n\n")
    (new := tmp_path / "new.txt").write_text("\n\n".join(each for each in blocks if "MISC" in each))
    data, late = [old, new], {"data.unannotated.MISC": old}
    assert trained("ner", data, late).inspect().held_out[0]["filled_in"] == ["MISC"]
    (on_dev,) = trained("ner", data, late, dev=old).inspect().held_out
    assert (on_dev["filled_in"], "MISC" in on_dev["labels"]) == ([], False)


def test_the_scores_on_a_dev_set_are_the_whole_model_s(tmp_path):
    """Its twin decodes lower case, and a parser tags the words itself."""
    words, labels = columns(ENTITIES / "dev.txt")
    rows = (
        [{"form": w.lower(), "label": x} for w, x in zip(*each, strict=True)]
        for each in zip(words, labels, strict=True)
    )
    lower = list(rows)
    model = trained("ner", ENTITIES / "train.txt", dev=lower)
    assert model.inspect().held_out[0]["metrics"]["f1"] == searncli.evaluate(lower, model).metrics["f1"] > 70
    parser = trained("dep", TREEBANK / "test.conllu", dev=TREEBANK / "dev.conllu")
    (scores,) = parser.inspect().held_out
    assert scores["from_words"]
    assert scores["metrics"]["las"] == searncli.evaluate(TREEBANK / "dev.conllu", parser).from_words["las"]


def test_a_slot_keeps_its_scores_beside_a_class_of_the_same_name():
    text = (SAMPLES / "requests" / "train.jsonl").read_text().replace('"weather"', '"city"')
    classes, slots = trained("intent", list(map(json.loads, text.splitlines()))).inspect().held_out
    assert "city" in classes["labels"].keys() & slots["labels"].keys()
    assert "macro_f1" in slots["metrics"]


def test_an_old_model_that_is_saved_again_needs_this_version_and_was_made_with_its_own(tmp_path):
    old = released("format2/ner-encoder", tmp_path)
    old.save(tmp_path / "again.searn")
    again = searncli.load(tmp_path / "again.searn").inspect(features=0)
    assert again.versions == old.inspect(features=0).versions
    assert again.needs[0] == f"searncli>={searncli.__version__}" != old.inspect(features=0).needs[0]


def test_lemmas_are_neither_listed_nor_scored_one_by_one():
    card = trained("pos", TREEBANK / "dev.conllu", {"data.target": ["upos", "lemma"]}).inspect()
    assert list(card.labels) == ["upos"]
    assert [bool(each["labels"]) for each in card.held_out] == [True, False]


def test_the_labels_are_those_of_the_data(tagger, recogniser):
    rows = [line.split("\t") for line in (TREEBANK / "train.conllu").read_text().splitlines()]
    words = [row for row in rows if row[0].isdecimal()]
    assert tagger.labels == sorted({row[3] for row in words})
    assert trained("dep", TREEBANK / "train.conllu").labels == sorted({row[7] for row in words})
    assert recogniser.labels == ["LOC", "MISC", "ORG", "PER"]
    rules = {"rules": [{"label": "MAIL", "pattern": "@"}]}
    assert searncli.load(recogniser.path, settings=rules).labels == ["LOC", "MAIL", "MISC", "ORG", "PER"]


def test_a_model_of_two_stages_lists_and_scores_each_one_s_own_labels():
    path = SAMPLES / "relations" / "train.jsonl"
    texts = list(map(json.loads, path.read_text().splitlines()))
    spans, links = (
        sorted({x["label"] for each in texts for x in each[key]}) for key in ("spans", "relations")
    )
    model = trained("rel", path)
    assert model.labels == spans + links
    assert [list(each["labels"]) for each in model.inspect().held_out] == [spans, links]


@pytest.mark.parametrize(
    ("name", "packages"),
    [
        ("format3/ner-twin", []),
        ("format3/ner-context-encoder-table", ["tokenizers<1"]),
        ("format3/dep-context-encoder", ["tokenizers<1", "onnx", "onnxruntime"]),
        ("format2/ner-encoder", ["tokenizers<1", "onnx", "onnxruntime"]),
    ],
)
def test_a_model_names_the_packages_that_it_needs(name, packages, tmp_path):
    assert released(name, tmp_path).inspect(features=0).needs[1:] == packages


def test_a_model_of_the_first_format_has_labels_and_an_empty_card(tmp_path):
    model = released("format1/ner-searn", tmp_path)
    assert "PER" in model.labels
    assert (model.meta, model.inspect().data, model.inspect().held_out) == ({}, {}, [])
