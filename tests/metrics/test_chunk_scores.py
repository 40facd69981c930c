import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from seqeval.metrics.sequence_labeling import get_entities

from searncli.data import Corpus
from searncli.data.chunks import read_spans
from searncli.metrics.chunks import score_chunks
from searncli.metrics.spans import span_counts

LABEL = st.sampled_from(["O", "O", "O", *(f"{prefix}-{name}" for prefix in "BIES" for name in ("X", "a-b"))])
SENTENCES = st.lists(st.lists(st.tuples(LABEL, LABEL), min_size=1, max_size=8), min_size=1, max_size=4)


def sides(sentences):
    return [[[pair[side] for pair in sentence] for sentence in sentences] for side in (0, 1)]


def spelt(sentences):
    return "/".join(map(" ".join, sentences))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(SENTENCES.filter(lambda sentences: get_entities(sides(sentences)[0])))
def test_scores_equal_seqevals_on_any_labels(labels, sentences):
    gold, predicted = sides(sentences)
    report = score_chunks(labels(spelt(gold)), labels(spelt(predicted)), "label")
    reference = classification_report(gold, predicted, output_dict=True, zero_division=0)
    assert report.labels.keys() == {name for name in reference if not name.endswith(" avg")}
    for name, ours in {"micro avg": report.metrics, **report.labels}.items():
        theirs = [100 * reference[name][key] for key in ("precision", "recall", "f1-score")]
        assert [ours["precision"], ours["recall"], ours["f1"]] == pytest.approx(theirs)
        assert ours["gold"] == reference[name]["support"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(SENTENCES)
def test_each_sentences_counts_equal_seqevals(labels, sentences):
    gold, predicted = sides(sentences)
    ours, theirs = labels(spelt(gold)), labels(spelt(predicted))
    counts = span_counts(read_spans(ours, "label"), read_spans(theirs, "label"), ours.offsets)
    chunks = [(set(get_entities(g)), set(get_entities(p))) for g, p in zip(gold, predicted, strict=True)]
    assert list(zip(*counts, strict=True)) == [(len(g & p), len(g), len(p)) for g, p in chunks]


@pytest.mark.parametrize("gold", ["B-X I-X O / B-Y", "I-X I-X O / I-Y", "B-X L-X O / U-Y"])
@pytest.mark.parametrize("predicted", ["B-X O O / B-Y", "E-X O O / E-Y", "S-X O O / S-Y"])
def test_no_score_depends_on_the_two_schemes(labels, gold, predicted):
    metrics = score_chunks(labels(gold), labels(predicted), "label").metrics
    assert [metrics[name] for name in ("f1", "accuracy", "hamming", "zero_one")] == [50, 75, 1, 1]


@pytest.mark.parametrize("flip", [1, -1])
@pytest.mark.parametrize(("other", "warnings"), [("b-per i-per o b-loc", 1), ("B-PER E-PER O S-LOC", 0)])
def test_case_is_forgiven_with_one_warning(labels, caplog, flip, other, warnings):
    gold, predicted = [labels("B-PER I-PER O B-LOC"), labels(other)][::flip]
    report = score_chunks(gold, predicted, "label")
    assert (report.metrics["f1"], report.metrics["hamming"], len(caplog.records)) == (100, 0, warnings)


def test_no_chunks_on_either_side_score_zero_as_in_conlleval(labels):
    metrics = score_chunks(labels("O O"), labels("O O"), "label").metrics
    assert (metrics["f1"], metrics["accuracy"]) == (0, 100)


def test_bare_labels_are_scored_by_their_runs(labels):
    report = score_chunks(
        labels("Street Street City Zip"), labels("Street City City Zip"), "label", bare=True
    )
    assert [report.metrics[name] for name in ("matched", "gold", "predicted", "hamming")] == [1, 3, 3, 1]


def test_a_chunk_that_is_predicted_in_a_gap_of_partial_gold_is_not_counted(labels):
    gold = Corpus.of(form=[["w"] * 4], label=[["B-X", "O", None, "O"]])
    metrics = score_chunks(gold, labels("B-X O B-Y O"), "label", partial=True).metrics
    assert [metrics[name] for name in ("matched", "gold", "predicted", "tokens")] == [1, 1, 1, 3]
