import os
import random
from math import exp, log2
from pathlib import Path

import numpy as np
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
from sacrebleu.tokenizers.tokenizer_char import TokenizerChar
from sacrebleu.tokenizers.tokenizer_intl import TokenizerV14International
from sacrebleu.tokenizers.tokenizer_zh import TokenizerZh

from searncli.data import Corpus, SentenceValues
from searncli.io.formats.parallel import read_translations
from searncli.io.formats.reading import Reading
from searncli.metrics import bleu, nist
from searncli.metrics.ngrams import References
from searncli.metrics.tokenizers import TOKENIZERS
from searncli.metrics.translation import score_translations
from searncli.runtime.errors import SearnError


def translated(*sides):
    lines = ["\n".join(filter(None, row)) for row in zip(*sides, strict=True)]
    return Corpus.of(form=[[]] * len(lines)).with_layers({"translation": SentenceValues.of(lines)})


def statistics(metric, hypothesis, *references):
    return np.array(metric.statistics(References([[r.split() for r in references]]), 0, hypothesis.split()))


PIECES = [*"aZ19 .,-'\"($/_~é\u00a0", "&amp;", "&quot;", "&lt;", "&gt;", "lt;", "quot;", "<skipped>"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_13a_cuts_as_sacrebleu_does(line):
    assert TOKENIZERS["13a"](line) == Tokenizer13a()(line).split()


@pytest.mark.parametrize(("tokenizer", "lowercase"), [("13a", False), ("none", True)])
@pytest.mark.parametrize("seed", range(30))
def test_bleu_is_sacrebleus_for_corpora_and_for_sentences(seed, tokenizer, lowercase):
    chance = random.Random(seed)
    size, longest = chance.choice([1, 2, 12]), chance.choice([3, 9])

    def side(least):
        words = ["a", "A", "b", "b.", "c"]
        return [" ".join(chance.choices(words, k=chance.randint(least, longest))) for _ in range(size)]

    hypotheses, sides = side(0), [side(1), *(side(0) for _ in range(seed % 3))]
    report = score_translations(translated(*sides), translated(hypotheses), tokenizer, lowercase, True)

    options = {"tokenize": tokenizer, "lowercase": lowercase}
    absent = [[line or None for line in lines] for lines in sides]  # sacreBLEU's way to leave one out
    theirs = sacrebleu.corpus_bleu(hypotheses, absent, **options)
    names = ["bleu", "brevity_penalty", "length_ratio", *(f"precision_{n}" for n in (1, 2, 3, 4))]
    expected = [theirs.score, theirs.bp, theirs.ratio, *theirs.precisions]
    assert list(map(report.value, names)) == pytest.approx(expected)
    for line, (hypothesis, *references) in enumerate(zip(hypotheses, *sides, strict=True), 1):
        theirs = sacrebleu.sentence_bleu(hypothesis, list(filter(None, references)), **options)
        assert report.value(f"bleu.{line}") == pytest.approx(theirs.score)


def test_an_ngram_may_match_as_often_as_one_reference_has_it():
    counts = References([[["a", "a", "b"], ["b", "a", "c"]]]).counts(0, 2)
    assert [("".join(ngram), count) for ngram, count in counts.items()] == [
        *[("a", 2), ("b", 1), ("c", 1)],
        *[("aa", 1), ("ab", 1), ("ba", 1), ("ac", 1)],
    ]


@pytest.mark.parametrize(
    ("hypothesis", "slack", "expected"),
    [
        ("c a b c d e", 0, (5 / 6 * 5 / 6 * 4 / 5 * 3 / 4) ** 0.25),
        ("a b c d e", 0, 1),
        ("a b c d e", 1, exp(1 - 6 / 5)),
        ("a", 0, exp(1 - 5 / 1)),
        ("x y", 0, 0),
        ("", 0, 0),
    ],
)
def test_bleu_plus_one_smooths_all_orders_but_the_first(hypothesis, slack, expected):
    assert bleu.sentence_score(statistics(bleu, hypothesis, "a b c d e"), slack) == pytest.approx(
        100 * expected
    )


def test_nist_sums_the_mean_information_of_each_order():
    # Of four words, `a` is two and `b` one; `b` follows one `a` of two; `a b a` is certain after `a b`.
    expected = (1 + 2 + 1) / 4 + (1 + 0) / 3 + 0 / 2
    assert nist.sentence_score(statistics(nist, "a b a a", "a b a c")) == pytest.approx(expected)


def test_two_thirds_of_the_mean_reference_length_halve_nist():
    found = statistics(nist, "a x", "a b", "c d e f")
    assert nist.sentence_score(found) == pytest.approx(log2(6) / 2 / 2)
    assert nist.sentence_score(found, slack=-1) == pytest.approx(log2(6) / 2)


def test_nist_pools_five_orders_over_the_corpus_and_does_not_penalise_long_output():
    report = score_translations(translated(["a b c d e", "a b c d f"]), translated(["a b c d e", "x " * 7]))
    # Of ten words, `a` to `d` are two each and `e` is one. A longer n-gram has one bit if it ends in `e`.
    expected = (4 * log2(10 / 2) + log2(10)) / 12 + 1 / 10 + 1 / 8 + 1 / 6 + 1 / 4
    assert report.value("nist") == pytest.approx(expected)


def test_the_reports_sentence_bleu_is_the_mean_of_bleu_plus_one():
    report = score_translations(translated(["a b c d"] * 2), translated(["a b c d", "a b c x"]))
    assert report.value("sentence_bleu") == pytest.approx(50 + 50 * (3 / 4 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)


def test_the_word_0_is_no_context_as_in_mteval():
    information = References([[["0", "a", "1", "a"]]]).information
    assert (information["0", "a"], information["1", "a"]) == (log2(4 / 1), log2(1 / 1))


@pytest.mark.parametrize("metric", [bleu, nist])
def test_scores_are_vectorised_and_zero_for_nothing(metric):
    rows = [statistics(metric, "a b c d x", "a b c d e"), statistics(metric, "", "a")]
    rows += [statistics(metric, "a"), statistics(metric, "")]
    for score in (metric.corpus_score, metric.sentence_score):
        assert score(np.reshape(rows, (2, 2, -1))) == pytest.approx(np.array([[score(rows[0]), 0], [0, 0]]))


def test_empty_translations_score_zero():
    report = score_translations(translated(["a b", "c"]), translated(["", ""]))
    assert {name: value for name, value in report.metrics.items() if value} == {"sentences": 2}


def test_the_signature_has_the_settings_that_decide_the_score():
    gold, predicted = translated(["a", "b"], ["c", ""]), translated(["a", "b"])
    signature = score_translations(gold, predicted, "none", lowercase=True).signature
    assert "|references:varied|case:lower|tokenizer:none|smoothing:exp|" in signature


@pytest.mark.parametrize(
    ("gold", "tokenizer", "message"),
    [
        (["a", "b", ""], "13a", "gold has 3 lines, but the prediction has 2"),
        (["", ""], "13a", "every reference is empty"),
        (["a", "b"], "moses", "choose from 13a, none"),
    ],
)
def test_what_cannot_be_scored_is_an_error(gold, tokenizer, message):
    with pytest.raises(SearnError, match=message):
        score_translations(translated(gold), translated(["a", "b"]), tokenizer)


@pytest.mark.parametrize(("references", "expected"), [(1, (1.9437, 6.36)), (4, (5.8457, 20.97))])
def test_the_scores_of_captions_are_mtevals(references, expected):
    """The figures are mteval-v13a's, with case kept."""
    if not os.environ.get("SEARN_CORPORA"):
        pytest.skip("set SEARN_CORPORA to a folder that holds scoring/")
    stem = Path(os.environ["SEARN_CORPORA"]) / "scoring/captions"
    gold = read_translations([f"{stem}.ref{n + 1}" for n in range(references)], Reading())
    report = score_translations(gold, read_translations([f"{stem}.hyp"], Reading()))
    assert (round(report.value("nist"), 4), round(report.value("bleu"), 2)) == expected


SACREBLEUS = {"zh": TokenizerZh(), "char": TokenizerChar(), "intl": TokenizerV14International()}


@pytest.mark.parametrize("name", SACREBLEUS)
@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([*PIECES, *"中文。\uff0cか—“€٣½😀\u3000\U00020000"])).map("".join))
def test_the_other_tokenizers_cut_as_sacrebleus_do(name, line):
    assert TOKENIZERS[name](line) == SACREBLEUS[name](line).split()


def test_zh_takes_the_same_characters_for_chinese_as_sacrebleu():
    line = "a".join(chr(code) for code in range(0x20, 0x10400) if not 0xD800 <= code < 0xE000)
    assert TOKENIZERS["zh"](line) == SACREBLEUS["zh"](line).split()


@pytest.mark.parametrize(
    ("line", "tokenizer", "warns"),
    [
        ("我们明天去北京。", "13a", True),
        ("我们明天去北京。", "zh", False),
        ("我们 明天 去 北京 。", "none", False),
    ],
)
def test_references_without_spaces_get_a_warning_that_names_the_option(caplog, line, tokenizer, warns):
    score_translations(translated([line]), translated([line]), tokenizer)
    assert ("--tokenizer zh" in caplog.text) == warns
