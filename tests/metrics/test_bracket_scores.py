import pytest

import searncli


@pytest.fixture
def score(tmp_path):
    def score(gold, predicted):
        (tmp_path / "gold").write_text(gold)
        (tmp_path / "predicted").write_text(predicted)
        return searncli.evaluate(tmp_path / "gold", tmp_path / "predicted", task="const")

    return score


def counts(scores):
    return scores["matched"], scores["gold"], scores["predicted"]


def test_a_bracket_needs_its_span_and_its_label(score):
    report = score(
        "(ROOT (S (NP (D a) (N b)) (VP (V c) (NP (N d)))))", "(TOP (S (D a) (NP (N b)) (X (V c) (NP (N d)))))"
    )
    assert (counts(report.metrics), report.value("f1"), report.value("exact_match")) == ((2, 4, 4), 50, 0)
    by_label = {label: counts(scores) for label, scores in report.labels.items()}
    assert by_label == {"S": (1, 1, 1), "NP": (1, 2, 2), "VP": (0, 1, 0), "X": (0, 0, 1)}


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [
        pytest.param(
            "(S (VP (V a)) (. .))", "(S (VP (V a) (. .)))", (2, 2, 2), id="punctuation moves freely"
        ),
        pytest.param("(S (V a) (X (, ,)))", "(S (V a) (, ,))", (1, 1, 1), id="a phrase of it is deleted"),
        pytest.param("(S (VP (V a)) (: -))", "(S (VP (V a) (N -)))", (2, 2, 2), id="gold tags decide"),
        pytest.param("(S (VP (V a)) (-RRB- x))", "(S (VP (V a) (-RRB- x)))", (1, 2, 2), id="brackets stay"),
        pytest.param("(VP (V a) (PRT (R b)))", "(VP (V a) (ADVP (R b)))", (2, 2, 2), id="PRT is ADVP"),
        pytest.param("(NP (NP (N a)))", "(NP (NP (NP (N a))))", (2, 2, 3), id="each copy needs a partner"),
        pytest.param("(S (VP (V a)))", "(VP (S (V a)))", (2, 2, 2), id="a chain's order is free"),
        pytest.param("(ROOT (N a))", "(ROOT (V a))", (0, 0, 0), id="tags are not brackets"),
    ],
)
def test_brackets_are_counted_by_evalbs_rules(score, gold, predicted, expected):
    assert counts(score(gold, predicted).metrics) == expected


def test_trees_over_other_words_are_an_error(score):
    with pytest.raises(searncli.SearnError, match="the word is 'b'"):
        score("(S (N a))", "(S (N b))")


@pytest.mark.parametrize("gold", ["a\t(S(VP*)\n.\t*)\n", "(S (VP (XX a)) (XX .))"])
def test_the_predictions_tags_decide_where_the_gold_has_none(score, caplog, gold):
    report = score(gold, "(S (VP (V a) (. .)))")
    assert (counts(report.metrics), caplog.text) == ((2, 2, 2), "")
    assert "|punctuation:by-predicted-tags|" in report.signature


@pytest.mark.parametrize("predicted", ["a\t(S(VP*)\t(S(VP*\n.\t*)\t*))\n", "(S (VP (XX a) (XX .)))"])
def test_without_any_tags_punctuation_is_kept_with_a_warning(score, caplog, predicted):
    report = score("a\t(S(VP*)\n.\t*)\n", predicted)
    assert counts(report.metrics) == (1, 2, 2)
    assert "|punctuation:kept|" in report.signature
    assert "punctuation is not deleted" in caplog.text


@pytest.mark.parametrize("tag", [",", ":", "``", "''", "."])
def test_each_punctuation_tag_of_collins_parameters_is_deleted(score, tag):
    assert score(f"(S (VP (V a)) ({tag} x))", f"(S (VP (V a) ({tag} x)))").value("f1") == 100


def test_an_exact_match_has_neither_a_missed_bracket_nor_an_extra_one(score):
    tree = "(S (NP (N a)) (V b))\n"
    report = score(tree * 3, tree + "(S (N a) (V b))\n(S (NP (N a)) (VP (V b)))\n")
    assert report.value("exact_match") == pytest.approx(100 / 3)
