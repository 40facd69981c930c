import pytest

import searncli
from searncli.io.formats.reading import Reading, read_labelled

TAGGED = "the DT\ndog NN\n\na DT\ncat NN\n\n"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("DT NN", "dt nn vb", "DT NN vb"),
        ("B-PER O", "b-per i-per o", "B-PER I-PER O"),
        ("B-PER O", "B-Per I-Per O", "B-PER I-PER O"),
        ("NC Nc", "Nc", "Nc"),
        ("NC", "NC Nc", "NC Nc"),
    ],
)
def test_a_later_file_takes_the_case_of_the_first(write, caplog, first, second, expected):
    paths = [write("".join(f"w {label}\n" for label in labels.split())) for labels in (first, second)]
    assert read_labelled(paths, Reading()).sentences("label")[1] == expected.split()
    assert len(caplog.records) == (expected != second)


@pytest.mark.parametrize(
    ("task", "gold", "metric"), [("pos", TAGGED, "accuracy"), ("dep", "the 2 DET\ndog 0 ROOT\n", "las")]
)
def test_a_prediction_in_another_case_is_scored_the_same(write, caplog, task, gold, metric):
    assert searncli.evaluate(write(gold), write(gold.lower()), task=task).metrics[metric] == 100
    assert caplog.text.count("differ in case") == 1


def test_a_dev_or_test_set_may_be_in_another_case_than_training(write, tmp_path, caplog):
    lower, settings = write(TAGGED.lower()), {"searn.iterations": 1}
    model = searncli.train(
        "pos", write(TAGGED * 5), dev=lower, model=tmp_path / "m", settings=settings, jobs=1
    )
    assert model.iterations[-1].dev == 100
    assert caplog.text.count("differ in case") == 1
    assert searncli.evaluate(lower, model).metrics["accuracy"] == 100
