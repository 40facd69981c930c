import itertools

import pytest

from searncli.io.formats.contract import Expected
from searncli.io.formats.reading import Reading, read_labelled, stream


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes exactly as given, and returns the path."""
    numbers = itertools.count()

    def write(content, name=None):
        path = tmp_path / (name or f"data{next(numbers)}.txt")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return write


@pytest.fixture
def labelled(write):
    """Reads content as `train` and `eval` do, into lists of sentences by role."""

    def labelled(content, predicted=False, **options):
        corpus = read_labelled([write(content)], Reading(**options), predicted=predicted)
        return {role: corpus.sentences(role) for role in corpus.layers if role != "_document"}

    return labelled


@pytest.fixture
def documents(write):
    """Reads content as `decode` does, for a model that knows a few tags and labels."""

    def documents(content, layout=("form", "tag", "label"), **options):
        known = frozenset({"DT", "NN", "VBZ", ".", "B-NP", "I-NP", "B-VP", "O"})
        return list(stream([write(content)], Reading(**options), Expected(layout, known)))

    return documents
