"""`searn audit`."""

import json
import math
from pathlib import Path

import pytest
from pages import page, texts
from systems import SYSTEMS, brief_settings, labelled

import searncli

QUICK = ("--jobs", 1, "--folds", 3)
TRIP = "Ann B-PER\nflew O\nto O\nNew B-LOC\nYork I-LOC\ntoday O\n\n"


def audited(searn, task, text, *options):
    Path("data").write_text(text)
    return json.loads(searn("audit", "--task", task, "--train", "data", "--json", *QUICK, *options).out)


@pytest.mark.parametrize("method", ["searn", "crf", "hmm"])
@pytest.mark.parametrize(
    ("mistake", "expected"),
    [
        (("B-LOC\nYork I-LOC", "O\nYork O"), ("O", "LOC", "missing", 4)),
        (("Ann B-PER", "Ann B-LOC"), ("LOC", "PER", "label", 1)),
        (("Ann B-PER", "Ann B-PRE"), ("PRE", "PER", "label", 1)),
        (("today O", "today I-LOC"), ("LOC", "LOC [New York]", "boundary", 4)),
        (("flew O", "flew B-LOC"), ("LOC", "O", "superfluous", 2)),
    ],
)
def test_a_planted_mistake_is_the_first_suspect(searn, method, mistake, expected):
    found = audited(searn, "ner", TRIP * 20 + TRIP.replace(*mistake) + TRIP * 20, "--set", f"method={method}")
    first = found["suspects"][0]
    assert (first["given"], first["suggested"], first["kind"], first["line"] - 140) == expected
    assert first["file"] == "data"
    assert first["score"] > 0


def test_spans_that_overlap_are_one_suspect(searn):
    (only,) = audited(searn, "ner", TRIP * 20 + TRIP.replace("New B-LOC\nYork I-LOC", "New O\nYork B-PER"))[
        "suspects"
    ]
    assert (only["text"], only["given"], only["suggested"]) == (
        "to New [York] today",
        "PER",
        "LOC [New York]",
    )


def test_a_wrong_head_is_named_with_the_right_one(searn):
    def tree(head):
        rows = [("the", head, "det"), ("dog", 3, "nsubj"), ("ran", 0, "root")]
        return (
            "".join(f"{n}\t{w}\t_\t{r}\t_\t_\t{h}\t{r}\t_\t_\n" for n, (w, h, r) in enumerate(rows, 1)) + "\n"
        )

    (only,) = audited(searn, "dep", tree(2) * 9 + tree(3) + tree(2) * 9)["suspects"]
    assert (only["line"], only["text"]) == (37, "[the] dog ran")
    assert (only["given"], only["suggested"]) == ("det of 3:ran", "det of 2:dog")


def test_a_suspect_in_a_document_has_its_objects_line(searn):
    objects = [{"text": "Ann flew to Oslo.", "spans": [[0, 3, "PER"], [12, 16, "LOC"]]}] * 30
    objects[7] = {**objects[7], "spans": [[0, 3, "PER"]]}
    first = audited(searn, "ner", "".join(json.dumps(each) + "\n" for each in objects))["suspects"][0]
    assert (first["line"], first["text"], first["suggested"]) == (8, "flew to [Oslo] .", "LOC")


@pytest.mark.parametrize(("task", "method"), SYSTEMS)
def test_every_system_ranks_and_draws_its_suspects(task, method, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data, settings = labelled(task, "train" if task == "mt" else "dev"), brief_settings(method)
    found = searncli.audit(task, data, top=5, folds=2, report="page.html", settings=settings, jobs=1)
    scores = [each.score for each in found.suspects]
    assert scores == sorted(filter(math.isfinite, scores), reverse=True)
    assert len(scores) == len(page().findall(".//*[@id='suspects']/figure")) == 5 < found.totals["suspects"]
    assert all(each.given != each.suggested for each in found.suspects)


def test_a_name_with_several_labels_is_listed_but_not_as_part_of_another_span(searn):
    others = "York B-PER\nsang O\n\n" * 2 + "York O\n\n" + "York B-LOC\n\n" * 3
    (found,) = audited(searn, "ner", others + TRIP * 5)["inconsistent"]
    lines = [(label, [each["line"] for each in places]) for label, places in found["labels"].items()]
    assert (found["text"], lines) == ("[York]", [("LOC", [9, 11, 13]), ("PER", [1, 4]), ("O", [7])])


def test_tags_are_inconsistent_only_between_the_same_neighbours(searn):
    text = "a D\nrun N\n. P\n\n" * 3 + "a D\nrun V\n. P\n\n" + "we N\nrun V\n. P\n\n"
    (found,) = audited(searn, "pos", text)["inconsistent"]
    assert (found["text"], found["labels"]["V"]) == ("a [run] .", [{"file": "data", "line": 14}])


def test_dev_sentences_that_training_has_are_listed_as_text(searn):
    hostile = "<script> O\n<b> B-PER\n\n"
    Path("dev").write_text("Bob B-PER\n\n" + hostile)
    found = audited(searn, "ner", TRIP * 5 + hostile, "--dev", "dev", "--report", "page.html")
    places = {"train": {"file": "data", "line": 36}, "dev": {"file": "dev", "line": 3}}
    assert found["shared"] == [{"text": "<script> <b>", **places}]
    assert page().find(".//script") is None
    assert texts(page(), ".//*[@id='shared']/p/bdi") == ["<script> <b>"]


def test_the_page_may_not_replace_the_data(searn):
    Path("data").write_text(TRIP * 5)
    assert searn("audit", "--task", "ner", "--train", "data", "--report", "data").refused("data")
    assert Path("data").read_text() == TRIP * 5


def test_a_word_that_nobody_labelled_is_not_inconsistent(searn):
    text = TRIP * 9 + TRIP.replace("Ann B-PER", "Ann _")
    assert audited(searn, "ner", text, "--set", "data.partial=true")["inconsistent"] == []


def test_rare_lemmas_do_not_hide_a_wrong_tag(searn):
    Path("data").write_text(labelled("pos", "train").read_text().replace("DET", "VERB", 1))
    found = searncli.audit("pos", "data", top=5, settings={"data.target": ["upos", "lemma"]}, jobs=1)
    assert ("upos:VERB", "upos:DET") in [(each.given, each.suggested) for each in found.suspects]
