"""Gold is what a person marked and accepted, and nothing else."""

import json
from pathlib import Path

import pytest
from toys import ENTITIES

import searncli
from searncli import SearnError

BRIEF = {"settings": {"searn.iterations": 1}, "jobs": 1}
TEXT = "Omar left Porto."
GUESSES = [{"label": "ORG", "start": 0, "end": 4, "text": "Omar"}]
REGION = {"start": 10, "end": 15, "text": "Porto"}
VALUE = {**REGION, "labels": ["LOC"]}
MINIMAL = {"annotator": 1, "annotation_id": 7, "lead_time": 2.5}
GOOD = {"text": TEXT, "label": [[10, 15, "LOC"]]}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, *records):
    Path(name).write_text("".join(json.dumps(each) + "\n" for each in records))
    return name


def task(*values, text=TEXT):
    return {"data": {"text": text}, "annotations": [{"result": [{"value": each} for each in values]}]}


def gold_of(*records):
    """Return the text and the label of each span that `convert` reads."""
    searncli.convert(saved("in.jsonl", *records), "out.jsonl", output_format="jsonl", task="ner")
    objects = map(json.loads, Path("out.jsonl").read_text().splitlines())
    return [[(span["text"], span["label"]) for span in each["spans"]] for each in objects]


CORRECTED = {
    "doccano": {"text": TEXT, "spans": GUESSES, "label": [[10, 15, "LOC"]], "Comments": []},
    "doccano with relations": {
        "text": TEXT,
        "spans": GUESSES,
        "label": [[0, 4, "ORG"]],
        "entities": [{"id": 1, "label": "LOC", "start_offset": 10, "end_offset": 15}],
        "relations": [],
        "Comments": [],
    },
    "JSON-MIN": {"text": TEXT, "spans": GUESSES, "label": [VALUE], **MINIMAL},
    "JSON-MIN with a control of any name": {"text": TEXT, "spans": GUESSES, "places": [VALUE], **MINIMAL},
    "Label Studio, decoded": {**task(VALUE), "spans": GUESSES},
}


@pytest.mark.parametrize("record", CORRECTED.values(), ids=CORRECTED)
def test_corrections_are_the_gold_and_guesses_are_the_prediction(record):
    assert gold_of(record) == [[("Porto", "LOC")]]
    assert searncli.evaluate([{"text": TEXT, "spans": GUESSES}], [record], task="ner").value("f1") == 100


@pytest.mark.parametrize("marks", [{"label": [], "Comments": []}, MINIMAL], ids=["doccano", "JSON-MIN"])
def test_a_guess_that_was_deleted_is_not_gold(marks):
    assert gold_of({"text": TEXT, "spans": GUESSES, **marks}) == [[]]


def test_spans_are_the_gold_from_prodigy_and_beside_a_list_of_classes():
    assert gold_of({"text": TEXT, "label": [], "spans": GUESSES, "answer": "accept"}) == [[("Omar", "ORG")]]
    records = [{"text": TEXT, "spans": GUESSES, "labels": classes} for classes in ([], ["travel"])]
    assert gold_of(*records) == [[("Omar", "ORG")]] * 2


NOT_GOLD = {
    "no key": {"text": "Zora left."},
    "null": {"text": "Zora left.", "label": None},
    "rejected": {"text": "Zora left.", "spans": [[0, 99, "PER"]], "answer": "reject"},
    "ignored": {"text": "Zora left.", "answer": "ignore"},
    "skipped": {"data": {"text": "Zora left."}, "annotations": [{"was_cancelled": True, "result": []}]},
    "unfinished": {"data": {"text": "Zora left."}, "annotations": []},
    "unvisited in JSON-MIN": {"text": "Zora left.", "spans": [], "annotator": "", "annotation_id": None},
}


@pytest.mark.parametrize("record", NOT_GOLD.values(), ids=NOT_GOLD)
def test_a_text_that_nobody_accepted_is_left_out_and_counted(record, caplog):
    assert gold_of(GOOD, record) == [[("Porto", "LOC")]]
    assert "left out 1 of 2 texts" in caplog.text
    guessed = [GOOD, {"text": "Zora left.", "spans": [[0, 4, "PER"]]}]
    assert searncli.evaluate("in.jsonl", guessed, task="ner").value("precision") == 100
    assert searncli.view("in.jsonl", output="page.html").shown == 1


@pytest.mark.parametrize("marks", [{"answer": "accept"}, MINIMAL, {"label": []}])
def test_a_finished_text_with_no_spans_is_a_negative_example(marks):
    assert gold_of(GOOD, {"text": "It rained.", **marks}) == [[("Porto", "LOC")], []]


def test_tokens_with_no_labels_are_left_out():
    records = [{"tokens": ["Al"], "ner_tags": ["B-PER"]}, {"tokens": ["Zora"]}]
    searncli.convert(saved("in.jsonl", *records), "out.txt", output_format="columns")
    assert Path("out.txt").read_text().split() == ["Al", "B-PER"]


@pytest.mark.parametrize("task", [None, "ner"])
def test_a_file_with_no_labels_is_left_out_beside_one_with_some(task, caplog):
    files = [saved("done.jsonl", GOOD), saved("pool.jsonl", {"text": "Zora left."})]
    assert searncli.convert(files, "out.txt", output_format="columns", task=task).sentences == 1
    assert "left out 1 " in caplog.text


def test_a_text_with_no_ann_file_is_not_gold_though_it_is_decoded(recogniser):
    Path("brat").mkdir()
    for name, content in {"a.txt": TEXT, "a.ann": "T1\tLOC 10 15\tPorto\n", "b.txt": "Zora left."}.items():
        Path("brat", name).write_text(content)
    assert searncli.convert("brat", "out.txt", output_format="columns").sentences == 1
    recogniser.decode("brat", "out.jsonl", jobs=1)
    assert searncli.evaluate("brat", "out.jsonl", task="ner").value("gold") == 1


def test_the_spans_of_a_rejected_text_are_not_kept(recogniser):
    source = saved("in.jsonl", {"text": "It rained.", "spans": [[3, 9, "PER"]], "answer": "reject"})
    recogniser.decode(source, "out.jsonl", keep_labels=True, jobs=1)
    assert json.loads(Path("out.jsonl").read_text())["spans"] == []


@pytest.mark.parametrize(
    ("marks", "last", "warns"), [({}, 12, True), ({}, 3, False), ({"answer": "accept"}, 12, False)]
)
def test_a_long_last_run_of_empty_labels_is_kept_with_a_warning(marks, last, warns, caplog):
    assert len(gold_of(*[GOOD] * 8, *[{"text": "Later.", "label": [], **marks}] * last)) == 8 + last
    assert ("in.jsonl:9: the last 12 texts" in caplog.text and "unvisited" in caplog.text) == warns


def test_training_on_several_records_of_a_text_is_training_on_their_merger(caplog):
    text = "Omar left Porto for New York."
    lists = [
        [[0, 4, "PER"], [20, 23, "ORG"]],
        [[10, 15, "LOC"], [0, 4, "ORG"]],
        [[20, 28, "LOC"], [0, 4, "PER"]],
    ]
    merger = [{"text": text, "label": [[0, 4, "PER"], [10, 15, "LOC"], [20, 28, "LOC"]]}]
    several = [{"text": text, "label": each} for each in lists]
    results = [[{"value": {"start": a, "end": b, "labels": [c]}} for a, b, c in each] for each in lists]
    studio = [{"data": {"text": text}, "annotations": [{"result": each} for each in results]}]
    for name, data in {"merger": merger, "several": several, "studio": studio}.items():
        searncli.train("ner", data, dev=merger, model=name, **BRIEF)
    assert Path("several").read_bytes() == Path("studio").read_bytes() == Path("merger").read_bytes()
    assert "1 text(s) come several times" in caplog.text
    assert "2 span(s) overlap" in caplog.text
    assert searncli.evaluate(several, several, task="ner").value("gold") == 6


def test_the_loop_through_doccano_learns_the_corrections_and_not_the_guesses():
    lines = (ENTITIES.parent / "documents" / "train.jsonl").read_text(encoding="utf-8").splitlines()
    sample = {each["id"]: each for each in map(json.loads, lines[:25])}
    export = saved("export.jsonl", *list(sample.values())[:15])
    pool = saved("pool.jsonl", *({"id": n, "text": sample[n]["text"]} for n in list(sample)[15:]))
    searncli.select(searncli.train("ner", export, dev=export, **BRIEF), pool, 5, "next.jsonl", jobs=1)
    guessed = list(map(json.loads, Path("next.jsonl").read_text(encoding="utf-8").splitlines()))
    right = [sample[each["id"]] for each in guessed]
    assert searncli.evaluate(right, guessed, task="ner").value("f1") < 80
    exported = (each | {"label": sample[each["id"]]["label"], "Comments": []} for each in guessed)
    model = searncli.train("ner", [export, saved("corrected.jsonl", *exported)], dev=export, **BRIEF)
    assert searncli.evaluate(right, model, jobs=1).value("f1") > 95


def test_a_taxonomy_is_a_label_unless_its_region_has_one():
    taxonomy = {**REGION, "taxonomy": [["Place", "City"]]}
    records = task(taxonomy, {"taxonomy": [["News"]]}), task(VALUE, taxonomy)
    assert gold_of(*records) == [[("Porto", "Place/City")], [("Porto", "LOC")]]
    assert gold_of({"text": TEXT, "kinds": [taxonomy], **MINIMAL}) == [[("Porto", "Place/City")]]


IN_HTML = {"start": "/p[1]/text()[1]", "end": "/p[1]/text()[1]", "startOffset": 0, "endOffset": 4}


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (task({**IN_HTML, "hypertextlabels": ["PER"]}), "hypertext"),
        (task({**IN_HTML, "labels": ["PER"]}), "hypertext"),
        ({"text": TEXT, "ner": [{**IN_HTML, "hypertextlabels": ["PER"]}], **MINIMAL}, "hypertext"),
        (task(text="/data/upload/2/minutes.txt"), "path or URL"),
        (task({"start": 0, "end": 2, "labels": ["PER"]}, text="s3://bucket/minutes.txt"), "path or URL"),
        ({"text": "texts/minutes.txt", "label": [[300, 309, "PER"]]}, "path or URL"),
    ],
)
def test_spans_that_are_not_in_the_objects_text_are_refused_by_name(record, cause):
    with pytest.raises(SearnError, match=cause):
        gold_of(record)
