import gzip
from pathlib import Path
from unicodedata import normalize

import pytest
from blocks import rendered

from searncli.data import SentenceValues
from searncli.io.formats.parallel import (
    files_of,
    read_parallel,
    read_translations,
    translations_of,
)
from searncli.io.formats.reading import Reading
from searncli.runtime.errors import SearnError

SOURCE, TARGET = "die Tür\n\nja\nein Café\n", "the door\n\n\na café\n"
BARRED = "die Tür ||| the door\n\nja |||\nein Café ||| a café\n"
TABBED = "die Tür\tthe door\n\nja\t\nein Café\ta café\n"
PAIRS = [(["die", "Tür"], ["the door"]), ([], []), (["ja"], []), (["ein", "Café"], ["a café"])]
SAVED = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "mark": lambda text: "\ufeff" + text,
    "utf-16": lambda text: text.encode("utf-16"),
    "no final newline": lambda text: text[:-1],
    "trailing blanks": lambda text: text.replace("\n", " \t \n"),
    "runs of spaces": lambda text: " " + text.replace(" ", "  "),
    "nfd": lambda text: normalize("NFD", text),
}


@pytest.fixture
def pairs(write):
    def pairs(*sides, **options):
        corpus = read_parallel([",".join(map(write, sides))], Reading(**options))
        return list(zip(corpus.sentences("form"), translations_of(corpus), strict=True))

    return pairs


@pytest.mark.parametrize("sides", [(SOURCE, TARGET), (BARRED,), (TABBED,)], ids=["files", "bars", "tabs"])
@pytest.mark.parametrize("saved", SAVED)
def test_every_line_keeps_its_place_however_the_files_were_saved(pairs, sides, saved):
    assert pairs(*map(SAVED[saved], sides)) == PAIRS


@pytest.mark.parametrize("content", ["||| a\nb ||| c\n", "\ta\nb\tc\n"])
def test_a_source_may_be_empty(pairs, content):
    assert pairs(content) == [([], ["a"]), (["b"], ["c"])]


@pytest.mark.parametrize("sides", [("a\nb\n", "c\n\n", "d\ne\n"), ("a ||| c ||| d\nb ||| ||| e\n",)])
def test_an_empty_reference_is_left_out(pairs, sides):
    assert pairs(*sides) == [(["a"], ["c", "d"]), (["b"], ["e"])]


def test_source_words_are_the_text_readers(pairs, documents):
    source = "-LRB- a\u00a0b\tc\u2028d e\u0301 \x85\f\n"
    (document,) = documents(source, format="text")
    assert pairs(source, "x\u2028y\n") == [(document.corpus.sentences("form")[0], ["x\u2028y"])]


def test_bars_are_a_word_where_tabs_part_the_sides(pairs):
    assert pairs("a ||| b\tc\nd\te\n")[0] == (["a", "|||", "b"], ["c"])


def test_several_paths_are_read_end_to_end_and_words_remember_their_lines(write):
    packed = write(gzip.compress(BARRED.encode()), "more.gz")
    corpus = read_parallel([f"{write(SOURCE)},{write(TARGET)}", packed], Reading())
    assert translations_of(corpus) == 2 * [references for _, references in PAIRS]
    assert corpus.where(corpus.tokens - 1) == f"{packed}:4"


def test_both_sides_are_read_in_the_given_encoding(pairs):
    assert pairs(SOURCE.encode("latin-1"), TARGET.encode("latin-1"), encoding="latin-1") == PAIRS


@pytest.mark.parametrize(
    ("sides", "message"),
    [
        (("a\nb\nc\n", "a\nb\n"), "has 3 lines, but .* has 2"),
        (("a\n", "a\n", "a\n\n"), "has 1 lines, but .* has 2"),
        (("a\n", ""), "the file is empty"),
        (("",), "the file is empty"),
        (("\n", "a\n"), "source side is empty"),
        (("a\n", "\n"), "target side is empty"),
        (("a ||| b\nc d\n",), ":2: 'c d' has no separator"),
        (("a b\n",), ":1: .* SOURCE,TARGET"),
        (("a\tb\nc\td\te\nf\tg\n",), ":2: this has 3 sides where other lines have 2"),
        (("a\nb\n", b"a\n\xe9\n"), ":2: .*--encoding"),
    ],
)
def test_a_fault_is_an_error_that_names_it(pairs, sides, message):
    with pytest.raises(SearnError, match=message):
        pairs(*sides)


@pytest.mark.parametrize(("path", "message"), [("a.de,", "lacks a file's name"), ("-,-", "standard input")])
def test_each_side_needs_a_file_of_its_own(path, message):
    with pytest.raises(SearnError, match=message):
        read_parallel([path], Reading())


def test_a_comma_in_an_existing_name_parts_nothing(write, tmp_path):
    (tmp_path / "x,y").mkdir()
    source, target = write("", "x,y/a,b.de"), write("", "x,y/a.en")
    assert files_of(source) == [source]
    assert files_of(f"{source},{target},absent") == [source, target, "absent"]
    assert files_of(f"{'a' * 200},{'b' * 200}") == ["a" * 200, "b" * 200]


def test_translations_need_no_source_and_may_all_be_empty(write):
    assert translations_of(read_translations([write("a\n\n"), write("b\nc\n")], Reading())) == [
        ["a", "b"],
        ["c"],
    ]
    assert translations_of(read_translations([write("\n\n")], Reading())) == [[], []]


def test_references_of_unequal_length_are_an_error_with_both_counts(write):
    with pytest.raises(SearnError, match=r"has 2 lines, but .* has 3"):
        read_translations([write("a\nb\n"), write("a\nb\nc\n")], Reading())


def test_text_output_has_a_line_for_each_input_line(documents):
    (document,) = documents("a b\n\nc\n\n", format="text")
    predicted = {"translation": SentenceValues.of(["x", "", "y z", None])}
    assert rendered(document, predicted, "text") == "x\n\ny z\n\n"
    with pytest.raises(SearnError, match="--output-format to text"):
        rendered(document, predicted, "conllu")


@pytest.mark.parametrize(("split", "size"), [("train", 300), ("dev", 30), ("test", 30)])
def test_the_sample_is_parallel(split, size):
    stem = Path(__file__).parents[2] / "data/samples/parallel" / split
    assert len(read_parallel([f"{stem}.de,{stem}.en"], Reading())) == size
