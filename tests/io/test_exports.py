"""Files that spreadsheets and other tools have written: the same result, or a message with the cause."""

import csv
import io

import pytest

import searncli
from searncli.io.formats.parallel import read_parallel, translations_of
from searncli.io.formats.reading import Reading
from searncli.runtime.errors import SearnError

ROWS = [["He", "PRP"], ["paid", "VBD"], ["9,000", "CD"], ['"', "``"], ["pounds", "NNS"]]
TAGGED = "the\tDT\ndog\tNN\nbarks\tVBZ\n\n"
PAIRS = [("ein Haus", "a house"), ("ja", "yes"), ("die Tür", "the door"), ("nein", "no")]
TREE = "(ROOT (S (NP (DT the) (NN dog)) (VP (VBZ barks))))\n"


def exported(rows, quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter="\t", quoting=quoting).writerows(rows)
    return text.getvalue()


REFUSALS = {
    "a doubled quote": (exported(ROWS), 'txt:4: """" is quoted'),
    "a quoted comma": (TAGGED + '"9,000"\tCD\n', 'txt:5: "9,000" is quoted'),
    "quoted words": ('"the"\tDT\n"dog"\tNN\n"barks"\tVBZ\n', "txt:1: .* is quoted"),
    "all but numbers quoted": (exported([[*row, 0] for row in ROWS], csv.QUOTE_NONNUMERIC), "quoted"),
    "quotes in CoNLL-U": (exported([[1, '"', '"', "PUNCT", "_", "_", 0, "root", "_", "_"]]), "quoted"),
    "a header in a later part": (TAGGED + "Token\tPOS\n" + TAGGED, "txt:5: 'Token POS' .* header"),
    "the header of pandas": ("0\t1\n" + TAGGED, "txt:1: .* header"),
    "the header of R": ("V1\tV2\n" + TAGGED, "txt:1: .* header"),
    "bars": (TAGGED.replace("\t", "|"), "bars between"),
    "spaced bars": (TAGGED.replace("\t", " | ") * 2, "stands between"),
    "sentence ids": ("".join(f"s{n // 8}\tdog\tNN\n" for n in range(24)), "numbers the sentences"),
    "a title over trees": ("My treebank\n" + TREE * 3, "txt:1: 'My' is outside any tree"),
}


@pytest.mark.parametrize(("content", "cause"), REFUSALS.values(), ids=REFUSALS)
def test_an_export_that_would_be_misread_is_refused(labelled, documents, content, cause):
    for read in labelled, documents:
        with pytest.raises(SearnError, match=cause):
            read(content)


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [['"a,b"', "NN"], [",", ","]],
        [['""""', "SYM"], ['"', "``"]],
        [['"hi"', "UH"], ["there", "RB"]],
        [["a", "DT"], ["word", "POS"], ["'s", "POS"]],
        [["my", "O"], ["ID", "ID"]],
    ],
)
def test_rows_that_only_resemble_an_export_are_read(labelled, rows):
    read = labelled("".join(f"{form}\t{label}\n" for form, label in rows))
    assert read == {"form": [[form for form, _ in rows]], "label": [[label for _, label in rows]]}


def test_a_comment_with_an_id_and_a_domain_is_no_token(labelled):
    assert labelled("# id 0a-11\tdomain=en\nhe _ _ O\nis _ _ O\n")["form"] == [["he", "is"]]


def test_a_no_break_space_is_part_of_a_word_but_not_of_a_label(labelled):
    assert labelled("a\xa0\tB-X\xa0\nb\tI-X\n") == {"form": [["a\xa0", "b"]], "label": [["B-X", "I-X"]]}
    assert labelled("1\ta\t_\tX\xa0\t_\t_\t0\troot\t_\t_\n")["upos"] == [["X"]]


@pytest.mark.parametrize("wrapper", ["S1", "VROOT", "root", "Top"])
def test_other_parsers_outer_brackets_are_no_phrases(labelled, wrapper):
    assert labelled(TREE.replace("ROOT", wrapper))["tree"] == [["(S(NP*", "*)", "(VP*))"]]


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (TAGGED.replace("\n\n", "\n") * 40, "all 120 tokens are one sentence"),
        (TAGGED.replace("\n", "\n\n") * 40, "every token is a sentence"),
        ("a\tDT\t_\n\nb\tNN\t_\n" * 50, "every label is '_'"),
    ],
    ids=["no blank lines", "double spacing", "a spare last column"],
)
def test_a_file_of_an_unlikely_shape_gets_a_warning(write, caplog, content, warning):
    searncli.check_oracle("pos", write(content), max_length=1)
    assert warning in caplog.text


def test_tokens_with_a_few_labels_are_not_taken_for_text_in_silence(documents, caplog):
    documents("we\t\nsaw\t\nit\t\nin\t\nRome\tB-LOC\n\n" * 4)
    assert "--format columns" in caplog.text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{2}\t{0}\t{1}", "field 1 holds ids"),
        ("{0} ||| {1} ||| 0.9{2}", "field 3 holds ids or scores"),
        ("{0} ||| {1} ||| 0-0 1-{2}", "field 3 holds word alignments"),
        ("{0}\t{1}\tCC-BY 2.0 (France) #{2}", "field 3 holds addresses or credits"),
        ('"{0}"\t"{1}"', "txt:1: .* is quoted"),
    ],
)
def test_a_field_that_is_no_sentence_is_not_taken_for_a_side(write, line, cause):
    path = write("".join(line.format(*pair, n) + "\n" for n, pair in enumerate(PAIRS)))
    with pytest.raises(SearnError, match=cause):
        read_parallel([path], Reading())


def test_numbers_may_be_a_side_in_a_file_of_their_own(write):
    numbers, words = write("1\n2\n3\n4\n"), write("one\ntwo\nthree\nfour\n")
    assert translations_of(read_parallel([f"{numbers},{words}"], Reading()))[3] == ["four"]


@pytest.mark.parametrize(("first", "warns"), [("de\ten", True), ("Source\tTarget", True), ("ja\tyes", False)])
def test_a_header_over_parallel_text_gets_a_warning(write, caplog, first, warns):
    read_parallel([write(f"{first}\nein Haus\ta house\n")], Reading())
    assert ("header row" in caplog.text) == warns
