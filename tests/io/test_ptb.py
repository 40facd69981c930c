import pytest
from blocks import arriving, rendered

import searncli
from searncli.data import Column
from searncli.io.formats.contract import Expected
from searncli.io.formats.ptb import PTB
from searncli.io.formats.reading import Request, numbered
from searncli.runtime.errors import SearnError

TREE = "(ROOT (S (NP (DT The) (NN dog)) (VP (VBZ barks))))\n"
READ = {
    "form": [["The", "dog", "barks"]],
    "xpos": [["DT", "NN", "VBZ"]],
    "tree": [["(S(NP*", "*)", "(VP*))"]],
}


@pytest.mark.parametrize(
    "text",
    [
        TREE,
        TREE.replace("ROOT", "TOP"),
        TREE.replace("ROOT", ""),
        TREE.replace("ROOT ", ""),
        TREE.replace(" (", "("),
        TREE.replace(" ", "\r\n\t"),
        TREE.replace("(", "( ").replace(")", " )"),
        f"( {TREE})",
        f"\ufeff\n# id = 7\n{TREE}\n(())\n",
        "(S (NP (DT The) (NN dog)) (VP (VBZ barks)))",
        "( (S-TPC=2 (NP-SBJ-1 (DT The) (NN dog))\n\n  (VP (VBZ barks))) )",
        "(TOP (S (NP (-NONE- *)) (NP (-NONE- 0) (DT The) (NN dog)) (VP (VBZ barks) (NP (-NONE- *T*-1)))))",
    ],
)
def test_every_way_to_write_a_tree_reads_the_same(labelled, text):
    assert labelled(text) == READ


def test_a_wrapper_may_hold_several_phrases_or_only_a_word(labelled):
    trees = labelled("(ROOT (NP (NN a)) (. .)) (ROOT (NN b))\n(NN c)\n")["tree"]
    assert trees == [["(NP*)", "*"], ["*"], ["*"]]


def test_a_tree_may_be_deeper_than_pythons_stack(labelled):
    assert labelled("(X " * 5000 + "(NN a)" + ")" * 5000)["tree"] == [["(X" * 5000 + "*" + ")" * 5000]]


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ("(S\n  (NP (NN a))\n", "unbalanced"),
        (f"(ROOT (S\n  (NP (NN a)))\n{TREE}", "unbalanced"),
        ("(S\n  (NP (NN a)))\n  (VP (VB b)))\n", "unbalanced"),
        ("(S\n  (NP (NN a (NN b)))\n", "unbalanced"),
        ("(S\n  (NP the dog))\n", "'dog' with no tag"),
        ("(S\n  (NN))\n", "no word"),
        ("(S\n  ((NN a)))\n", "no label"),
        ("stray\n", "outside any tree"),
    ],
)
def test_a_broken_tree_is_an_error_with_the_line_where_it_began(labelled, broken, cause):
    with pytest.raises(SearnError, match=rf":3: .*{cause}"):
        labelled(f"{TREE}\n{broken}")


@pytest.mark.parametrize(
    ("text", "format"),
    [
        (TREE, "ptb"),
        ("(IP (NP (NR a)) (VP (VV b)))\n", "ptb"),
        ("( see above ) it barks\n", "text"),
        ("(see above) it barks\n", "text"),
        ("( a ( b c ) )\n", "text"),
        ("(a (b c) and so on\n", "text"),
        ("( " * 200 + "\n", "text"),
        ("(\t(\tO\ndog\tNN\tB-NP\n)\t)\tO\n", "columns"),
    ],
)
def test_decode_reads_trees_only_on_evidence(documents, text, format):
    assert documents(text)[0].format == format


def test_a_broken_treebank_is_not_decoded_as_text(documents):
    with pytest.raises(SearnError, match=r":1: .*unbalanced"):
        documents(TREE.replace("))))", ")))"))


def test_a_labelled_column_file_may_begin_with_a_bracket(labelled):
    assert labelled("( ( O\ndog NN B-NP\n) ) O\n")["form"] == [["(", "dog", ")"]]


def test_whole_trees_are_answered_at_a_pause_and_an_open_one_waits():
    source = arriving([f"{TREE.strip()}\n(S (NN a)\n", "(NN b))\n"])
    first, second, *_ = numbered(PTB.read(source, Request(expected=Expected())))
    assert first.corpus.sentences("form") == READ["form"]
    assert (second.corpus.lines.tolist(), second.preceding) == ([2, 3], 1)


@pytest.mark.parametrize(
    "text", ["-LRB- :--RRB-\n", "( :-)\n", "-LRB-\tNN\n:--RRB-\tNN\n", "(X (NN -LRB-) (NN :--RRB-))\n"]
)
def test_a_bracket_is_one_word_in_every_format_and_is_escaped_in_trees(documents, text):
    (document,) = documents(text)
    assert document.corpus.sentences("form") == [["(", ":-)"]]
    predicted = {"xpos": Column.of(["(", "SYM"]), "tree": Column.of(["(X*", "*)"])}
    assert rendered(document, predicted, "ptb") == "(ROOT (X (-LRB- -LRB-) (SYM :--RRB-)))\n"


def test_other_output_keeps_the_users_spelling_of_a_bracket(documents):
    (document,) = documents("-LRB- (\n")
    assert rendered(document, {"ner": Column.of(["O", "O"])}, "columns") == "-LRB-\tO\n(\tO\n\n"


def test_a_tree_is_written_back_as_it_was_read(documents):
    (document,) = documents(TREE)
    assert rendered(document, {"tree": document.corpus.column("tree")}, "ptb") == TREE


def test_text_gets_a_line_for_each_line(documents):
    (document,) = documents("a\n\nb\n", format="text")
    assert (
        rendered(document, {"tree": Column.of(["(X*)", "*"])}, "ptb")
        == "(ROOT (X (XX a)))\n\n(ROOT (XX b))\n"
    )


@pytest.mark.parametrize(
    "written",
    [
        "( (S (NP (DT a) (NN dog)) (VB ran))\n  (ID TALE,3.1))\n( (CODE <P_2>))\n",
        "<DOC>\n<DATE>2001-02-03</DATE>\n<S ID=1>\n( (S (NP (DT a) (NN dog)) (VB ran)) )\n</S>\n</DOC>\n",
        "<s> (S1 (S (NP (DT a) (NN dog)) (VB ran))) </s>\n",
        "%% sentence 1\n(S (NP (DT##case=nom|num=sg## a) (NN##_## dog)) (VB##lem=run## ran))\n",
    ],
    ids=["ids", "wrapper lines", "inline wrapper", "morphology"],
)
def test_other_treebanks_brackets_read_as_the_plain_tree(labelled, written):
    assert labelled(written) == labelled("(S (NP (DT a) (NN dog)) (VB ran))\n")


def test_a_tag_may_hold_a_bracket_and_own_punctuation_is_not_scored(write):
    gold = write('(VROOT (S ($( ") (NP (NN Hunde)) (VVFIN bellen)) ($. .))\n')
    predicted = write('(ROOT (S (NP ($-LRB- ") (NN Hunde)) (VVFIN bellen) ($. .)))\n')
    assert searncli.evaluate(gold, predicted, task="const").metrics["f1"] == 100
