import re

import pytest
from blocks import rendered

from searncli.data import Column
from searncli.io.streams import inputs
from searncli.runtime.errors import SearnError


def test_text_splits_at_runs_of_blanks_and_keeps_empty_lines(documents):
    (document,) = documents("  a  b\tc \n\n# d\n", format="text")
    assert document.corpus.sentences("form") == [["a", "b", "c"], [], ["#", "d"]]
    assert document.corpus.lines.tolist() == [1, 1, 1, 3, 3]


def test_text_becomes_conllu_with_ids_and_text(documents):
    (document,) = documents("Al ran\n\nGo\n")
    predicted = {"upos": Column.of(["PROPN", "VERB", None]), "ner": Column.of(["B-PER", "O", None])}
    assert rendered(document, predicted, "conllu") == (
        "# sent_id = 1\n# text = Al ran\n"
        "1\tAl\t_\tPROPN\t_\t_\t_\t_\t_\tNER=B-PER\n"
        "2\tran\t_\tVERB\t_\t_\t_\t_\t_\tNER=O\n\n"
        "# sent_id = 2\n# text = Go\n"
        "1\tGo\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
    )


def test_text_becomes_a_column_for_each_role(documents):
    (document,) = documents("Al ran\nGo\n")
    predicted = {"xpos": Column.of("NVV"), "chunk": Column.of("BOO")}
    assert rendered(document, predicted, "columns") == "Al\tN\tB\nran\tV\tO\n\nGo\tV\tO\n\n"


@pytest.mark.parametrize("format", ["columns", "conllu"])
def test_blank_text_gives_no_output(documents, format):
    (document,) = documents("\n \n")
    assert rendered(document, {"ner": Column.of([])}, format) == ""


def test_labels_cannot_be_written_as_text(documents):
    with pytest.raises(SearnError, match="--output-format"):
        rendered(documents("a b\n")[0], {"ner": Column.of("OO")}, "text")


def test_sentence_ids_count_on_across_blocks(documents, monkeypatch):
    monkeypatch.setattr(inputs, "BATCH_BYTES", 16)
    blocks = documents("a b c\n" * 10, format="text")
    output = "".join(rendered(block, {}, "conllu") for block in blocks)
    assert len(blocks) > 1
    assert re.findall(r"sent_id = (\d+)", output) == [str(n) for n in range(1, 11)]


@pytest.mark.parametrize(
    ("content", "format", "warns"),
    [
        ("10 Downing Street\n", "text", False),
        ("Hello .\nGoodbye .\n", "text", False),
        ("( an aside ) here\nand more\n", "text", False),
        ("one stray\ttab\nin a text\nof some length here\n", "text", False),
        ("a\tb\tc\nd\te\nf\tg\th\ti\n", "text", False),
        ("the DT\ndog NN\n. .\n", "columns", False),
        ("the b-np\ndog i-np\n", "columns", False),
        ("the\tART\ndog\tSUBST\n", "columns", False),
        ("the ART\ndog SUBST\n\nit PRON\n", "text", True),
        ("red\ngreen\nblue\npink\ngrey\n", "text", True),
        ("the\ndog\n\nit\nis\n", "columns", True),
        ("# sent_id = 1\n1\ta\t_\t_\t_\t_\t_\t_\t_\t_\n", "conllu", False),
    ],
)
def test_auto_means_text_unless_there_is_evidence(documents, caplog, content, format, warns):
    (document,) = documents(content)
    assert document.format == format
    assert ("--format" in caplog.text) == warns
