import json

import pytest

from searncli.metrics.chunks import score_chunks
from searncli.metrics.report import Report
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
