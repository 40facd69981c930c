import numpy as np
import pytest

from searncli.data import Corpus
from searncli.features.context import NO_WORD, OUTSIDE, StateContext
from searncli.features.extractor import Extractor
from searncli.features.index import FeatureIndex, frequent_keys
from searncli.features.lexicon import Lexicon
from searncli.features.spelling import spelling
from searncli.features.templates import Atom, FeatureSchema, TemplateParser

SIGHT = FeatureSchema({"w": 1, "in": 2, "out": 2}, {"label": ["A", "B"]}, {"size": ["1", "2"]})
GRAMMAR = TemplateParser(SIGHT, ["form", "tag"], {"year": r"^\d{4}$"})
CORPUS = Corpus.of(form=[["a", "b", "c", "d"], ["b", "a"]])


def extract(templates, context, corpus=CORPUS):
    """The words a to d have the values 1 to 4."""
    lexicon = Lexicon.collect(CORPUS, ["form"], {})
    extractor = Extractor(list(map(GRAMMAR.parse, templates)), SIGHT, lexicon)
    return extractor, extractor.rows(context, lexicon.encode(corpus)).atoms


@pytest.mark.parametrize(
    ("text", "atom"),
    [
        ("w.form", Atom("w", 0, "form")),
        ("w-12.label", Atom("w", -12, "label")),
        ("w+2.lower.suffix3", Atom("w", 2, "form.lower.suffix3")),
        ("in-1.tag.prefix1", Atom("in", -1, "tag.prefix1")),
        ("w.year", Atom("w", 0, "form.year")),
        ("size", Atom("", 0, "size")),
    ],
)
def test_an_atom_is_a_place_an_offset_and_an_attribute(text, atom):
    assert GRAMMAR.parse([text]) == (atom,)


@pytest.mark.parametrize(
    ("template", "message"),
    [
        (["x.form"], "PLACE is one of w, in, out"),
        (["form"], "not an atom"),
        (["w.lemma"], "'lemma', which is none of form, tag, label"),
        (["w.suffix0"], "'suffix0'"),
        (["in.form", "out.form"], "two groups"),
    ],
)
def test_a_mistake_in_a_template_is_named(template, message):
    with pytest.raises(ValueError, match=message):
        GRAMMAR.parse(template)


def test_templates_over_absent_columns_do_not_apply():
    assert GRAMMAR.applicable([["w.tag"], ["w.form", "w.lemma"]]) == [["w.tag"]]


@pytest.mark.parametrize(
    ("name", "word", "value"),
    [
        ("norm", "A4-Über", "a0-über"),
        ("shape", "Москва-2024", "Xxx-dd"),
        ("outline", "McDonald's", "XxXx'x"),
        ("case", "iPhone", "mixed"),
        ("case", "東京", "none"),
        ("prefix2", "walked", "wa"),
        ("suffix3", "walked", "ked"),
        ("suffix3", "is", "is"),
        ("unit", "12kg", "yes|kg"),
        ("unit", "12", "yes|"),
        ("unit", "kg", "no"),
    ],
)
def test_spellings_suit_any_script_and_patterns_give_their_groups(name, word, value):
    assert spelling("form", name, {"unit": r"\d(kg|m)?$"})(word) == value


def test_a_template_sees_any_earlier_decision_of_its_own_sentence_only():
    labels = np.array([[1], [0], [0], [-1], [0], [-1]])
    context = StateContext(np.arange(2), {"w": np.array([3, 1])}.get, labels, np.array([0, 4]))
    extractor, atoms = extract([["w-3.label", "w-1.label", "w.label", "w+1.label"]], context)
    assert atoms.tolist() == [[2, 1, 0, 0], [0, 1, 0, 0]]
    assert extractor.reach == 3


def test_an_unknown_word_differs_from_the_edge_of_the_sentence():
    context = StateContext(np.array([0]), {"w": np.array([0]), "size": np.array([1])}.get)
    _, atoms = extract([["w-1.form", "w.form", "w+1.form", "size"]], context, Corpus.of(form=[["new", "c"]]))
    assert atoms.tolist() == [[0, -1, 3, 2]]


def test_the_members_of_a_group_share_their_features():
    sentences = np.array([0, 1, 1])
    extractor, atoms = extract(
        [["in.form"]], StateContext(sentences, {"in": np.array([[0, 0, 1], [1, 1, OUTSIDE]])}.get)
    )
    index = FeatureIndex.of(frequent_keys(extractor.plan, [(atoms, sentences)], 1)[0])
    (a, b), *others = index.ids(extractor.plan, atoms).tolist()
    assert {a, b} == {0, 1}
    assert others == [[b, a], [a, -1]]


def test_words_and_marks_are_read_as_plain_indexing_reads_them():
    random = np.random.default_rng(0)
    sentences = [random.choice(list("abcdz"), random.integers(4, 7)).tolist() for _ in range(100)]
    corpus = Corpus.of(form=sentences)
    places, labels = random.integers(OUTSIDE, 4, 100), random.integers(-1, 2, (corpus.tokens, 1))
    context = StateContext(np.arange(100), {"w": places}.get, labels, corpus.offsets[:-1])
    _, atoms = extract([["w+3.form"], ["w-2.form"], ["w-1.label"]], context, corpus)

    def expected(values, place, offset):
        if place == OUTSIDE:
            return -1
        return values[place + offset] if place != NO_WORD and 0 <= place + offset < len(values) else 0

    for row, (words, place, start) in enumerate(zip(sentences, places, corpus.offsets, strict=False)):
        forms = [{"a": 1, "b": 2, "c": 3, "d": 4, "z": -1}[word] for word in words]
        marks = labels[start : start + len(words), 0] + 1
        wanted = [expected(forms, place, 3), expected(forms, place, -2), expected(marks, place, -1)]
        assert atoms[row].tolist() == wanted
