import pytest

from searncli.data import Corpus
from searncli.data.trees import read_brackets, write_brackets
from searncli.runtime.errors import SearnError


def trees(*sentences):
    cells = [sentence.split() for sentence in sentences]
    return Corpus.of(form=cells, tree=cells)


def spans(corpus):
    found = read_brackets(corpus)
    return list(zip(found.names(), found.start, found.end, strict=True))


def test_brackets_come_in_the_order_in_which_they_open_and_write_back():
    corpus = trees("(S(NP* *) (VP* (NP*)))", "(S(VP*))")
    assert spans(corpus) == [("S", 0, 4), ("NP", 0, 2), ("VP", 2, 4), ("NP", 3, 4), ("S", 4, 5), ("VP", 4, 5)]
    assert write_brackets(read_brackets(corpus), 5).strings() == corpus.column("tree").strings()


def test_a_column_loses_its_wrapper_and_function_tags_too():
    assert spans(trees("(TOP(S(NP-SBJ*) *))")) == [("S", 0, 2), ("NP", 0, 1)]


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ("(S* *", "a missing"),
        ("(S*) *)", "an extra"),
        ("*) (S*", "an extra"),
        ("B-NP", "not a part of a tree"),
    ],
)
def test_a_broken_column_is_an_error_with_its_line(broken, cause):
    with pytest.raises(SearnError, match=f":2: .*{cause}"):
        read_brackets(trees("(S*)", broken, "*"))
