import zlib

import pytest
from blocks import rendered

from searncli.data import Column
from searncli.io.formats.reading import Reading, read_labelled
from searncli.io.streams import inputs, lines
from searncli.runtime.errors import SearnError

CLEAN = "the DT B-NP\ndog NN I-NP\n\nit PRP B-NP\nis VBZ B-VP\n"
SENTENCES = {
    "form": [["the", "dog"], ["it", "is"]],
    "tag": [["DT", "NN"], ["PRP", "VBZ"]],
    "label": [["B-NP", "I-NP"], ["B-NP", "B-VP"]],
}
VARIANTS = {
    "spaces": CLEAN,
    "tabs": CLEAN.replace(" ", "\t"),
    "aligned spaces": CLEAN.replace(" ", "    "),
    "aligned tabs": CLEAN.replace(" ", "\t\t"),
    "padded tabs": CLEAN.replace(" ", "  \t "),
    "a space, then a tab": CLEAN.replace(" B-", "\tB-").replace(" I-", "\tI-"),
    "indented": "  " + CLEAN.replace("\n", "\n  "),
    "comments": "# id = 7\n# text = the dog\n" + CLEAN.replace("it ", "# id=8\n# any words at all\nit "),
    "a comment as wide as a row": "# text =\n" + CLEAN,
    "docstart": "-DOCSTART- -X- -X- O\n\n" + CLEAN,
    "docstart with no blank line": "-DOCSTART-\n" + CLEAN.replace("\n\n", "\n-DOCSTART- O\n"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_separators_comments_and_document_marks_change_no_sentence(labelled, documents, variant):
    assert labelled(VARIANTS[variant]) == SENTENCES
    (document,) = documents(VARIANTS[variant])
    assert document.corpus.sentences("tag") == SENTENCES["tag"]


def test_a_token_between_tabs_may_hold_spaces(labelled):
    assert labelled("New York\tB-LOC\nis\tO\nbig\tO\n")["form"] == [["New York", "is", "big"]]


@pytest.mark.parametrize("separator", [" ", "\t"])
@pytest.mark.parametrize("token", ["#", "#hashtag", "_", '"', "NA", "|||", "-", ","])
@pytest.mark.parametrize("label", [":", "#", "''", "_"])
def test_odd_tokens_and_labels_are_like_any_other(labelled, separator, token, label):
    content = f"{token} {label}\na X\n{token} {label}\n".replace(" ", separator)
    assert labelled(content) == {"form": [[token, "a", token]], "label": [[label, "X", label]]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Wort Art Marke\n" + CLEAN * 6, "txt:1: .*header row"),
        ("Quarterly data\n" + CLEAN, "txt:1: .*title"),
        ("1\ta\tO\n2\tb\tO\n3\tc\tO\n4\td\tO\n", "numbers the tokens"),
        ("B-NP\tthe\nI-NP\tdog\n" * 5, "first column holds labels"),
        (CLEAN.replace("it PRP", "it"), "txt:4: .*2 column"),
        (CLEAN.replace("it PRP", "it PRP X"), "txt:4: .*4 column"),
        ("a\tO\nNew York\nb\tO\n", "txt:2: .*1 column"),
    ],
)
def test_what_would_be_misread_is_an_error_that_names_the_cause(labelled, documents, content, cause):
    with pytest.raises(SearnError, match=cause):
        labelled(content)
    with pytest.raises(SearnError, match=cause):
        documents(content)


def test_middle_columns_are_numbered_tags(labelled):
    assert list(labelled("a b c d e\n")) == ["form", "tag", "tag2", "tag3", "label"]


def test_named_roles_replace_the_default_ones(labelled):
    read = labelled("1 X a up z\n", columns=("ignore", "label", "form", "case", "ignore"))
    assert read == {"label": [["X"]], "form": [["a"]], "case": [["up"]]}


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ("tag,label", "none is form"),
        ("form,tag,tag", "twice"),
        ("form,POS,label", "lower-case"),
        ("form,label", "3 columns, but 2 roles"),
        ("form,tag,ignore", "role label"),
    ],
)
def test_roles_that_do_not_fit_are_refused(labelled, columns, cause):
    with pytest.raises(SearnError, match=cause):
        labelled(CLEAN, columns=tuple(columns.split(",")))


@pytest.mark.parametrize("content", ["a GOLD z MINE\n", "a MINE z\n", "a MINE\n"])
def test_the_label_of_a_prediction_is_the_column_that_decode_added(labelled, content):
    assert labelled(content, predicted=True, columns=("form", "label", "ignore"))["label"] == [["MINE"]]


def test_training_data_needs_labels(labelled):
    with pytest.raises(SearnError, match="no labels"):
        labelled("a\nb\n")
    with pytest.raises(SearnError, match="no labels"):
        labelled(CLEAN, format="text")


def test_several_files_are_joined_and_remember_their_lines(write):
    first, second = write(CLEAN), write("\n\nhe PRP B-NP\n")
    corpus = read_labelled([first, second], Reading())
    assert corpus.lengths.tolist() == [2, 2, 1]
    assert (corpus.where(2), corpus.where(4)) == (f"{first}:4", f"{second}:3")


def test_several_files_must_share_a_layout(write):
    with pytest.raises(SearnError, match=r"form,label, but .* form,tag,label"):
        read_labelled([write(CLEAN), write("a O\n")], Reading())


@pytest.mark.parametrize(
    ("layout", "content", "expected"),
    [
        ("form tag label", "a DT B-NP", {"form": "a", "tag": "DT"}),
        ("form tag label", "a DT", {"form": "a", "tag": "DT"}),
        ("form tag label", "a DT B-NP O", {"form": "a", "tag": "DT"}),
        ("form tag label", "a", {"form": "a"}),
        ("label form tag", "O a DT", {"form": "a", "tag": "DT"}),
        ("label form tag", "a DT", {"form": "a", "tag": "DT"}),
        ("", "a DT O", {"form": "a", "tag": "DT", "tag2": "O"}),
    ],
)
def test_decoding_assigns_the_models_layout_but_never_the_label(documents, layout, content, expected):
    (document,) = documents(content, layout=tuple(layout.split()), format="columns")
    assert {role: column.strings()[0] for role, column in document.corpus.layers.items()} == expected


def test_named_roles_beat_the_models_layout(documents):
    (document,) = documents("DT a\n", columns=("tag", "form"))
    assert document.corpus.sentences("form") == [["a"]]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("# id = 1\na   DT\n\n\nb NN\n", "# id = 1\na   DT B-NP\n\n\nb NN _\n"),
        ("a b\tDT\r\nc\tNN", "a b\tDT\tB-NP\nc\tNN\t_\n"),
        ("a\nb\n\n", "a\tB-NP\nb\t_\n\n"),
        ("-DOCSTART-\na DT\n-DOCSTART- -X-\nb NN\n", "-DOCSTART-\na DT B-NP\n-DOCSTART- -X- O\nb NN _\n"),
    ],
)
def test_output_is_the_same_lines_with_a_last_column_added(documents, content, expected):
    (document,) = documents(content)
    assert rendered(document, {"chunk": Column.of(["B-NP", None])}, "columns") == expected


def test_blocks_end_with_sentences_and_together_give_the_whole_file(documents, monkeypatch):
    monkeypatch.setattr(inputs, "BATCH_BYTES", 100)
    monkeypatch.setattr(lines, "BLOCK_LINES", 10)
    content = (CLEAN + "\n") * 20
    blocks = documents(content)
    assert len(blocks) > 4
    assert [s for block in blocks for s in block.corpus.sentences("form")] == SENTENCES["form"] * 20
    assert "".join(rendered(block, {}, "columns") for block in blocks) == content
    assert blocks[-1].corpus.lines[-1] == 6 * 20 - 1


@pytest.mark.parametrize("blank", ["\t_\tO", " \t_\tO"])
def test_a_blank_token_is_passed_over_and_ends_no_sentence(labelled, documents, blank):
    tabbed = CLEAN.replace(" ", "\t")
    content = tabbed.replace("dog", f"{blank}\ndog")
    assert labelled(content) == labelled(tabbed)
    (block,) = documents(content)
    output = rendered(block, {"chunk": Column.of("OOOO")}, "columns")
    assert labelled(output, predicted=True)["form"] == labelled(tabbed)["form"]


def test_a_space_that_is_a_token_among_characters_is_passed_over(labelled):
    assert labelled("你 O\n  O\n好 O\n吗 O\n")["form"] == [["你", "好", "吗"]]


def test_a_comment_may_hold_tabs(labelled):
    tabbed = CLEAN.replace(" ", "\t")
    assert labelled("# text =\tthe\tdog\n# from\tweb\n" + tabbed) == labelled(tabbed)


def test_a_prefix_on_every_word_is_named(labelled, caplog):
    labelled("".join(f"en:{word}\tO\n" for word in ["we", "saw", "it", "in", "Rome"]))
    assert "every word begins with 'en:'" in caplog.text


@pytest.mark.parametrize(
    ("content", "way_out"),
    [
        ("#begin document (a); part 000\na 0 0 We PRP * - - - - * *\n", "CoNLL-2012.*awk"),
        ("1\tWe\twe\twe\tPRP\tPRP\t_\t_\t2\t2\tSBJ\tSBJ\t_\t_\tA0\n", "CoNLL-2009.*cut"),
        ("#FORMAT=WebAnno TSV 3.3\n", "WebAnno.*CoNLL"),
        ('<?xml version="1.0"?>\n<tmx version="1.4">\n', "TMX"),
        ('<srcset setid="a">\n', "SGML"),
        (zlib.compress(bytes(range(256)) * 4), "spaCy"),
    ],
    ids=["2012", "2009", "WebAnno", "TMX", "SGML", "DocBin"],
)
def test_a_known_format_that_is_not_read_is_named_with_a_way_out(labelled, content, way_out):
    with pytest.raises(SearnError, match=way_out):
        labelled(content)


def test_the_advised_columns_fit_a_file_that_numbers_its_tokens(labelled):
    content = "".join(f"{n}\tw{n}\tx\ty\tO\n" for n in range(1, 6))
    with pytest.raises(SearnError, match=r"--columns ignore,form,ignore,ignore,label$"):
        labelled(content)
