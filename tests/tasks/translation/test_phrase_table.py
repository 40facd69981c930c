import random
from collections import Counter, defaultdict
from itertools import combinations, product

import numpy as np
import pytest

from searncli.runtime.errors import SearnError
from searncli.tasks.translation.tables.links import Links
from searncli.tasks.translation.tables.moses import read_phrase_table
from searncli.tasks.translation.tables.phrases import extract
from searncli.tasks.translation.tables.text import number


def spelt(text, vocabulary):
    words = np.array(list(vocabulary), object)[text.words]
    return ["".join(words[text.offsets[line] : text.offsets[line + 1]]) for line in range(len(text))]


def extracted(corpus, longest=(3, 3), deletions=False, smooth=False):
    """The table of (source, target, links) triples whose words are letters, and the entry of each pair."""
    vocabularies = {}, {}
    source, target = (number([pair[side] for pair in corpus], vocabularies[side]) for side in range(2))
    links = Links.of(pair[2] for pair in corpus)
    limits = {"longest_source": longest[0], "longest_target": longest[1]}
    table = extract(source, target, links, **limits, deletions=deletions, smooth=smooth)
    pairs = zip(spelt(table.sources, vocabularies[0]), spelt(table.targets, vocabularies[1]), strict=True)
    entries = {pair: entry for entry, pair in enumerate(pairs)}
    assert len(entries) == len(table)
    return table, entries


def random_corpus(seed):
    rng = random.Random(seed)
    corpus = []
    for _ in range(40):
        source, target = ("".join(rng.choices(words, k=rng.randint(0, 6))) for words in ("abc", "xyz"))
        grid = product(range(len(source)), range(len(target)))
        corpus.append((source, target, {link for link in grid if rng.random() < 0.15}))
    return corpus


def enumerated(corpus, longest):
    """For each pair of phrases, the two orientations of each of its consistent boxes."""
    found = defaultdict(list)
    for source, target, links in corpus:
        points = links | {(-1, -1), (len(source), len(target))}
        for (a, b), (c, d) in product(*(combinations(range(len(side) + 1), 2) for side in (source, target))):
            inside = [(a <= i < b) + (c <= j < d) for i, j in links]
            if 2 in inside and 1 not in inside and b - a <= longest[0] and d - c <= longest[1]:
                corners = [((a - 1, c - 1), (b, c - 1)), ((b, d), (a - 1, d))]
                kinds = [{(1, 0): 0, (0, 1): 1}.get((on in points, off in points), 2) for on, off in corners]
                found[source[a:b], target[c:d]].append(kinds)
    return found


@pytest.mark.parametrize("longest", [(1, 1), (3, 1), (2, 4), (7, 7)])
@pytest.mark.parametrize("seed", range(3))
def test_pairs_counts_and_orientations_are_those_of_enumerated_boxes(seed, longest):
    corpus = random_corpus(seed)
    table, entries = extracted(corpus, longest)
    boxes = enumerated(corpus, longest)
    assert entries.keys() == boxes.keys()
    seen = {pair: np.eye(3)[kinds].sum(axis=0) for pair, kinds in boxes.items()}
    overall = (sum(seen.values()) + 1) / (sum(map(len, boxes.values())) + 3)
    for pair, entry in entries.items():
        assert table.counts[entry] == len(boxes[pair])
        expected = (seen[pair] + 1.5 * overall) / (len(boxes[pair]) + 1.5)
        assert np.exp(table.reordering[entry]) == pytest.approx(expected.ravel(), rel=1e-5)


CORPUS = [("a", "x", {(0, 0)}), ("a", "xy", {(0, 0), (0, 1)}), ("bc", "xz", {(0, 0)}), ("c", "z", {(0, 0)})]


def test_scores_are_relative_frequencies_and_lexical_weights():
    table, entries = extracted(CORPUS)
    # x pairs with a, b and bc once each. a has links to x, x, y, and x to a, a, b.
    assert np.exp(table.scores[entries["a", "x"]]) == pytest.approx([1 / 3, 2 / 3, 1 / 2, 2 / 3])
    # lex(a|xy) is the mean of w(a|x) and w(a|y); lex(xy|a) is w(x|a) w(y|a).
    assert np.exp(table.scores[entries["a", "xy"]]) == pytest.approx([1, (2 / 3 + 1) / 2, 1 / 2, 2 / 9])
    # c and z are the only unlinked words, so each has weight 1 given nothing.
    assert np.exp(table.scores[entries["bc", "xz"]]) == pytest.approx([1 / 2, 1 / 3, 1 / 2, 1])


def test_deletions_pair_just_the_unlinked_source_words_with_nothing():
    table, entries = extracted(CORPUS, deletions=True)
    assert entries.keys() - extracted(CORPUS)[1].keys() == {("c", "")}
    assert np.exp(table.scores[entries["c", ""]]) == pytest.approx([1, 1, 1 / 2, 1 / 2])
    assert np.exp(table.reordering[entries["c", ""]]).sum() == pytest.approx(2)


def test_smoothing_discounts_a_pair_towards_how_many_partners_a_phrase_has():
    corpus = [(*pair, {(0, 0)}) for pair, count in Counter(ax=3, ay=1, by=1).items() for _ in range(count)]
    table, entries = extracted(corpus, smooth=True)
    # The discounts are 1.5 and 0.5. a is in two of the three entries, and so is y.
    inverse, direct = (1 - 0.5) / 2 + (1 / 2) * (2 / 3), (1 - 0.5) / 4 + (2 / 4) * (2 / 3)
    assert np.exp(table.scores[entries["a", "y"], ::2]) == pytest.approx([inverse, direct])


@pytest.mark.parametrize("corpus", [[], [("", "", set())], [("ab", "x", set())], [("a", "", set())]])
def test_text_without_links_has_only_deletions(corpus):
    assert not extracted(corpus, smooth=True)[1]
    expected = {(word, "") for source, _, _ in corpus for word in source}
    assert extracted(corpus, deletions=True, smooth=True)[1].keys() == expected


def test_a_moses_table_gives_logs_counts_and_composed_words(tmp_path):
    path = tmp_path / "table"
    lines = ["a u\u0308 ||| x ||| 0.5 0.25 1 1e-2 ||| 0-0 ||| 10 5 5 ||| |||", "", "a |||  ||| 0 1 1 1 2.718"]
    path.write_text("\r\n".join(lines), "utf-8")
    sources, targets = {"b": 0}, {}
    table = read_phrase_table(str(path), "utf-8", sources, targets)
    assert sources == {"b": 0, "a": 1, "ü": 2}
    assert (spelt(table.sources, sources), spelt(table.targets, targets)) == (["aü", "a"], ["x", ""])
    assert table.scores == pytest.approx(np.array([np.log([0.5, 0.25, 1, 0.01]), [-100, 0, 0, 0]]))
    assert np.exp(table.reordering) == pytest.approx(np.full((2, 6), 1 / 3))
    assert table.counts.tolist() == [5, 2]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a x 1 1 1 1", ":2: this is not a phrase pair"),
        (" ||| x ||| 1 1 1 1", ":2: this is not a phrase pair"),
        ("a ||| x ||| 1 1", ":2: expected 4 or 5 scores, found 2"),
        ("a ||| x ||| -1 1 1 1", ":2: .* not their logarithms"),
        ("a ||| x ||| nan 1 1 1", ":2: expected numbers"),
        ("a ||| x ||| 1 1 1 1 ||| 0-0 ||| many", ":2: .* counts"),
        ("", "is empty"),
    ],
)
def test_a_bad_moses_table_is_reported_with_its_place(tmp_path, line, message):
    path = tmp_path / "table"
    path.write_text(f"\n{line}\n")
    with pytest.raises(SearnError, match=message):
        read_phrase_table(str(path), "utf-8", {}, {})
