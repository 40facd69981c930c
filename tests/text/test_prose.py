from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searncli.data import Corpus
from searncli.data.spelling import respell
from searncli.text import splitter
from searncli.text.detokenizing import detokenize
from searncli.text.rules import RuleSplitter
from searncli.text.truecasing import Truecaser, learn_casing, recase
from searncli.text.untokenized import looks_like_prose

SAMPLES = Path(__file__).parents[2] / "data/samples/parallel"
TOKENISED = {
    "Hello, world!": "Hello , world !",
    "Wait... what?!": "Wait ... what ? !",
    "A dog (a big [brown] one); yes: mine.": "A dog ( a big [ brown ] one ) ; yes : mine .",
    'He said "no" and "never".': 'He said " no " and " never " .',
    "\"Say 'yes',\" she said.": "\" Say ' yes ' , \" she said .",
    "“Go,” he said. \u2018Now’.": "“ Go , ” he said . \u2018 Now ’ .",
    "Er sagt: „Nein“, dann »ja« und «oui».": "Er sagt : „ Nein “ , dann » ja « und « oui » .",
    "I don't know, it’s Anna's.": "I don 't know , it ’s Anna 's .",
    "L'eau qu'il boit aujourd'hui.": "L' eau qu' il boit aujourd'hui .",
    "The dogs' and cats' bowls of the '90s.": "The dogs' and cats' bowls of the '90s .",
    "A well-known T-shirt - Ein- und Ausgang.": "A well-known T-shirt - Ein- und Ausgang .",
    "It is 3.5, 1,000, -2, $5 or 50% at 12:30.": "It is 3.5 , 1,000 , -2 , $5 or 50% at 12:30 .",
    "See (https://example.org/a_(b)?c=1).": "See ( https://example.org/a_(b)?c=1 ) .",
    "Tell friend(s) at me@example.org.": "Tell friend(s) at me@example.org .",
    "The U.S. Army has approx. five, etc., too.": "The U.S. Army has approx. five , etc. , too .",
    "¿Qué? ¡Sí!": "¿ Qué ? ¡ Sí !",
    "यह घर है।": "यह घर है ।",
    "10\u00a0km": "10\u00a0km",
    "Get ’em—now.": "Get ’em—now .",
    "": "",
}


def tokenize(line):
    return splitter.tokenize(line, RuleSplitter(sentences=False, parts_words=False))


@pytest.mark.parametrize(("line", "words"), TOKENISED.items())
def test_punctuation_is_split_off_and_its_spacing_is_restored(line, words):
    assert " ".join(tokenize(line)) == words
    assert detokenize(tokenize(line)) == line


@settings(derandomize=True, deadline=None)
@given(st.text("alsD3 .,!'’\"“„()-"))
def test_only_spaces_are_ever_added_or_lost(line):
    words = tokenize(line)
    assert all(word and " " not in word for word in words)
    assert "".join(words) == detokenize(words).replace(" ", "") == line.replace(" ", "")


def test_a_words_usual_form_is_counted_away_from_sentence_starts():
    lines = ["The dog saw the Bill .", "The end . The bill of Bill", '" The US and us']
    assert learn_casing([line.split() for line in lines]) == [
        *("Bill", "and", "dog", "end", "of", "saw", "the", "us")
    ]


def test_only_the_first_word_of_a_sentence_is_truecased():
    words = tokenize('"The Times is here. Anna reads. Zed sleeps. The end."')
    cased = Truecaser(["Anna", "the", "times"]).apply(words)
    assert detokenize(cased) == '"the Times is here. Anna reads. Zed sleeps. the end."'


@pytest.mark.parametrize(
    ("words", "line"),
    [
        ('" why ? " she asked . over there !', '"Why?" she asked. Over there!'),
        ('really ? " yes . " good .', 'Really? "Yes." Good.'),
        ("3 dogs , approx. two cats", "3 dogs, approx. two cats"),
        ("iPhone sales . www.example.org", "iPhone sales. www.example.org"),
        ("l' eau", "L'eau"),
    ],
)
def test_recasing_capitalises_the_start_of_each_sentence(words, line):
    assert detokenize(recase(words.split())) == line


@pytest.mark.parametrize("name", ["train.de", "train.en"])
def test_the_sample_survives_the_whole_round_trip(name):
    lines = (SAMPLES / name).read_text(encoding="utf-8").splitlines()
    sentences = list(map(tokenize, lines))
    truecaser = Truecaser(learn_casing(sentences))
    assert [detokenize(recase(truecaser.apply(words))) for words in sentences] == lines


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["A dog runs"], True),
        (["a dog runs."], True),
        (["mr. smith 's t-shirt costs 3.5 .", "made in the u.s."], False),
        (["a dog ."] * 9 + ["a TV ."], False),
        ([""], False),
    ],
)
def test_prose_is_told_from_lowercased_tokens(lines, expected):
    assert looks_like_prose(Corpus.of(form=[line.split() for line in lines])) is expected


def test_only_whole_words_are_respelled_whatever_marks_stand_beside_them():
    written = ["„Zoe\u0308s", "(Zoe\u0308),", "l'e\u0301te\u0301"]
    assert (
        respell("Zo\u00eb's \u00e9t\u00e9, Zo\u00eblle.", written)
        == "Zoe\u0308's e\u0301te\u0301, Zo\u00eblle."
    )
