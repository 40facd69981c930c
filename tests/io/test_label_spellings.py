"""Chunk labels as other corpora spell them give the same chunks, or advice that leads to the right score."""

import pytest

import searncli
from searncli import SearnError
from searncli.data import Corpus
from searncli.data.chunks import read_all_spans

WORDS = ["Ada", "Mary", "King", "met", "Bob", "Oslo", "today"]
CHUNKS = [(0, 3, "PER"), (4, 5, "PER"), (5, 6, "geo-loc")]
SPELLINGS = [
    "B-PER I-PER I-PER O B-PER B-geo-loc O",
    "B-PER M-PER E-PER O S-PER S-geo-loc O",
    "B-PER M-PER E-PER O W-PER W-geo-loc O",
    "B_PER I_PER I_PER O B_PER B_geo-loc O",
    "B:PER I:PER L:PER O U:PER U:geo-loc O",
    "PER-B PER-I PER-I O PER-B geo-loc-B O",
    "PER_B PER_M PER_E O PER_S geo-loc_S O",
    "(PER* * *) * (PER) (geo-loc) *",
]


def spans_of(labels):
    return read_all_spans(Corpus.of(form=[["w"] * len(labels)], ner=[labels]), "ner").rows()


@pytest.mark.parametrize("labels", SPELLINGS)
def test_each_spelling_gives_the_same_chunks_and_is_kept_in_the_output(labels):
    assert spans_of(labels.split()) == CHUNKS
    sentence = [{"form": word, "label": label} for word, label in zip(WORDS, labels.split(), strict=True)]
    model = searncli.train("ner", [sentence] * 5, save=False, settings={"searn.iterations": 1}, jobs=1)
    assert model.predict([WORDS]) == [{"ner": labels.split()}]


def test_most_labels_settle_one_that_reads_both_ways():
    assert spans_of(["NP-B", "NP-I", "S-B", "S-I"]) == [(0, 2, "NP"), (2, 4, "S")]


def test_brackets_may_nest_and_must_balance():
    assert spans_of(["(ORG(LOC)", "*)", "*"]) == [(0, 2, "ORG"), (0, 1, "LOC")]
    for labels, fault in (["(ORG*", "*"], "never closes"), (["(ORG)", "*)"], "not open"):
        with pytest.raises(SearnError, match=fault):
            spans_of(labels)


@pytest.mark.parametrize(
    ("labels", "advice"),
    [
        ("1 2 0 3", "class numbers.*data.labels"),
        ("B-PER I-PER O -", "data.partial"),
        ("B-PER I-PER O ?", "data.partial"),
        ("B-PER I-PER 0 B-LOC", "letter O"),
        ("B-PER PER O B-LOC", "mend it"),
        ("DT NN VBZ .", "--task pos"),
        ("BEGIN-PER INSIDE-PER O BEGIN-LOC", "write B-TYPE"),
        ("BPER IPER O BLOC", "write B-TYPE"),
        ("PER[1] PER[1] O LOC[2]", "write B-TYPE"),
        ("PERSON PERSON O LOCATION", "data.scheme: bare"),
    ],
)
def test_bare_is_advised_only_for_labels_that_are_plainly_types(labels, advice):
    with pytest.raises(SearnError, match=advice) as raised:
        spans_of(labels.split())
    assert ("bare" in str(raised.value)) == ("bare" in advice)


def test_class_numbers_are_scored_once_they_have_names(write):
    gold, predicted = write("a\t1\nb\t2\nc\t1\nd\t0\n"), write("a\tB-X\nb\tI-X\nc\tI-X\nd\tO\n")
    scores = searncli.evaluate(
        gold, predicted, task="ner", settings={"data.labels": ["O", "B-X", "I-X"]}
    ).metrics
    assert (scores["gold"], scores["predicted"], scores["matched"]) == (2, 1, 0)
    with pytest.raises(SearnError, match="class 2 has no name"):
        searncli.evaluate(gold, predicted, task="ner", settings={"data.labels": ["O", "B-X"]})


def test_bare_on_labels_with_markers_gets_a_warning(write, caplog):
    searncli.evaluate(
        write("a\tB_X\nb\tI_X\n"), write("a\tO\nb\tO\n"), task="ner", settings={"data.scheme": "bare"}
    )
    assert "each of B_X I_X is a type of its own" in caplog.text


def test_one_file_may_hold_the_gold_and_the_prediction(write, caplog):
    both = write("a NN B-X B-X\nb NN I-X O\n\nc NN B-Y B-Y\n")
    scores = searncli.evaluate(both, task="ner", last_two_columns=True).metrics
    assert (scores["gold"], scores["predicted"], scores["matched"]) == (2, 2, 1)
    searncli.evaluate(both, both, task="ner")
    assert "--last-two-columns" in caplog.text


def test_a_gold_with_no_span_gets_a_warning(write, caplog):
    assert searncli.evaluate(write("a\tO\n"), write("a\tB-X\n"), task="ner").metrics["f1"] == 0
    assert "the gold has no span" in caplog.text
