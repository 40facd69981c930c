"""The columns that tell `space: span` which phrases were spans in training."""

import random

import numpy as np
import pytest

from searncli.data import Corpus, Spans
from searncli.tasks.chunking.spans.dictionary import SpanDictionary

TYPES = ["LOC", "PER"]


def labelled(sentences):
    """Return the corpus and the spans of sentences that are pairs of a text and its spans."""
    corpus = Corpus.of(form=[text.split() for text, _ in sentences])
    rows = zip(corpus.offsets.tolist(), sentences, strict=False)
    return corpus, Spans.of(
        (at + start, at + end, name) for at, (_, spans) in rows for start, end, name in spans
    )


def dictionary_of(sentences):
    return SpanDictionary(TYPES, SpanDictionary.prepare(*labelled(sentences), TYPES))


@pytest.fixture(scope="module")
def look_up():
    dictionary = dictionary_of(
        [
            *[("the mayor of New York left", [(0, 5, "PER"), (3, 5, "LOC")])] * 4,
            ("York fell", [(0, 1, "PER")]),
            ("the mayor left", [(0, 2, "PER")]),
        ]
    )

    def columns(*texts):
        found = dictionary.look_up(Corpus.of(form=[text.split() for text in texts]))
        return {name: column.strings() for name, column in found.items()}

    return columns


def test_a_phrase_is_found_in_any_case_but_not_across_sentences(look_up):
    found = look_up("to new york", "in New", "York")
    assert found["phrase"] == ["O", "B-LOC", "L-LOC", "O", "O", "O"]  # `York` was a span in 1 of 5 places
    assert (found["phrase_from"][:3], found["phrase_to"][:3]) == (
        ["none", "2", "none"],
        ["none", "none", "2-LOC"],
    )


def test_the_longest_phrase_decides(look_up):
    assert look_up("the mayor of New York")["phrase"] == ["B-PER", "I-PER", "I-PER", "I-PER", "L-PER"]


def test_a_word_has_the_rates_at_which_it_opened_and_closed_spans(look_up):
    found = look_up("the mayor fell of Kiel York")
    assert found["opens"] == ["80-100%", "never", "rare", "never", "?", "0-20%"]
    assert found["closes"] == ["never", "0-20%", "rare", "never", "?", "80-100%"]
    assert found["closes_type"][1] == "0-20% PER"


def test_the_next_closing_word_is_sought_within_six_words_and_the_sentence(look_up):
    assert look_up("a a a a a a York a", "York")["next_close"] == [
        "none",
        *(f"{distance}-will" for distance in (5, 4, 3, 2, 1, 0)),
        "none",
        "0-will",
    ]


def test_a_folds_entries_are_those_of_a_dictionary_made_from_the_other_folds():
    chance, sentences = random.Random(0), []
    for _ in range(60):
        start, text = chance.randrange(4), " ".join(chance.choices("abcdefg", k=6))
        sentences.append((text, [(start, start + chance.randint(1, 3), chance.choice(TYPES))]))
    held_out = dictionary_of(sentences).held_out(*labelled(sentences), np.arange(60) // 20)
    for first in (0, 20, 40):
        others = dictionary_of(sentences[:first] + sentences[first + 20 :])
        for name, column in others.look_up(labelled(sentences[first : first + 20])[0]).items():
            assert held_out[name].strings()[6 * first : 6 * first + 120] == column.strings()
