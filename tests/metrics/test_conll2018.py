"""The figures of `eval --align` that the comparison with the shared task's own scorer does not cover."""

import pytest

from searncli.data import Corpus
from searncli.metrics.conll2018 import score_aligned


def parsed(words, heads):
    return Corpus.of(form=[words.split()], head=[list(heads)], deprel=[["dep"] * len(heads)])


def test_a_token_that_is_split_in_two_lowers_precision_more_than_recall():
    report = score_aligned(parsed("ab c", "01"), parsed("a b c", "011"), ["head"])
    assert [report.value("precision.tokens"), report.value("recall.tokens")] == pytest.approx([100 / 3, 50])


def test_a_reversed_arc_counts_only_as_undirected():
    report = score_aligned(parsed("a b c d", "2022"), parsed("a b c d", "0121"), ["head"])
    assert (report.value("uas"), report.value("undirected")) == (25, 50)
