"""Convert a corpus's columns to sentences and trees, and trees back to a column."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from searncli.data import Column, Corpus, Spans
from searncli.data.trees import TREE, read_brackets, tag_role, write_brackets
from searncli.runtime.arrays import Ints, offsets_of
from searncli.search.design import FeatureDesign
from searncli.structured.pcfg.binarisation import Tree
from searncli.structured.pcfg.emissions import Sentence


class TaggedWords(FeatureDesign):
    """A grammar has no templates and no classifiers. It reads the words and one column of tags."""

    def direct_columns(self, tags: Sequence[str], others: Sequence[str]) -> Sequence[str]:
        role = tag_role(tags)
        return [role] if role else [*tags, *others][:1]


def sentences_of(corpus: Corpus) -> list[Sentence]:
    """Return the sentences of a corpus that holds only words, trees and tags. Absent tags are all `_`."""
    tags = next((role for role in corpus.layers if role not in ("form", TREE)), "tag")
    lowered = corpus.with_layers({"form": corpus.column("form").map(str.lower)})
    return list(map(Sentence, lowered.sentences("form"), corpus.sentences(tags)))


def trees_of(truth: Corpus) -> list[Tree]:
    brackets = read_brackets(truth)
    bounds = np.searchsorted(brackets.start, truth.offsets)
    first = np.repeat(truth.offsets[:-1], np.diff(bounds))
    labels = Column(brackets.types, brackets.type).strings()
    phrases = list(
        zip((brackets.start - first).tolist(), (brackets.end - first).tolist(), labels, strict=True)
    )
    return [phrases[begin:end] for begin, end in pairwise(bounds)]


def written(trees: Sequence[Tree], lengths: Ints) -> Mapping[str, Column]:
    """Return the column that holds these trees, for sentences of these lengths."""
    offsets = offsets_of(lengths)
    spans = np.array([phrase[:2] for tree in trees for phrase in tree], np.int64).reshape(-1, 2)
    start, end = spans.T + np.repeat(offsets[:-1], list(map(len, trees)))
    labels = Column.of(label for tree in trees for _, _, label in tree)
    return {TREE: write_brackets(Spans(labels.values, start, end, labels.ids), int(offsets[-1]))}
