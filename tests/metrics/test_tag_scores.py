import pytest

from searncli.data import Corpus
from searncli.metrics.tags import score_tags, wrong_tokens

GOLD, PREDICTED = "D N V / N V / ADJ", "D V N / N V / N"


def test_hamming_counts_tokens_and_zero_one_counts_sentences(labels):
    report = score_tags(labels(GOLD), labels(PREDICTED), "label")
    assert report.metrics == {"accuracy": 50.0, "hamming": 3, "zero_one": 2, "tokens": 6, "sentences": 3}
    assert wrong_tokens(labels(GOLD), labels(PREDICTED), "label").tolist() == [2, 0, 1]


def test_each_label_has_its_own_precision_and_recall(labels):
    report = score_tags(labels(GOLD), labels(PREDICTED), "label")
    assert list(report.labels) == ["ADJ", "D", "N", "V"]
    assert report.labels["N"] == pytest.approx(
        {"precision": 100 / 3, "recall": 100 / 2, "f1": 200 / 5, "matched": 1, "gold": 2, "predicted": 3}
    )


def test_a_label_that_is_never_predicted_scores_zero(labels):
    assert score_tags(labels(GOLD), labels(PREDICTED), "label").labels["ADJ"]["precision"] == 0


def test_a_missing_value_matches_only_a_missing_value():
    gold = Corpus.of(form=[["a", "b", "c"]], feats=[[None, None, "X"]])
    predicted = Corpus.of(form=[["a", "b", "c"]], feats=[[None, "X", None]])
    assert score_tags(gold, predicted, "feats").metrics["hamming"] == 2


def test_a_token_with_several_columns_is_right_only_if_all_of_them_are():
    words = [list("abcd")]
    gold = Corpus.of(form=words, upos=[list("NNNN")], xpos=[list("nnnn")])
    predicted = Corpus.of(form=words, upos=[list("NVNV")], xpos=[list("nnnv")])
    metrics = score_tags(gold, predicted, "upos", "xpos").metrics
    assert [metrics[name] for name in ("accuracy", "upos", "xpos")] == [50, 50, 75]


def test_partial_gold_is_scored_on_its_labelled_tokens_alone(labels):
    gold = Corpus.of(form=[["w"] * 3], label=[["N", None, "V"]])
    metrics = score_tags(gold, labels("N N N"), "label", partial=True).metrics
    assert (metrics["accuracy"], metrics["tokens"]) == (50, 2)
