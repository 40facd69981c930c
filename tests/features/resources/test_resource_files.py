import gzip
from dataclasses import replace

import numpy as np
import pytest

from searncli import SearnError
from searncli.data import Corpus
from searncli.features.context import NO_WORD, StateContext
from searncli.features.dense import DenseFeatures
from searncli.features.extractor import Extractor
from searncli.features.lexicon import Lexicon
from searncli.features.resources.clusters import Clusters
from searncli.features.resources.gazetteer import Gazetteer
from searncli.features.resources.numeric import Numeric
from searncli.features.resources.vector_files import read_vectors
from searncli.features.resources.vectors import Vectors
from searncli.features.templates import Atom, FeatureSchema

READERS = {
    "gazetteer": lambda path: Gazetteer.read("g", path, "utf-8"),
    "clusters": lambda path: Clusters.read("c", path, "utf-8"),
    "vectors": lambda path: Vectors.reduced("v", path, "utf-8", 2),
}


@pytest.fixture
def written(tmp_path):
    def write(text, name="file"):
        (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        return str(tmp_path / name)

    return write


def sentences(*texts):
    return Corpus.of(form=[text.split() for text in texts])


def numbers(*values):
    return Corpus.of(form=[["w"] * len(values)], x=[list(map(str, values))])


def test_the_first_and_longest_entry_matches_in_any_case_within_a_sentence(written):
    entries = 'New York\r\n\n  new  york city\nCity Hall\nZu\u0308rich\nNew York City Opera House\n"A , B"'
    gazetteer = READERS["gazetteer"](written(entries))
    corpus = sentences("NEW York City Hall", "", "in New", "York Zürich", "New York City Opera", "a , b")
    assert "".join(gazetteer.column(corpus).strings()) == "BILO" + "OO" + "OU" + "BILO" + "BIL"


def test_a_word_is_looked_up_as_it_is_then_in_lower_case_then_with_zeros(written):
    lines = "00\tBill\t9\n01\tbill\t7\n\n10 0000 3\n11\t-LRB-\n111\tbill\t1\n"
    found = READERS["clusters"](written(lines)).column(sentences("Bill bill BILL 1984 ( bills"))
    assert found.strings() == ["00", "01", "01", "10", "11", "?"]


@pytest.mark.parametrize(("header", "name"), [("", "glove.txt"), ("3 2\n", "word2vec.gz")])
@pytest.mark.parametrize("odd", ["#", "\xa0", ". . ."])
def test_vectors_are_read_with_or_without_a_header(written, header, name, odd):
    ((words, values),) = read_vectors(written(f"{header}a 1 -2.5 \n{odd} 0 1e-1\n7\t3\t4\n", name), "utf-8")
    assert (words, values.tolist()) == (["a", odd, "7"], [[1, -2.5], [0, 0.1], [3, 4]])


def test_between_tabs_a_word_may_hold_spaces_and_a_count_may_be_anything(written):
    ((words, values),) = read_vectors(written("Hà Nội\t1\t2\n"), "utf-8")
    assert (words, values.tolist()) == (["Hà Nội"], [[1, 2]])
    clusters = READERS["clusters"](written("01\tHà Nội\t1,200.0\n"))
    assert clusters.column(Corpus.of(form=[["Hà Nội"]])).strings() == ["01"]


def test_a_file_shorter_than_its_header_says_gets_a_warning(written, caplog):
    READERS["vectors"](written("3 2\na 1 2\n"))
    assert "promises 3 words, and there are 1" in caplog.text


def test_vectors_keep_their_principal_components_whatever_their_lengths(written):
    # At length 1 these are the corners (±0.8, ±0.6, 0), and a typical vector is scaled to length 2.
    vectors = READERS["vectors"](written("a 4 3 0\nb -400 300 0\nc .4 -.3 0\nd -4 -3 0\n"))
    found = vectors.reals(sentences("a b c d unknown"))
    expected = [[1.6, 1.2], [-1.6, 1.2], [1.6, -1.2], [-1.6, -1.2], [0, 0]]
    np.testing.assert_allclose(found * np.sign(found[0]), expected, atol=1e-3)


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("gazetteer", "Oslo\nLisbon\tLOC\n", "file:2: .* has a tab"),
        ("gazetteer", "word " * 51, "file:1: this entry has over 50 words"),
        ("gazetteer", "\n \n", "file: the file is empty"),
        ("clusters", "01 a 1\n\nb 01 1\n", "file:3: 'b 01 1' is not a cluster and a word"),
        ("clusters", "01 New York\n", "file:1: "),
        ("vectors", "a 1 2\nb 1\n", "file:2: this word has 1 numbers, and the first line says 2"),
        ("vectors", "2 2\na 1 2\nb 1 2 3\n", "file:3: this word has 3 numbers"),
        ("vectors", "a 1 2\nb\n", "file:2: this word has 0 numbers"),
        ("vectors", "a 1 2\nb nan 2\n", "file:2: 'nan' is not a number"),
        ("vectors", "a,1,2\n", "file:1: 'a,1,2' is not a vector"),
        ("vectors", "5 2\n", "file: there is a header and no vector"),
    ],
)
def test_a_mistake_is_named_with_its_line(written, kind, text, message):
    with pytest.raises(SearnError, match=message):
        READERS[kind](written(text))


@pytest.mark.parametrize(("unit", "origin"), [(1, 0), (1e-30, 0), (1e9, -5e10)])
def test_numbers_are_standardised_in_any_unit(unit, origin):
    numeric = Numeric.fitted("x", numbers(*(origin + unit * each for each in [1, 3] * 8)))
    corpus = numbers(*(origin + unit * each for each in [0, 1, 2.5, 3, 1000]), "_")
    assert numeric.reals(corpus).ravel() == pytest.approx([-2, -1, 0.5, 1, 5, 0])
    assert numeric.column(corpus).strings() == ["0000", "0100", "1000", "1011", "1111", "?"]


def test_an_outlier_has_no_say_in_the_scale_and_a_rare_flag_still_shows():
    scaled = Numeric.fitted("x", numbers(*[-1, 1] * 100, 1e15)).reals(numbers(-1, 1))
    assert scaled.ravel() == pytest.approx([-1, 1], abs=0.01)
    flag = Numeric.fitted("x", numbers(*[0] * 499, 1))
    assert flag.reals(numbers(0, 1)).ravel() == pytest.approx([-(499**-0.5), 5])


@pytest.mark.parametrize("text", ["1,5", "nan", "-inf", "1_0", "12kg", "1e400"])
def test_a_value_that_is_no_number_is_an_error_with_its_line(text):
    with pytest.raises(SearnError, match=f"<sentences>:2: '{text}' is not a number"):
        Numeric.fitted("x", Corpus.of(form=[["a"], ["b"]], x=[["1"], [text]]))


def test_real_atoms_follow_the_tasks_measures_and_are_zero_outside_the_sentence():
    lexicon, corpus = Lexicon({}, {}), Corpus.of(form=[["a", "b"], ["c", "d"]])
    tokens = replace(lexicon.encode(corpus), reals={"x": np.array([[1], [2], [3], [4]], np.float32)})
    places, own = np.array([[1], [0], [NO_WORD]]), np.full((3, 1), 9, np.float32)
    context = StateContext(np.array([0, 1, 1]), places, dense_values=own)
    dense_features = DenseFeatures([Atom("w", offset, "x") for offset in (-1, 0, 1)], {"x": 1})
    rows = Extractor([], FeatureSchema({"w": 1}), lexicon, dense_features).rows(context, tokens)
    assert rows.dense_values.tolist() == [[9, 1, 2, 0], [9, 0, 3, 4], [9, 0, 0, 0]]
    assert dense_features.names == ["w-1.x", "w.x", "w+1.x"]
