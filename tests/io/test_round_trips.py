"""What is written reads back as it was, in every format and however the file is then saved."""

from unicodedata import normalize

import blocks
import numpy as np
import pytest
from blocks import task_of
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from searncli.data import Column, Corpus, SentenceValues, Spans
from searncli.data.chunks import read_spans, write_spans
from searncli.data.dependencies import read_heads, write_heads
from searncli.data.trees import TREE, read_brackets
from searncli.io.formats.parallel import read_parallel, translations_of
from searncli.io.formats.reading import Reading, read_labelled

# `write` gives each example a file of its own, so the fixtures can be shared.
seeded = settings(
    max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)

WORDS = st.sampled_from(["#", "#x", "_", '"', "NA", "(", ":)", "1", "3-4", "*", "e\u0301"]) | st.text(
    "aZé中😀.-\xa0\u2028\x85\f", min_size=1, max_size=4
)
TAGS = st.sampled_from(["NN", "PRP$", ":", "#", "''", "É"])
SENTENCES = st.lists(st.lists(st.tuples(WORDS, TAGS), min_size=1, max_size=5), min_size=1, max_size=4)
SAVED = st.builds(
    lambda end, encoding: lambda text: text.replace("\n", end).encode(encoding),
    st.sampled_from(["\n", "\r\n", "\r", " \n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)


def as_text(sentences):
    return "".join(" ".join(word for word, _ in sentence) + "\n" for sentence in sentences)


def forms_of(sentences):
    return [[normalize("NFC", word) for word, _ in sentence] for sentence in sentences]


def tags_of(sentences):
    return Column.of([tag for sentence in sentences for _, tag in sentence])


def rendered(documents, content, source, predicted, format):
    (document,) = (each for each in documents(content, format=source) if each.corpus.tokens)
    return blocks.rendered(document, predicted, format)


@pytest.mark.parametrize(("format", "role"), [("columns", "label"), ("conllu", "upos")])
@seeded
@given(sentences=SENTENCES, saved=SAVED)
def test_tagged_text_reads_back_and_is_written_again_unchanged(
    documents, labelled, format, role, sentences, saved
):
    output = rendered(documents, as_text(sentences), "text", {"upos": tags_of(sentences)}, format)
    tags = [[tag for _, tag in sentence] for sentence in sentences]
    assert labelled(saved(output)) == {"form": forms_of(sentences), role: tags}
    assert (
        "".join(blocks.rendered(each, {}, format) for each in documents(saved(output), format=format))
        == output
    )


@pytest.mark.parametrize(("format", "role"), [("columns", "label"), ("conllu", "deprel")])
@seeded
@given(sentences=SENTENCES, data=st.data())
def test_heads_and_relations_read_back(documents, write, format, role, sentences, data):
    heads = []
    for sentence in sentences:
        order = data.draw(st.permutations(range(len(sentence))))
        above = {word: data.draw(st.sampled_from([-1, *order[:n]])) for n, word in enumerate(order)}
        heads += [above[word] for word in range(len(sentence))]
    predicted = {"head": write_heads(np.array(heads)), "deprel": tags_of(sentences)}
    output = rendered(documents, as_text(sentences), "text", predicted, format)
    corpus = read_labelled([write(output)], Reading(), layers=task_of("head"))
    assert read_heads(corpus).tolist() == heads
    assert corpus.column(role).strings() == tags_of(sentences).strings()


def phrases(children):
    return st.tuples(st.sampled_from(["S", "NP", "VP"]), st.lists(children, min_size=1, max_size=3))


def flattened(tree, leaves, spans):
    label, children = tree
    if isinstance(children, str):
        leaves.append(tree)
        return
    spans.append(span := [label, len(leaves)])
    for child in children:
        flattened(child, leaves, spans)
    span.append(len(leaves))


@pytest.mark.parametrize("format", ["ptb", "columns"])
@seeded
@given(tree=phrases(st.recursive(st.tuples(WORDS, TAGS), phrases, max_leaves=8)), saved=SAVED)
def test_a_tree_reads_back_as_its_spans(documents, write, format, tree, saved):
    leaves, spans = [], []
    flattened(tree, leaves, spans)
    cells = [
        "".join(f"({label}" for label, start, _ in spans if start == n)
        + "*"
        + ")" * sum(end == n + 1 for *_, end in spans)
        for n in range(len(leaves))
    ]
    predicted = {"xpos": tags_of([leaves]), TREE: Column.of(cells)}
    output = rendered(documents, as_text([leaves]), "text", predicted, format)
    corpus = read_labelled([write(saved(output))], Reading(format, ("form", "xpos", "label")))
    read = read_brackets(corpus.with_layers({TREE: corpus.layers.get(TREE) or corpus.layers["label"]}))
    assert corpus.sentences("form") == forms_of([leaves])
    assert corpus.column("xpos").strings() == tags_of([leaves]).strings()
    assert [[read.types[n], *span] for n, *span in zip(read.type, read.start, read.end, strict=True)] == spans


@pytest.mark.parametrize("scheme", ["iob1", "iob2", "ioe1", "ioe2", "iobes", "bilou"])
@seeded
@given(runs=st.lists(st.tuples(st.sampled_from(["O", "X", "a-b"]), st.integers(1, 3)), min_size=1))
def test_chunks_read_back_in_every_scheme_that_can_part_them(scheme, runs):
    ends = np.cumsum([length for _, length in runs]).tolist()
    chunks = [
        (name, end - length, end) for (name, length), end in zip(runs, ends, strict=True) if name != "O"
    ]
    table = np.array([(start, end, name != "X") for name, start, end in chunks], np.int64).reshape(-1, 3)
    corpus = Corpus.of(form=[["w"] * ends[-1]])
    labels = write_spans(Spans(["X", "a-b"], *table.T), corpus.offsets, scheme)
    read = read_spans(corpus.with_layers({"label": labels}), "label")
    assert [
        (read.types[n], *span) for n, *span in zip(read.type, read.start, read.end, strict=True)
    ] == chunks


@pytest.mark.parametrize("separator", [" ||| ", "\t", None])
@seeded
@given(pairs=st.lists(st.tuples(*[st.lists(WORDS, max_size=3)] * 2), max_size=4), saved=SAVED)
def test_translations_read_back_beside_their_sources(documents, write, separator, pairs, saved):
    pairs = [(["ja"], ["yes"]), (["so"], ["so"]), *pairs]
    source = "".join(" ".join(words) + "\n" for words, _ in pairs)
    lines = SentenceValues.of([" ".join(words) for _, words in pairs])
    target = rendered(documents, normalize("NFC", source), "text", {"translation": lines}, "text")
    if separator:
        rows = zip(source.split("\n")[:-1], target.split("\n")[:-1], strict=True)
        path = write(saved("".join(separator.join(row) + "\n" for row in rows)))
    else:
        path = f"{write(saved(source))},{write(saved(target))}"
    corpus = read_parallel([path], Reading())
    assert corpus.sentences("form") == [[normalize("NFC", word) for word in words] for words, _ in pairs]
    assert translations_of(corpus) == [
        [normalize("NFC", line)] if line else [] for line in lines.column.strings()
    ]
