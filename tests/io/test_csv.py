"""Tables with a header row, and tagged text."""

import csv
import io

import pytest
from blocks import rendered, task_of

import searncli
from searncli import SearnError
from searncli.data import Answers, Column
from searncli.io.formats.reading import Reading, read_labelled
from searncli.io.streams import inputs

WORDS = [["He", "paid", "9,000"], ['"', "NA", ";"]]
READ = {
    "form": WORDS,
    "tag": [["PRP", "VBD", "CD"], ["``", "NN", ":"]],
    "label": [["O", "O", "B-N"], ["O", "B-X", "O"]],
}
SENTENCES = [list(zip(*sentence, strict=True)) for sentence in zip(*READ.values(), strict=True)]


def table(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


HEADER = ["word", "pos", "tag"]
BLANK_ROWS = [*SENTENCES[0], ["", "", ""], *SENTENCES[1]]
NUMBERED = [[n, *row] for n, sentence in enumerate(SENTENCES) for row in sentence]
TABLES = {
    "commas": table([HEADER, *BLANK_ROWS]),
    "semicolons, from Excel": "\ufeffsep=;\r\n" + table([HEADER, *BLANK_ROWS], delimiter=";"),
    "tabs with quotes": table([HEADER, *BLANK_ROWS], delimiter="\t"),
    "tabs without": "".join("\t".join(row) + "\n" for row in [HEADER, *BLANK_ROWS]),
    "spaces": "".join("  ".join(row) + "\n" for row in [HEADER, *BLANK_ROWS]),
    "all quoted": table([HEADER, *BLANK_ROWS], quoting=csv.QUOTE_ALL),
    "UTF-16": table([HEADER, *BLANK_ROWS], delimiter="\t").encode("utf-16"),
    "a title": table([["Our corpus", "", ""], [], HEADER, *BLANK_ROWS]),
    "no header": table(BLANK_ROWS),
    "two parts": table([HEADER, *SENTENCES[0], HEADER, *SENTENCES[1]]),
    "a sentence column": table([["sentence_id", "Tokens", "POS", "ner_tags"], *NUMBERED]),
    "an id that repeats": table([["id", *HEADER], *NUMBERED]),
    "a sentence column with gaps": table(
        [["Sentence #", *HEADER]]
        + [
            [f"Sentence: {n}" * (not k), *row]
            for n, each in enumerate(SENTENCES)
            for k, row in enumerate(each)
        ]
    ),
    "an index and notes": table(
        [["", "sent", *HEADER, "notes"], *([k, *row, "see\nabove"] for k, row in enumerate(NUMBERED))]
    ),
    "another order": table([["label", "pos", "token"], *(row[::-1] for row in BLANK_ROWS)]),
}


@pytest.mark.parametrize("content", TABLES.values(), ids=TABLES)
def test_a_table_reads_the_same_however_it_was_saved(labelled, content):
    assert labelled(content) == READ


def test_a_table_reads_the_same_in_small_batches(labelled, monkeypatch):
    monkeypatch.setattr(inputs, "BATCH_BYTES", 70)
    assert labelled(TABLES["an index and notes"]) == READ


def test_the_task_chooses_its_column_by_name(write):
    corpus = read_labelled([write(TABLES["commas"])], Reading(), layers=task_of("upos"))
    assert corpus.sentences("label") == READ["tag"]


def test_a_header_that_tells_no_roles_is_listed_and_columns_then_give_them(write):
    path = write(table([["Satz", "Wort", "Art", "Marke"], *NUMBERED]))
    with pytest.raises(SearnError, match=r"txt:1: .*\(Satz, Wort, Art, Marke\).*--columns"):
        read_labelled([path], Reading(), layers=task_of("ner"))
    assert (
        read_labelled([path], Reading(columns=("sentence", "form", "tag", "label"))).sentences("form")
        == WORDS
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("word,tag\na,O\nb,O\n9,000,O\n", "txt:4: this row has 3"),
        ('word,tag\na,O\nb,O\n"c,d,O\ne,O\n', "txt:4: a quote opens"),
        ("id,text\n1,We saw the dog\n2,It ran off home\n", "whole texts.*JSON Lines"),
        ('tokens,ner_tags\n"[""Al"",""left""]","[1,0]"\n', "whole texts.*JSON Lines"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(labelled, content, cause):
    with pytest.raises(SearnError, match=cause):
        labelled(content)


def test_predictions_are_new_columns_and_no_cell_is_a_formula(documents, write):
    (block,) = documents('sent;word;note\n1;=1+2;@you\n1;-5;"a;b"\n')
    output = block.header(Answers({"ner": Column.missing(2)})) + rendered(
        block, {"ner": Column.of(["B-X", "O"])}, "csv"
    )
    assert output == "sent;word;note;predicted_ner\n1;'=1+2;'@you;B-X\n1;-5;\"a;b\";O\n"
    corpus = read_labelled([write(output)], Reading(), predicted=True, layers=task_of("ner"))
    assert (corpus.sentences("form"), corpus.sentences("label")) == ([["=1+2", "-5"]], [["B-X", "O"]])


@pytest.mark.parametrize(
    "text", ["word tag\nis a game for two\n", "text, label\nand so on and so forth\nor not at all\n"]
)
def test_a_sentence_that_reads_like_a_header_is_still_text(documents, text):
    assert [block.format for block in documents(text)] == ["text"]


@pytest.mark.parametrize("joiner", "/_")
def test_a_tag_follows_the_last_joiner(labelled, joiner):
    content = "It/PRP runs/VBZ 24/7/CD //SYM\n\nGo/VB\n".replace("/", joiner)
    assert labelled(content) == {
        "form": [["It", "runs", f"24{joiner}7", joiner], ["Go"]],
        "label": [["PRP", "VBZ", "CD", "SYM"], ["VB"]],
    }


def test_a_word_with_no_tag_is_an_error_at_its_line(labelled):
    with pytest.raises(SearnError, match="txt:2: 'dog' has no tag"):
        labelled("a/DT cat/NN ran/VBD off/RP\nthe/DT dog\n")


def test_decode_takes_text_as_tagged_only_by_tags_that_the_model_knows(documents):
    assert documents("Hà_Nội Việt_Nam\n")[0].corpus.sentences("form") == [["Hà_Nội", "Việt_Nam"]]
    (block,) = documents("the_DT dog_NN\n")
    assert (block.corpus.sentences("form"), block.corpus.sentences("tag")) == (
        [["the", "dog"]],
        [["DT", "NN"]],
    )
    assert rendered(block, {"chunk": Column.of(["B-NP", "I-NP"])}, "tagged") == "the_B-NP dog_I-NP\n"


def test_a_later_header_may_differ_in_case_and_numbers_that_start_again_end_a_sentence(labelled):
    expected = {"form": [["Al", "left"], ["Kiel"]], "label": [["B-PER", "O"], ["B-LOC"]]}
    assert labelled("Word,Tag\nAl,B-PER\nleft,O\nword,Tag\nKiel,B-LOC\n") == expected
    assert labelled("id,word,label\n1,Al,B-PER\n2,left,O\n1,Kiel,B-LOC\n") == expected


def test_several_tables_stay_apart_in_one_and_must_share_their_header(write, labelled, tmp_path):
    paths = [write("word,ner\nAl,B-PER\nleft,O\n"), write("word,ner\nBo,B-PER\nran,O\n")]
    searncli.convert(paths, tmp_path / "out", output_format="csv")
    assert labelled((tmp_path / "out").read_text())["form"] == [["Al", "left"], ["Bo", "ran"]]
    with pytest.raises(SearnError, match="one table has one header"):
        searncli.convert([paths[0], write("ner,word\nO,it\nO,is\n")], tmp_path / "out", output_format="csv")


def test_a_table_may_end_in_the_gold_and_the_prediction(write):
    path = write("word,gold,pred\nAl,B-PER,B-PER\nleft,O,B-LOC\n")
    scores = searncli.evaluate(path, task="ner", last_two_columns=True).metrics
    assert (scores["gold"], scores["predicted"], scores["matched"]) == (1, 2, 1)


def test_a_label_may_hold_the_joiner_but_a_token_may_not_have_two_tags(labelled):
    assert labelled("Al_B_PER left_O us_O\n") == {
        "form": [["Al", "left", "us"]],
        "label": [["B_PER", "O", "O"]],
    }
    with pytest.raises(SearnError, match="two tags or more"):
        labelled("Al/NNP/B-PER left/VBD/O us/PRP/O\n")
