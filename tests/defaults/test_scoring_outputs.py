"""`eval` accepts what `decode` wrote, and says what its scores rest on."""

import io
import json
import sys
from pathlib import Path

import pytest
from toys import CHUNKS, ENTITIES, TREEBANK

import searncli

GOLD = ENTITIES / "dev.txt"
SKIPPING = {"skip_long": True, "settings": {"data.max_length": 8}}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def counts(gold, predicted):
    metrics = searncli.evaluate(gold, predicted, task="ner").metrics
    return metrics["matched"], metrics["predicted"], metrics["gold"]


@pytest.mark.parametrize(
    "options", [{}, {"confidence": True}, SKIPPING], ids=["plain", "confidence", "skipping"]
)
@pytest.mark.parametrize("format", ["columns", "conllu", "csv", "tagged", "jsonl"])
def test_an_n_best_list_scores_as_its_first_outputs(recogniser, format, options):
    recogniser.decode(GOLD, "best", beam=3, **options)
    recogniser.decode(GOLD, "lists", beam=3, nbest=3, output_format=format, **options)
    assert counts(GOLD, "lists") == counts(GOLD, "best")


@pytest.mark.parametrize(
    "lines", ["1 ||| a b c d ||| -1\n1 ||| x ||| -2\n3 ||| e f g h ||| -1e-05\n", "a b c d\n\ne f g h\n"]
)
def test_translations_may_come_through_a_pipe(monkeypatch, lines):
    Path("gold").write_text("a b c d\n\ne f g h\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(lines.encode()))))
    assert searncli.evaluate("gold", "-", task="mt").value("bleu") == pytest.approx(100)


@pytest.mark.parametrize("format", ["columns", "csv", "tagged", "jsonl", "brat"])
@pytest.mark.parametrize(
    "objects",
    [
        [{"tokens": ["Ask", "-LRB-", "Yara", "-RRB-"], "tags": ["O", "O", "B-PER", "O"]}],
        [
            {"text": "No.", "label": [], "answer": "reject"},
            {"text": "Ask -LRB- Yara (now)", "label": [[10, 14, "PER"]]},
        ],
        [{"text": "a b c d e f g h i j", "label": []}, {"text": "Ask Yara.", "label": [[4, 8, "PER"]]}],
    ],
    ids=["brackets", "rejected", "long"],
)
def test_the_output_for_objects_is_scored_in_any_format(recogniser, format, objects):
    Path("gold").write_text("".join(f"{json.dumps(each)}\n" for each in objects))
    recogniser.decode("gold", "out", output_format=format, **SKIPPING)
    assert counts("gold", "out")[2] == 1


def test_an_object_that_was_skipped_does_not_pass_its_own_tags_off_as_predictions(tagger):
    objects = [{"tokens": ["the"] * size, "tags": ["DET"] * size} for size in (1, 9)]
    Path("gold").write_text("".join(f"{json.dumps(each)}\n" for each in objects))
    tagger.decode("gold", "out", nbest=2, **SKIPPING)
    assert searncli.evaluate("gold", "out", task="pos").value("hamming") >= 9


def test_the_score_from_words_stands_beside_one_that_had_the_golds_tags(chunker):
    gold, settings = (
        TREEBANK / "test.conllu",
        {"searn.iterations": 1, "space": "arc-hybrid", "data.raw": False},
    )
    parser = searncli.train("dep", TREEBANK / "dev.conllu", dev=gold, save=False, settings=settings, jobs=1)
    report, retagged = (searncli.evaluate(gold, parser, retag=retag, jobs=1) for retag in (False, True))
    assert report.as_json()["from_words"] == retagged.metrics != report.metrics
    assert report.value("from_words.las") == retagged.value("las")
    assert "had the gold's tags" in report.table()
    assert f"las {retagged.value('las'):.2f}" in report.table()
    assert retagged.from_words is None
    assert searncli.evaluate(CHUNKS / "dev.txt", chunker, jobs=1).from_words is None


def test_cross_validate_refuses_an_unknown_metric_before_it_trains(monkeypatch):
    monkeypatch.delattr("searncli.api.cross_validation.held_out_predictions")
    with pytest.raises(searncli.SearnError, match=r"unknown metric 'f1\.PRE'"):
        searncli.cross_validate("ner", GOLD, metrics=["f1", "f1.PER", "f1.PRE"], jobs=1)


def write_objects(objects):
    Path("gold").write_text("".join(f"{json.dumps(each)}\n" for each in objects))


@pytest.mark.parametrize("format", ["columns", "conllu", "csv", "tagged", "jsonl"])
def test_an_output_in_which_all_was_skipped_finds_nothing(recogniser, format):
    Path("gold").write_text("Ask O\nYara B-PER\n\nAsk O\nBo B-PER\n")
    recogniser.decode("gold", "out", output_format=format, skip_long=True, settings={"data.max_length": 1})
    assert counts("gold", "out") == (0, 0, 2)


@pytest.mark.parametrize("format", ["columns", "conllu", "csv", "tagged"])
def test_n_best_lists_with_gaps_are_scored_against_documents(recogniser, format):
    long = "Then we all went down to the old town hall."
    write_objects([{"text": f"{long} We met Yara in Lisbon. {long}", "label": [[51, 55, "PER"]]}] * 2)
    recogniser.decode("gold", "best", **SKIPPING)
    recogniser.decode("gold", "lists", nbest=1, output_format=format, **SKIPPING)
    assert counts("gold", "lists") == counts("gold", "best")
    assert counts("gold", "lists")[1] > 0


@pytest.mark.parametrize("options", [{}, {"nbest": 2, **SKIPPING}], ids=["plain", "lists"])
@pytest.mark.parametrize("format", ["columns", "conllu", "csv", "tagged", "jsonl"])
def test_the_outputs_for_objects_without_labels_are_not_scored(tagger, format, options):
    write_objects([{"tokens": ["a"] * 9}, {"tokens": ["go"]}, {"tokens": ["the"], "tags": ["DET"]}])
    tagger.decode("gold", "out", output_format=format, **options)
    assert searncli.evaluate("gold", "out", task="pos").value("accuracy") == 100


def test_tagged_text_is_said_to_lack_the_earlier_targets():
    Path("gold").write_text("1\tgo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n\n")
    Path("out").write_text("go/VB\n")
    with pytest.raises(searncli.SearnError, match=r"none for upos.*score xpos alone"):
        searncli.evaluate("gold", "out", task="pos", settings={"data.target": ["upos", "xpos"]})
