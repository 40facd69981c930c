import pytest
from blocks import rendered, task_of

from searncli.data import Column
from searncli.io.formats.reading import Reading, read_labelled
from searncli.runtime.errors import SearnError


def tabbed(text):
    """Rows are written here with spaces for tabs, and `~` for a space."""
    return "".join(
        line if line.startswith("#") else line.replace(" ", "\t").replace("~", " ")
        for line in text.splitlines(keepends=True)
    )


EMPTY_FIELDS = "\t_" * 7 + "\t"  # those between the form and the last
TREEBANK = tabbed("""\
# sent_id = a
1-2 del _ _ _ _ _ _ _ _
1 de de ADP _ _ 3 case 3:case _
2 el el DET _ Definite=Def 3 det 3:det SpaceAfter=No
2.1 es ser AUX _ _ _ _ 3:cop _
3 Nueva~York _ PROPN _ _ 0 root 0:root NER=B-LOC|Gloss=NY

# sent_id = b
1 _ _ SYM _ _ 0 root _ XNER=no

""")


def test_only_syntactic_words_are_read_and_empty_columns_are_left_out(labelled):
    assert labelled(TREEBANK) == {
        "form": [["de", "el", "Nueva York"], ["_"]],
        "lemma": [["de", "el", "_"], ["_"]],
        "upos": [["ADP", "DET", "PROPN"], ["SYM"]],
        "feats": [["_", "Definite=Def", "_"], ["_"]],
        "head": [["3", "3", "0"], ["0"]],
        "deprel": [["case", "det", "root"], ["root"]],
        "ner": [["_", "_", "B-LOC"], ["_"]],
    }


def test_an_underscore_is_missing_except_as_a_form(documents):
    (document,) = documents(TREEBANK)
    assert document.corpus.column("lemma").counts() == {"de": 1, "el": 1}
    assert document.corpus.column("form").counts()["_"] == 1
    assert document.corpus.lines.tolist() == [3, 4, 6, 9]


def test_output_changes_the_predicted_field_and_nothing_else(documents):
    (document,) = documents(TREEBANK)
    output = rendered(document, {"upos": Column.of(["A", "B", "C", None])}, "conllu")
    assert output == TREEBANK.replace("ADP", "A").replace("DET", "B").replace("PROPN", "C").replace(
        "SYM", "_"
    )


def test_entities_join_the_last_field_and_replace_older_ones(documents):
    (document,) = documents(TREEBANK)
    output = rendered(document, {"ner": Column.of(["O", "O", "B-ORG", "O"])}, "conllu")
    assert [line.split("\t")[-1] for line in output.splitlines() if "\t" in line] == [
        "_",
        "NER=O",
        "SpaceAfter=No|NER=O",
        "_",
        "NER=B-ORG|Gloss=NY",
        "XNER=no|NER=O",
    ]


def test_the_last_sentence_gets_its_blank_line(documents):
    (document,) = documents(TREEBANK.rstrip())
    assert rendered(document, {}, "conllu") == TREEBANK


def test_conllu_becomes_columns_of_words_and_predictions(documents):
    (document,) = documents(TREEBANK)
    assert (
        rendered(document, {"ner": Column.of("OOBO")}, "columns") == "de\tO\nel\tO\nNueva York\tB\n\n_\tO\n\n"
    )


@pytest.mark.parametrize("projective", ["", " 0 ROOT"])
def test_conll_x_is_read_with_or_without_its_last_two_fields(labelled, projective):
    read = labelled(tabbed(f"1 Go go V VB _ 0 ROOT{projective}\n"))
    assert (read["xpos"], read["deprel"]) == ([["VB"]], [["ROOT"]])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\n3\t", "\n4\t", "txt:6: the id is '4' where 3 is due"),
        ("\n3\t", "\nx\t", "txt:6: the id is 'x'"),
        ("\n\n# sent_id = b", "", "txt:7: .*blank line"),
        ("\tSpaceAfter=No", "", "txt:4: .*10 fields, and this has 9"),
        ("\n2\tel", "\n2\t", "txt:4: the form is empty"),
        ("\t", " ", "txt:2: .*tabs"),
    ],
)
def test_a_malformed_word_is_an_error_with_its_line(labelled, old, new, cause):
    with pytest.raises(SearnError, match=cause):
        labelled(TREEBANK.replace(old, new))


def test_a_sentence_with_other_line_ends_is_not_swallowed_by_its_comment(labelled):
    sentence = "# text = a\n1\ta\t_\tX\t_\t_\t0\troot\t_\t_\n\n"
    with pytest.raises(SearnError, match=":7: lines end in CR"):
        labelled(2 * sentence + sentence.replace("\n", "\r"))


def test_conllu_plus_is_read_by_its_declared_columns_and_keeps_its_own(labelled, documents):
    content = "# global.columns = ID FORM MWE UPOS\n1-2\tdel\t*\t_\n1\tde\t1:VID\tADP\n2\tel\t*\tDET\n\n"
    assert labelled(content) == {"form": [["de", "el"]], "upos": [["ADP", "DET"]]}
    output = rendered(documents(content)[0], {"xpos": Column.of("PD")}, "conllu")
    assert "1\tde\t_\tADP\tP\t_\t_\t_\t_\t_\t1:VID\n" in output
    assert labelled(output)["xpos"] == [["P", "D"]]


def test_entities_under_another_key_are_read_or_the_keys_are_named(write):
    def read(first, second, **options):
        content = f"1\ta{EMPTY_FIELDS}{first}\n2\tb{EMPTY_FIELDS}{second}\n"
        return read_labelled([write(content)], Reading(**options), layers=task_of("ner")).sentences("ner")

    assert read("name=B-PER|SpaceAfter=No", "name=O") == [["B-PER", "O"]]
    with pytest.raises(SearnError, match=r"keys are fine, name; .*data.keys.labels"):
        read("name=B-PER|fine=B-ACTOR", "name=O|fine=O")
    assert read("name=B-PER|fine=B-ACTOR", "name=O|fine=O", keys={"labels": "fine"}) == [["B-ACTOR", "O"]]


def test_an_enhanced_graph_beside_a_new_tree_gets_a_warning(documents, caplog):
    (block,) = documents("1\ta\t_\t_\t_\t_\t0\troot\t0:root\t_\n")
    rendered(block, {"upos": Column.of("X")}, "conllu")
    assert not caplog.text
    rendered(block, {"head": Column.of("0")}, "conllu")
    assert "enhanced graph" in caplog.text
