import json

import pytest

from searncli.metrics.chunks import score_chunks
from searncli.metrics.report import Comparison, Confusion, Report
from searncli.runtime.errors import SearnError

REPORT = Report({"f1": 200 / 3, "zero_one": 4}, {"PER": {"f1": 50.0}, "a-b.c": {"f1": 100.0}}, "metric:x")


@pytest.mark.parametrize(
    ("name", "value"), [("f1", 200 / 3), ("zero_one", 4), ("zero-one", 4), ("f1.PER", 50), ("f1.a-b.c", 100)]
)
def test_a_gate_may_name_any_metric_or_one_labels(name, value):
    assert REPORT.value(name) == value


@pytest.mark.parametrize(("name", "nearest"), [("F1", "f1"), ("zeroone", "zero_one"), ("f1.per", "f1.PER")])
def test_an_unknown_metric_is_an_error_that_names_the_nearest(name, nearest):
    with pytest.raises(SearnError, match=f"nearest is '{nearest}'"):
        REPORT.value(name)


def test_a_name_that_is_like_no_metric_gets_no_suggestion():
    with pytest.raises(SearnError, match=r"unknown metric 'bleu'\. Use one of f1, zero_one"):
        REPORT.value("bleu")


def test_json_has_unrounded_metrics_at_its_top_level(labels):
    report = score_chunks(labels("B-X B-X"), labels("B-X O"), "label")
    printed = json.loads(json.dumps(report.as_json()))
    assert (printed["f1"], printed["labels"]["X"]["recall"]) == (200 / 3, 50)
    assert printed["signature"].startswith("metric:chunk-f1")


def test_the_table_aligns_labels_above_the_overall_scores():
    assert REPORT.table().splitlines() == [
        "label      f1",
        "PER     50.00",
        "a-b.c  100.00",
        "",
        "f1        66.67",
        "zero_one      4",
        "",
        "metric:x",
    ]


def test_the_table_lists_twenty_confusions_with_three_examples_each():
    examples = [{"file": "gold", "line": line, "text": "[a]"} for line in range(1, 5)]
    report = Report({"f1": 0.0}, {}, "metric:x", errors=[Confusion("missed", "X", None, 4, examples)] * 21)
    expected = ["4 × missed: X", "  gold:1: [a]", "  gold:2: [a]", "  gold:3: [a]"]
    assert report.table().partition("\n\n")[0].splitlines() == expected * 20


def test_the_public_records_can_be_assigned_to_and_a_comparison_can_be_hashed():
    report = Report({}, {}, "metric:x")
    report.baseline = Comparison("f1", 50, 0, 0, 0, None)
    report.baseline.failure = "worse"
    report.errors = [Confusion("missed", "X", None, 0, [])]
    report.errors[0].count = 1
    assert report.as_json()["errors"][0]["count"] == 1
    assert report.baseline in {Comparison("f1", 50, 0, 0, 0, "worse")}
