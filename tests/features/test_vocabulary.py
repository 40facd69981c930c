import pytest

from searncli.data.corpus import Column
from searncli.features.vocabulary import PackedWords, Vocabulary

WORDS = ["a", "", "ab", "é", "b", "a b"]


@pytest.mark.parametrize("others", [0, 500])
def test_a_few_words_and_many_get_the_numbers_of_a_list(others):
    asked = [*WORDS[::-1], "c", "a\n", "ab\né", *map(str, range(others))]
    packed = PackedWords("".join(f"{word}\n" for word in WORDS).encode())
    found = Vocabulary(packed).numbers(Column.of(asked)).tolist()
    assert found == [WORDS.index(word) if word in WORDS else -1 for word in asked]
    assert (len(packed), list(packed)) == (len(WORDS), WORDS)
