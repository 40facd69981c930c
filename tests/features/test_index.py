from collections import defaultdict

import numpy as np
import pytest

from searncli.features.index import FeatureIndex, KeyPlan, frequent_keys

# A bias, one atom, a pair in two orders, and a template that stands twice.
COPIES = [[[]], [[0]], [[0, 1]], [[1, 0]], [[0, 2], [1, 2]]]
SLOTS = [(template, columns) for template, copies in enumerate(COPIES) for columns in copies]


def features_of(row):
    return [(template, *row[columns]) for template, columns in SLOTS]


@pytest.mark.parametrize("size", [6, 2**40])
@pytest.mark.parametrize("min_count", [1, 3, 1000])
def test_each_feature_of_enough_sentences_has_an_id_of_its_own(min_count, size):
    plan, sentence = KeyPlan.of(COPIES, [size] * 3), np.arange(120) // 4
    seen, asked = np.random.default_rng(0).integers(-1, 6, (2, 120, 3), np.int32)
    sentences = defaultdict(set)
    for number, row in zip(sentence, seen, strict=True):
        for feature in features_of(row):
            sentences[feature].add(number)
    frequent = {
        each for each, where in sentences.items() if len(where) >= min(min_count, 30) and -1 not in each
    }

    keys, counts = frequent_keys(plan, [(seen[:40], sentence[:40]), (seen[40:], sentence[40:])], min_count)
    index, atoms = FeatureIndex.of(keys), np.vstack([seen, asked])
    features = [feature for row in atoms for feature in features_of(row)]
    pairs = set(zip(features, index.ids(plan, atoms).ravel().tolist(), strict=True))
    assert {feature for feature, number in pairs if number >= 0} == frequent
    assert sorted(number for feature, number in pairs if feature in frequent) == list(range(len(frequent)))
    # A checkpoint of a score-based method holds its weights in this order: by template, then by first use.
    in_order = sorted((each for each in sentences if each in frequent), key=lambda each: each[0])
    assert [feature for feature, number in sorted(pairs, key=lambda pair: pair[1]) if number >= 0] == in_order
    assert counts.tolist() == [len(sentences[feature]) for feature in in_order]


@pytest.mark.parametrize(
    "table",
    [[[7, 1], [8, 1]], [[7, 3], [0, 0]], [[0, 0]] * 3],
    ids=["full", "past the weights", "three buckets"],
)
def test_a_table_that_is_unsafe_to_search_is_refused(table):
    with pytest.raises(ValueError, match="feature index"):
        FeatureIndex(np.array(table, np.uint64)).check(features=2)
