import math
import random
from collections import Counter

import numpy as np
import pytest

from searncli.runtime.arrays import offsets_of
from searncli.runtime.errors import SearnError
from searncli.tasks.translation.tables.arpa import read_arpa
from searncli.tasks.translation.tables.discounts import discounts_of
from searncli.tasks.translation.tables.language_model import LanguageModel, estimate
from searncli.tasks.translation.tables.text import END, START, UNKNOWN, Text


def text(sentences):
    lengths = np.array([len(sentence) for sentence in sentences], np.int64)
    return Text(offsets_of(lengths), np.array([word for words in sentences for word in words], np.int64))


def probabilities(model, context, words):
    before, *after = model.score_phrases(text([context, *([*context, word] for word in words)]))
    return np.exp(np.array(after) - before)


def zipfian(size):
    rng = random.Random(0)
    weights = [rank**-1.5 for rank in range(1, 81)]
    return [rng.choices(range(3, 83), weights, k=rng.randint(0, 7)) for _ in range(size)]


def textbook(sentences, order):
    """Chen and Goodman's modified Kneser-Ney, as a function of a context and a word."""
    padded = [(START, *sentence, END) for sentence in sentences]
    raw = Counter(s[i : i + n] for s in padded for n in range(1, order + 1) for i in range(len(s) - n + 1))
    preceded = Counter(ngram[1:] for ngram in raw)
    counts = {g: raw[g] if len(g) == order or g[0] == START else preceded[g] for g in raw if g != (START,)}

    def probability(context, word):
        level = {g: count for g, count in counts.items() if len(g) == len(context) + 1}
        lower = probability(context[1:], word) if context else 1 / (len(level) + 1)
        seen = {g[-1]: count for g, count in level.items() if g[:-1] == context}
        if not seen:
            return lower
        n = Counter(level.values())
        discounts = [0] + [k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)]
        kept = {word: count - discounts[min(count, 3)] for word, count in seen.items()}
        total = sum(seen.values())
        return kept.get(word, 0) / total + (1 - sum(kept.values()) / total) * lower

    return probability


@pytest.mark.parametrize("order", [1, 2, 3])
def test_probabilities_are_those_of_textbook_kneser_ney(order):
    sentences = zipfian(400)  # enough that every estimated discount is positive
    model, expected = estimate(text(sentences), order), textbook(sentences, order)
    words = [UNKNOWN, END, 3, 4, 9]
    for context in [(), (START,), (START, 3), (3, 3), (4, 3, 5), (9, 12), (3, UNKNOWN)]:
        kept = context[max(len(context) - order + 1, 0) :]
        assert probabilities(model, context, words) == pytest.approx([expected(kept, w) for w in words], 1e-4)


@pytest.mark.parametrize("order", [1, 2, 5])
@pytest.mark.parametrize("sentences", [[], [[]], [[3]], [[7, UNKNOWN, 7]] * 5, zipfian(100)])
def test_probabilities_sum_to_one_in_every_context(sentences, order):
    model = estimate(text(sentences), order)
    words = sorted({UNKNOWN, END}.union(*sentences))
    padded = [(START, *sentence, UNKNOWN) for sentence in [[], *sentences]]
    for context in {s[start:end] for s in padded for end in range(len(s) + 1) for start in range(end + 1)}:
        assert probabilities(model, context, words).sum() == pytest.approx(1, 1e-4)


def test_fixed_discounts_replace_estimates_that_are_not_positive():
    counts = np.array([1, 2, 3, 4, 4, 4])  # the third would be 3 - 4 * (1 / 3) * 3
    assert discounts_of(counts).tolist() == [0.5, 1, 1.5, 1.5, 1.5, 1.5]


ARPA = """A comment may come first.
\\data\\
ngram 1=5
ngram 2=3
ngram 3=2

\\1-grams:
-99\t<s>\t-0.5
-1.0\t</s>
-0.7\ta\t-0.3
-0.8\tb\t-0.2
-0.9\tc

\\2-grams:
-0.2\t<s> a\t-0.1
-0.4\ta b\t-0.6
-0.5\tb </s>

\\3-grams:
-0.05\t<s> a b
-0.15\tb a c

\\end\\
"""


def read(tmp_path, content):
    (tmp_path / "lm").write_text(content)
    vocabulary = {"<unk>": 0, "<s>": 1, "</s>": 2, "other": 3}
    return read_arpa(str(tmp_path / "lm"), "utf-8", vocabulary), vocabulary


@pytest.mark.parametrize(
    ("ngram", "expected"),
    [
        ("<s> a b", -0.05),
        ("<s> a b </s>", -0.6 - 0.5),
        ("<s> a c", -0.1 - 0.3 - 0.9),
        ("c a b", -0.4),
        ("a b a", -0.6 - 0.2 - 0.7),
        ("b a c", -0.15),  # though neither `b a` nor `a c` is listed
        ("a other", -0.3 - 10),
    ],
)
def test_an_arpa_model_backs_off_by_its_weights(tmp_path, ngram, expected):
    model, vocabulary = read(tmp_path, ARPA)
    *context, word = (vocabulary[word] for word in ngram.split())
    assert math.log10(probabilities(model, context, [word])[0]) == pytest.approx(expected, 1e-5)


@pytest.mark.parametrize("unknown", ["<unk>", "<UNK>"])
def test_a_word_without_a_unigram_is_unknown_in_longer_ngrams_too(tmp_path, unknown):
    model, vocabulary = read(tmp_path, ARPA.replace("\tc\n", f"\t{unknown}\n").replace("a c", f"a {unknown}"))
    found = probabilities(model, [vocabulary["b"], vocabulary["a"]], [UNKNOWN, 3, 1000, -1])
    assert found == pytest.approx([10**-0.15] * 4, 1e-5)


def test_a_state_forgets_the_history_that_cannot_matter(tmp_path):
    model, _ = read(tmp_path, ARPA)
    node = {round(float(value) / math.log(10), 2): place for place, value in enumerate(model.log_probability)}
    assert model.start == node[-99]
    assert model.following[node[-0.05]] == node[-0.4]  # <s> a b, to a b
    assert model.following[node[-0.15]] == 0  # nothing depends on c


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "", "no .data. line"),
        ("A comment may come first.", "iARPA\n", "lm:1: .*iARPA.*compile-lm --text=yes"),
        ("A comment may come first.", "\nqARPA 3 256 256 256", "lm:2: .*qARPA.*quantize-lm"),
        ("\\end\\", "", "cut short"),
        ("ngram 2=3", "ngram 2=4", "promises 4 2-grams, but there are 3"),
        ("ngram 2=3", "bigrams", "lm:4: expected a count"),
        ("-0.9\tc", "0.9\tc", "lm:12: 0.9 is above 0"),
        ("-0.9\tc", "nan\tc", "lm:12: expected a log-probability"),
        ("b </s>", "b", "lm:17: expected a log-probability, a 2-gram"),
        ("b </s>", "b other", "lm:17: 'other' is not among the 1-grams"),
    ],
)
def test_a_bad_arpa_file_is_reported_with_its_place(tmp_path, old, new, message):
    with pytest.raises(SearnError, match=message):
        read(tmp_path, ARPA.replace(old, new))


def test_a_model_survives_as_arrays():
    sentences = text(zipfian(20))
    model = estimate(sentences, 3)
    restored = LanguageModel.from_arrays(model.arrays())
    assert restored.score_phrases(sentences).tolist() == model.score_phrases(sentences).tolist()


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("shorter", lambda array: np.arange(len(array), dtype=np.int32)),
        ("shorter", lambda array: array - 1),
        ("following", lambda array: array + len(array)),
        ("following", lambda array: array.astype(np.int64)),
        ("backoff", lambda array: array[1:]),
        ("log_probability", lambda array: array * np.nan),
        ("table", np.ones_like),
        ("table", np.zeros_like),
        ("table", lambda array: array * 2),
        ("table", lambda array: array[1:]),
    ],
)
def test_arrays_that_a_kernel_could_not_follow_are_refused(name, damage):
    arrays = estimate(text(zipfian(20)), 3).arrays()
    with pytest.raises(ValueError, match=r"language model|feature index"):
        LanguageModel.from_arrays({**arrays, name: damage(arrays[name])})
