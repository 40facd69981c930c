import numpy as np
import pytest

from searncli.data import Corpus
from searncli.features.context import NO_WORD, StateContext
from searncli.features.extractor import Extractor
from searncli.features.index import FeatureIndex, frequent_keys
from searncli.features.lexicon import Lexicon
from searncli.features.templates import FeatureSchema, TemplateParser, parse_template_table
from searncli.learners.linear.classifier import LinearClassifier
from searncli.runtime.arrays import owners, ranges

SIGHT = FeatureSchema({"w": 1, "v": 1}, {"label": "AB"})
TEMPLATES = [
    [],
    *parse_template_table("w.form | w.form w.tag | w+1.tag | v.form | w.form v.tag | w-1.label w.form"),
]


def random_corpus(random, words):
    lengths = random.integers(0, 7, 300)
    return Corpus.of(
        form=[random.choice(list(words), length).tolist() for length in lengths],
        tag=[random.choice(["x", "y", None], length).tolist() for length in lengths],
    )


@pytest.mark.parametrize("columns", [1, 3, 200])
def test_summing_each_words_own_features_once_gives_the_plain_sum(columns):
    random = np.random.default_rng(0)
    lexicon = Lexicon.collect(random_corpus(random, "abc"), ["form", "tag"], {})
    extractor = Extractor(
        list(map(TemplateParser(SIGHT, ["form", "tag"], {}).parse, TEMPLATES)), SIGHT, lexicon
    )
    corpus = random_corpus(random, "abcde")
    tokens, sentence, word = lexicon.encode(corpus), owners(corpus.offsets), ranges(0, corpus.lengths)
    places = {"w": word, "v": np.where(random.random(len(word)) < 0.3, NO_WORD, word // 2)}
    labels = random.integers(-1, 2, (len(word), 1))
    context = StateContext(sentence, places.get, labels, corpus.offsets[sentence])
    atoms = extractor.rows(context, tokens).atoms
    keys = frequent_keys(extractor.plan, [(atoms, sentence)], 1)[0][::2].copy()
    weights = random.random((len(keys), columns), np.float32) * (random.random((len(keys), columns)) < 0.5)
    ids = FeatureIndex.of(keys).ids(extractor.plan, atoms)
    scorer = LinearClassifier.of(keys, weights, np.ones((1, columns))).scorer(extractor, tokens)
    found = scorer.totals(extractor.views(context, tokens))
    np.testing.assert_allclose(found, 1 + (weights[ids] * (ids >= 0)[..., None]).sum(axis=1), rtol=1e-5)


def test_the_mean_of_shards_keeps_a_class_that_any_was_taught():
    def classifier(keys, weights, intercepts):
        return LinearClassifier.of(
            np.array(keys, np.uint64), np.array(weights, np.float32), np.array([intercepts])
        )

    mean = LinearClassifier.mean([classifier([5], [[1, 2]], [0, -1e3]), classifier([5], [[3, 0]], [0, 0])])
    assert [each.tolist() for each in mean.entries()] == [[5, 5], [0, 1], [2, 1]]
    assert mean.dense.tolist() == [[0, 0]]
