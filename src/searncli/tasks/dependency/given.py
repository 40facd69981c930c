"""Puts the user's given arcs into a parser's trees, since transitions cannot build arcs that cross."""

import numpy as np

from searncli.data import Column, Corpus, Layers
from searncli.data.dependencies import ROOT, UNKNOWN, read_heads, write_heads
from searncli.data.gaps import filled_in
from searncli.runtime.arrays import owners


def with_given_arcs(given: Corpus, predicted: Layers) -> Layers:
    """Return the predicted heads and relations, changed to hold every given arc and still be trees."""
    wanted, heads = read_heads(given, partial=True), read_heads(given.with_layers(predicted))
    labels = predicted["deprel"].column.ids.copy()
    lost = np.flatnonzero((wanted != UNKNOWN) & (wanted != heads))
    for token, sentence in zip(lost.tolist(), owners(given.offsets)[lost].tolist(), strict=True):
        start, end = given.offsets[sentence : sentence + 2].tolist()
        tree, own, word = heads[start:end], wanted[start:end], token - start
        if own[word] == ROOT:  # the predicted root is attached to the given root
            displaced, new_head = np.flatnonzero((tree == ROOT) & (own != ROOT)).tolist(), word
        else:  # if the new head is below the word, move a predicted arc between them to avoid a cycle
            path = [int(own[word])]
            while path[-1] not in (word, ROOT):
                path.append(int(tree[path[-1]]))
            displaced = [each for each in path[:-1] if path[-1] == word and own[each] != tree[each]]
            new_head = int(tree[word])
        if displaced:
            other = displaced[-1]
            if ROOT in (new_head, tree[other]):  # the root's label stays with the root
                labels[[token, start + other]] = labels[[start + other, token]]
            tree[other] = new_head
        tree[word] = own[word]
    relations = filled_in(given.column("deprel"), Column(predicted["deprel"].column.values, labels))
    return {"head": write_heads(heads), "deprel": relations}
