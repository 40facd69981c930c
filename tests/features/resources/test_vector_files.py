"""Vectors in word2vec's binary form, and with words that are badly encoded."""

import gzip

import numpy as np
import pytest

from searncli import SearnError
from searncli.features.resources.vector_files import read_vectors
from searncli.io.streams import inputs

WORDS = [b"the", "café".encode(), "中".encode()[:2], b"dog"]  # the third was cut within a character
VALUES = np.array([[0.5, -1.25, 3], [1, 2, 0.1], [7, 7, 7], [-0.3, 0.7, 1e-3]], "<f4")


def binary(end=b"\n"):
    return b"4 3\n" + b"".join(
        word + b" " + row.tobytes() + end for word, row in zip(WORDS, VALUES, strict=True)
    )


def text():
    rows = (" ".join(map(str, row)).encode() for row in VALUES.tolist())
    return b"4 3\n" + b"".join(word + b" " + row + b"\n" for word, row in zip(WORDS, rows, strict=True))


def read(path, content):
    path.write_bytes(content)
    batches = list(read_vectors(str(path), "utf-8"))
    return [word for words, _ in batches for word in words], np.vstack([values for _, values in batches])


@pytest.mark.parametrize("batch_bytes", [1 << 19, 24])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.vec", text()),
        ("a.bin", binary()),
        ("b.bin", binary(b"")),
        ("a.bin.gz", gzip.compress(binary(), mtime=0)),
    ],
    ids=["text", "word2vec", "gensim", "packed"],
)
def test_each_form_gives_the_same_vectors_and_counts_the_bad_word(
    tmp_path, caplog, monkeypatch, name, content, batch_bytes
):
    monkeypatch.setattr(inputs, "BATCH_BYTES", batch_bytes)
    words, values = read(tmp_path / name, content)
    assert words == ["the", "café", "dog"]
    assert values.tolist() == VALUES[[0, 1, 3]].tolist()
    assert "skipped 1 of 4 words" in caplog.text


def test_a_binary_file_that_breaks_off_is_an_error(tmp_path):
    with pytest.raises(SearnError, match="break off after word 3"):
        read(tmp_path / "a.bin", binary()[:-5])


def test_a_binary_number_that_is_none_is_an_error(tmp_path):
    with pytest.raises(SearnError, match="word 2 has a number"):
        read(tmp_path / "a.bin", binary().replace(VALUES[1, 2].tobytes(), np.float32("nan").tobytes()))


@pytest.mark.parametrize("batch_bytes", [1 << 19, 24])
@pytest.mark.parametrize("change", [b"", b"\x01" * 4], ids=["lost", "gained"])
def test_binary_vectors_that_slip_by_some_bytes_are_an_error(tmp_path, monkeypatch, change, batch_bytes):
    monkeypatch.setattr(inputs, "BATCH_BYTES", batch_bytes)
    content = binary().replace(VALUES[1].tobytes(), VALUES[1].tobytes()[:-1] + change)
    with pytest.raises(SearnError, match="out of step at word 3"):
        read(tmp_path / "a.bin", content)


def test_a_binary_word_with_a_line_feed_is_an_error_since_no_model_can_hold_it(tmp_path):
    with pytest.raises(SearnError, match="out of step at word 4"):
        read(tmp_path / "a.bin", binary(b"").replace(b"dog", b"d\nog"))
