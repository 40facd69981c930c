import random

import numpy as np
import pytest

from searncli.runtime.errors import SearnError
from searncli.tasks.translation.tables.alignment import WINDOW, align, symmetrise
from searncli.tasks.translation.tables.links import parse_links
from searncli.tasks.translation.tables.text import END, RESERVED, START, number


def text(sentences):
    return number(sentences, {})


def pairs(links):
    return list(zip(links.source.tolist(), links.target.tolist(), strict=True))


def test_a_permuted_dictionary_is_recovered_whatever_the_word_order():
    rng = random.Random(0)
    dictionary = rng.sample(range(40), 40)
    sources = [rng.sample(range(40), rng.randint(3, 8)) for _ in range(200)]
    orders = [rng.sample(range(len(source)), len(source)) for source in sources]
    targets = [[dictionary[source[i]] for i in order] for source, order in zip(sources, orders, strict=True)]
    assert (align(text(sources), text(targets), 0) == np.concatenate(orders)).mean() > 0.99


def test_word_order_tells_repeated_words_apart():
    rng = random.Random(0)
    sentences = [rng.choices(range(6), k=8) for _ in range(100)]
    assert (align(text(sentences), text(sentences), 0) == np.tile(np.arange(8), 100)).mean() > 0.99


def test_a_word_that_translates_nothing_is_left_unlinked():
    rng = random.Random(0)
    sources = [rng.sample(range(40), 5) for _ in range(200)]
    targets = [[*source[:2], "uh", *source[2:]] for source in sources]
    assert (align(text(sources), text(targets), 0) == np.tile([0, 1, -1, 2, 3, 4], 200)).mean() > 0.99


def test_the_seed_decides_the_links():
    rng = random.Random(0)
    source, target = (text(rng.choices(range(30), k=6) for _ in range(20)) for _ in range(2))
    assert align(source, target, 1).tolist() == align(source, target, 1).tolist()
    assert align(source, target, 1).tolist() != align(source, target, 2).tolist()


def test_a_sentence_longer_than_the_window_is_aligned_to_its_end():
    rng = random.Random(0)
    sentences = [rng.sample(range(20), 4) for _ in range(100)] + [rng.choices(range(20), k=3 * WINDOW)]
    links = align(text(sentences), text(sentences), 0)[-3 * WINDOW :]
    assert (links == np.arange(3 * WINDOW)).mean() > 0.9


def test_words_opposite_an_empty_sentence_are_unlinked():
    assert align(text(["", "a", "a"]), text(["xy", "", "x"]), 0)[:2].tolist() == [-1, -1]
    assert align(text([""]), text(["xy"]), 0).tolist() == [-1, -1]
    assert align(text([]), text([]), 0).tolist() == []


def test_symmetrising_grows_the_intersection_and_then_links_free_words():
    forward = np.array([0, 1, 1, -1, 5, 0, -1])  # 0-0 1-1 1-2 5-4 0-5
    backward = np.array([0, 1, 3, -1, 6, 6])  # 0-0 1-1 2-3 4-6 5-6
    links = symmetrise(text(["abcdef"]), text(["tuvwxyz"]), forward, backward)
    # Both have 0-0 and 1-1. 1-2 is adjacent, and 2-3 diagonal to that. 5-4 and 4-6 join two free words,
    # while 0-5 and 5-6 do not.
    assert pairs(links) == [(0, 0), (1, 1), (1, 2), (2, 3), (4, 6), (5, 4)]


def test_pharaoh_links_are_read_once_each_and_can_be_taken_by_sentence():
    links = parse_links(["1-0\t0-1  1-0", "", "0-0"], text(["ab", "a", "a"]), text(["xy", "x", "x"]), "links")
    assert links.offsets.tolist() == [0, 2, 2, 3]
    assert pairs(links.take(np.array([2, 1, 0]))) == [(0, 0), (0, 1), (1, 0)]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["0-0"], "links: 1 lines of links for 2 sentence pairs"),
        (["0-0", "0:0"], "links:2: '0:0' is not a link"),
        (["0-0", "2-0"], "links:2: the link 2-0 lies outside a pair of 2 and 1 words"),
        (["0-1", ""], "links:1: the link 0-1 lies outside"),
    ],
)
def test_bad_links_are_reported_with_their_place(lines, message):
    with pytest.raises(SearnError, match=message):
        parse_links(lines, text(["a", "ab"]), text(["x", "x"]), "links")


def test_a_literal_sentence_mark_is_an_ordinary_word():
    words = number([["<s>", "</s>"]], {word: place for place, word in enumerate(RESERVED)}).words
    assert not {START, END} & set(words.tolist())
