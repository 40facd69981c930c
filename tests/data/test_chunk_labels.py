import numpy as np
import pytest

from searncli.data import Column, Corpus, Spans
from searncli.data.chunks import detect_scheme, looks_like_chunks, read_spans, write_spans
from searncli.runtime.errors import SearnError

# Two adjacent X chunks, a Y, a gap, and an X on each side of a sentence's end.
CHUNKS = [("X", 0, 3), ("X", 3, 4), ("Y", 4, 6), ("X", 7, 8), ("X", 8, 9)]
SPELLINGS = {
    "iob2": "B-X I-X I-X B-X B-Y I-Y O B-X / B-X",
    "iob1": "I-X I-X I-X B-X I-Y I-Y O I-X / I-X",
    "ioe2": "I-X I-X E-X E-X I-Y E-Y O E-X / E-X",
    "ioe1": "I-X I-X E-X I-X I-Y I-Y O I-X / I-X",
    "iobes": "B-X I-X E-X S-X B-Y E-Y O S-X / S-X",
    "bilou": "B-X I-X L-X U-X B-Y L-Y O U-X / U-X",
}


def corpus(labels):
    sentences = [sentence.split() for sentence in labels.split("/")]
    return Corpus.of(form=sentences, label=sentences)


def chunks(labels, bare=False):
    spans = read_spans(corpus(labels), "label", bare)
    return [(spans.types[t], s, e) for t, s, e in zip(spans.type, spans.start, spans.end, strict=True)]


@pytest.mark.parametrize("scheme", SPELLINGS)
def test_every_scheme_is_detected_and_gives_the_same_chunks(scheme):
    assert detect_scheme(corpus(SPELLINGS[scheme]), "label") == scheme
    assert chunks(SPELLINGS[scheme]) == CHUNKS


@pytest.mark.parametrize(
    ("scheme", "labels"),
    [*SPELLINGS.items(), ("io", "I-X I-X I-X I-X I-Y I-Y O I-X / I-X"), ("bare", "X X X X Y Y O X / X")],
)
def test_chunks_are_written_in_every_scheme(scheme, labels):
    types, starts, ends = zip(*CHUNKS, strict=True)
    spans = Spans(["X", "Y"], np.array(starts), np.array(ends), np.array(list(map("XY".index, types))))
    assert write_spans(spans, np.array([0, 8, 9]), scheme).strings() == labels.replace("/", "").split()


@pytest.mark.parametrize("scheme", [*SPELLINGS, "io", "bare"])
@pytest.mark.parametrize("labels", ["O O", ""])
def test_no_chunks_are_written_as_all_outside(scheme, labels):
    data = corpus(labels)
    assert write_spans(read_spans(data, "label"), data.offsets, scheme).strings() == labels.split()


def test_labels_with_no_b_or_e_are_io():
    assert detect_scheme(corpus("I-X I-X O I-Y"), "label") == "io"


def test_a_rare_ill_formed_start_leaves_a_file_iob2():
    assert detect_scheme(corpus("B-X O B-X I-X O I-X / B-Y"), "label") == "iob2"


def test_a_chunk_may_start_with_i_and_its_type_may_hold_hyphens():
    assert chunks("O I-creative-work I-creative-work I-X") == [("creative-work", 1, 3), ("X", 3, 4)]


def test_lower_cased_labels_join_the_type_that_they_came_from():
    assert chunks("B-PER i-per o b-per") == [("PER", 0, 2), ("PER", 3, 4)]


def test_untyped_labels_are_written_back_untyped():
    data = corpus("B I O B")
    assert write_spans(read_spans(data, "label"), data.offsets, "iob2").strings() == ["B", "I", "O", "B"]


def test_bare_labels_make_a_chunk_of_each_run():
    expected = [("Street", 0, 2), ("City", 2, 3), ("City", 3, 4)]
    assert chunks("Street Street City / City O", bare=True) == expected


@pytest.mark.parametrize("read", [detect_scheme, read_spans])
def test_tags_are_refused_as_chunk_labels_at_their_line(read):
    with pytest.raises(SearnError, match=r":2: 'IN' is not a chunk label.*data\.scheme: bare"):
        read(corpus("O / IN DT"), "label")


@pytest.mark.parametrize(
    ("labels", "expected"),
    [("B-NP I-NP O", True), ("B I O", True), ("DT NN IN", False), ("N V O S L", False), ("O", False)],
)
def test_chunk_labels_are_told_from_tags(labels, expected):
    assert looks_like_chunks(Column.of(labels.split())) == expected
