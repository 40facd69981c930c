import pytest

from searncli.data import Corpus
from searncli.metrics.chunks import score_chunks
from searncli.metrics.same_words import check_aligned
from searncli.metrics.tags import score_tags
from searncli.runtime.errors import SearnError


def words(text):
    return Corpus.of(form=[sentence.split() for sentence in text.split("/")])


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ("a b / x d", ":2: the word is 'x', but .*:2 has 'c'"),
        ("a b / d", ":2: the word is 'd'.* 2 sentences and 4 tokens, the prediction 2 and 3"),
        ("a / b / c d", ":2: a sentence starts at 'b', but not at .*:1"),
        ("a b c d", ":1: the sentence goes on with 'c'"),
        ("a b", ":2: the prediction ends.* 2 sentences and 4 tokens, the prediction 1 and 2"),
        ("a b / c d / e", ":3: the gold ends"),
    ],
)
def test_a_mismatch_gives_the_first_differing_line_and_both_counts(predicted, message):
    with pytest.raises(SearnError, match=message):
        check_aligned(words("a b / c d"), words(predicted))


@pytest.mark.parametrize("score", [score_tags, score_chunks])
def test_no_scorer_scores_other_words(score):
    with pytest.raises(SearnError, match="the word is"):
        score(words("a b"), words("b a"), "label")
