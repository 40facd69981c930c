import pytest

from searncli.data import Corpus


@pytest.fixture(scope="session")
def labels():
    """Makes a corpus of like words from labels, with `/` between sentences."""

    def labels(text):
        sentences = [sentence.split() for sentence in text.split("/")]
        return Corpus.of(form=[["w"] * len(sentence) for sentence in sentences], label=sentences)

    return labels
