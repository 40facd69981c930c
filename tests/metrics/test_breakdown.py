"""A score split by sentence, and the errors that are listed from it."""

from math import log2

import pytest

from searncli.data import Corpus, SentenceValues
from searncli.metrics.breakdown import Mark, pair_spans
from searncli.metrics.confusions import confusions
from searncli.metrics.itemize import itemize_arcs, itemize_chunks, itemize_tags, itemize_translations


def total(breakdown):
    return breakdown.score(breakdown.statistics.sum(axis=0))


def translated(*versions):
    """Return a corpus of one sentence with these translations."""
    column = SentenceValues.of(["\n".join(versions)])
    return Corpus.of(form=[[]]).with_layers({"translation": column})


def test_a_gap_in_partial_gold_is_neither_scored_nor_an_error(labels):
    gold = Corpus.of(form=[["w"] * 3], label=[["N", None, "V"]])
    breakdown = itemize_tags(gold, labels("N N N"), ["label"], partial=True)
    assert (total(breakdown), breakdown.diffs[0].errors) == (50, 1)


def test_punctuation_that_is_left_out_adds_nothing_to_the_score_of_arcs():
    words, relations = [["a", "b", "!"]], [["nsubj", "root", "punct"]]
    gold, predicted = (
        Corpus.of(form=words, head=[list(heads)], deprel=relations) for heads in ("202", "302")
    )
    assert total(itemize_arcs(gold, predicted, "uas", punctuation=False, subtypes=False)) == 50


def test_the_breakdown_of_nist_adds_up_to_nist():
    breakdown = itemize_translations(translated("a b c"), translated("a x c"), "nist", "13a", False)
    assert total(breakdown) == pytest.approx(2 * log2(3) / 3)


def test_a_translations_errors_are_the_edits_from_the_most_similar_reference():
    gold = translated("p q r", "a b c", "s t u")
    breakdown = itemize_translations(gold, translated("a b x"), "bleu", "13a", False)
    assert [(each.gold, each.predicted) for each in confusions(breakdown.diffs)] == [("c", "x")]


def test_the_worst_sentence_is_the_one_that_lowers_the_score_most_and_not_the_one_with_most_errors(labels):
    gold = labels("A " * 10 + "/ A A /" + " A" * 8)
    predicted = labels("B B B " + "A " * 7 + "/ B B /" + " A" * 8)
    # Without the first sentence the accuracy is 8 / 10, and without the second it is 15 / 18.
    assert [each.errors for each in itemize_tags(gold, predicted, ["label"]).worst(3)] == [2, 3]


@pytest.mark.parametrize(
    ("predicted", "errors"),
    [
        (Mark(1, 4, "X"), [None]),
        (Mark(1, 4, "Y"), ["label"]),
        (Mark(1, 3, "X"), ["boundary"]),
        (Mark(2, 4, "X"), ["boundary"]),
        (Mark(2, 3, "X"), ["missed", "spurious"]),
        (Mark(2, 4, "Y"), ["missed", "spurious"]),
    ],
)
def test_spans_are_paired_if_they_share_two_of_start_end_and_label(predicted, errors):
    assert [pair.error for pair in pair_spans([Mark(1, 4, "X")], [predicted])] == errors


@pytest.mark.parametrize(("length", "text"), [(6, "b c [d e f g h i] j k"), (7, "b c [d e ... i j] k l")])
def test_an_example_has_two_words_on_each_side_and_shortens_a_span_of_over_six(length, text):
    words = [list("abcdefghijklm")]
    chunk = ["O"] * 3 + ["I-X"] * length + ["O"] * (10 - length)
    gold, predicted = (Corpus.of(form=words, label=[tags]) for tags in (chunk, ["O"] * 13))
    (confusion,) = confusions(itemize_chunks(gold, predicted, "label", bare=False).diffs)
    assert confusion.examples[0]["text"] == text
