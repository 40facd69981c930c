"""Every kind of layer follows its sentences, as plain lists of them show."""

import random

import numpy as np
import pytest

from searncli.data import Answers, Column, Confidences, Corpus, Links, SentenceValues, Spans
from searncli.data.chunks import span_layer


def sentence(chance):
    """Return all that is known of a sentence. Its spans overlap in any way, and links join them."""
    length = chance.randint(0, 5)
    extents = [sorted(chance.sample(range(length + 1), 2)) for _ in range(3 * (length > 0))]
    spans = Spans.of((start, end, chance.choice("XY")) for start, end in extents).rows()
    return {
        "words": [chance.choice("abc") for _ in range(length)],
        "class": chance.choice(["spam", "ham"]),
        "sure": [chance.randint(0, 4) / 4 for _ in range(length)],
        "spans": spans,
        "links": [
            (head, tail, chance.choice("RS")) for head in spans for tail in spans if chance.random() < 0.3
        ],
    }


def corpus_of(each):
    corpus = Corpus.of(form=[each["words"]])
    spans = span_layer(Spans.of(each["spans"]), corpus.offsets)
    ends = (np.array([each["spans"].index(link[end]) for link in each["links"]], np.int64) for end in (0, 1))
    layers = {
        "class": SentenceValues.of([each["class"]]),
        "sure": Confidences.of(np.array(each["sure"]).reshape(-1, 1)),
        "spans": spans,
        "links": Links(spans, *ends, Column.of([link[2] for link in each["links"]])),
    }
    return corpus.with_layers(layers)


def listed(corpus):
    layers, links, found = corpus.layers, corpus.layers["links"], []
    ends = links.between.spans.rows()
    for number, words in enumerate(corpus.sentences("form")):
        first, last = corpus.offsets[number : number + 2].tolist()

        def own(span, first=first):
            return (span[0] - first, span[1] - first, span[2])

        rows = zip(links.head, links.tail, links.types.strings(), strict=True)
        found.append({
            "words": words,
            "class": layers["class"].column.strings()[number],
            "sure": layers["sure"].at(0)[first:last].tolist(),
            "spans": [own(span) for span in layers["spans"].spans.rows() if first <= span[0] < last],
            "links": [(own(ends[h]), own(ends[t]), x) for h, t, x in rows if first <= ends[h][0] < last],
        })  # fmt: skip
    return found


@pytest.mark.parametrize("seed", range(20))
def test_layers_follow_sentences_that_are_joined_reordered_and_repeated(seed):
    chance = random.Random(seed)
    sentences = [sentence(chance) for _ in range(6)]
    corpus, order = Corpus.concatenate(list(map(corpus_of, sentences))), chance.choices(range(6), k=8)
    assert listed(corpus) == sentences
    assert listed(corpus.take(np.array(order))) == [sentences[n] for n in order]


def test_a_link_across_sentences_lasts_only_while_they_stay_together():
    corpus = Corpus.of(form=[["Ann", "left"], ["She", "ran"], ["Bo"]])
    spans = span_layer(Spans.of([(0, 1, "PER"), (2, 3, "PER"), (4, 5, "PER")]), corpus.offsets)
    corpus = corpus.with_layers({"same": Links(spans, np.array([1]), np.array([0]), Column.of(["coref"]))})
    kept = [
        len(corpus.take(np.array(own)).layers["same"].head) for own in ([0, 1], [1, 2], [2, 1], [2, 0, 1])
    ]
    assert kept == [1, 0, 0, 1]


def test_a_part_that_lacks_a_layer_has_nothing_in_it():
    labelled = corpus_of({"words": ["a"], "class": "ham", "sure": [1], "spans": [(0, 1, "X")], "links": []})
    both = Corpus.concatenate([Corpus.of(form=[["b", "c"]]), labelled])
    assert both.layers["spans"].spans.rows() == [(2, 3, "X")]
    assert both.sentences("spans") == [["_", "_"], ["B-X"]]
    assert both.sentences("class") == [["_"], ["ham"]]


def test_the_column_of_links_tells_different_links_apart():
    spans = [(0, 1, "X"), (0, 2, "X"), (2, 3, "X")]
    links = [(head, tail, name) for head in spans for tail in spans for name in "RS"]
    sentence = {"words": list("abc"), "class": "ham", "sure": [1, 1, 1], "spans": spans}
    columns = {tuple(corpus_of({**sentence, "links": [x]}).column("links").strings()) for x in links}
    assert len(columns) == len(links)


def test_a_sentence_that_was_skipped_has_no_links():
    span = (0, 1, "X")
    decoded = corpus_of(
        {"words": ["b"], "class": "ham", "sure": [1], "spans": [span], "links": [(span, span, "R")]}
    )
    answers = Answers({"links": decoded.layers["links"]}, "links")
    links = answers.spread_over(Corpus.of(form=[["a", "a"], ["b"]]), np.array([False, True])).layers["links"]
    assert (links.between.spans.rows(), links.types.strings()) == ([(2, 3, "X")], ["R"])
