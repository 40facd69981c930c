"""An oracle of a truth with gaps allows exactly the outputs that agree with it. Enumeration says which."""

from itertools import product

import numpy as np
import pytest
from toys import every_truth

from searncli.data import Corpus
from searncli.data.chunks import read_spans, write_spans
from searncli.search.checkable import numbered_words
from searncli.search.oracle import regrets_of
from searncli.search.policy import all_legal_actions
from searncli.search.state import DONE


def outputs(task, corpus):
    columns = [corpus.sentences(role) for role in task.roles]
    return [tuple(zip(*each, strict=True)) for each in zip(*columns, strict=True)]


def reached(task, given):
    """For each sentence, the outputs of all paths of cheapest moves."""
    oracle, state, found = task.partial_oracle(given), task.start(given), [set() for _ in given.lengths]
    while len(state):
        rows, children = np.arange(len(state)), []
        done = state.take(rows[state.next_decision(rows) == DONE])
        corpus = given.take(done.sentence).with_layers(task.output(done))
        for sentence, output in zip(done.sentence, outputs(task, corpus), strict=True):
            found[sentence].add(output)
        for actions in all_legal_actions(state, rows):
            cheapest = regrets_of(oracle.costs(state, actions), actions) == 0
            children.append(child := state.take(actions.rows[actions.owner[cheapest]]))
            child.step(actions.decision, np.arange(len(child)), actions.moves[cheapest])
        state = state.take(rows[:0]).joined(children)
    return found


def check(task, role, whole, more=lambda pattern: {}):
    """Over every way to leave gaps in each of these sequences."""
    agreeing = {}
    for labels in whole:
        for shown in product([False, True], repeat=len(labels)):
            pattern = tuple(label if show else None for label, show in zip(labels, shown, strict=True))
            agreeing.setdefault(pattern, set()).add(tuple(labels))
    given = numbered_words({role: list(agreeing), **more(agreeing)})
    found = [{tuple(word[0] for word in output) for output in own} for own in reached(task, given)]
    assert dict(zip(agreeing, found, strict=True)) == agreeing


@pytest.mark.parametrize("space", ["arc-hybrid", "shift-reduce"])
def test_given_heads_leave_open_every_projective_tree_that_has_them(space):
    task, truth = every_truth("dep", 5, {"space": space})
    task.legal_labels[0] = [label == "a" for label in task.labels]  # one path for each tree's labels
    check(task, "head", truth.sentences("head"))


@pytest.mark.parametrize("space", ["word", "chunk"])
@pytest.mark.parametrize("scheme", ["iob2", "ioe2", "iobes", "bilou", "io"])
def test_given_chunk_labels_leave_open_every_chunking_that_has_them(scheme, space):
    task, truth = every_truth("chunk", 4, {"space": space})
    truth = truth.with_layers({"chunk": write_spans(read_spans(truth, "chunk"), truth.offsets, scheme)})
    task = type(task)(task.settings, task.roles, task.prepare(task.settings, task.roles, truth))
    check(task, "chunk", truth.sentences("chunk"))


def test_any_given_arcs_can_be_put_into_any_tree():
    task, truth = every_truth("dep", 4)

    def is_tree(heads):
        above = list(heads)
        for _ in heads:
            above = [heads[head - 1] if head else 0 for head in above]
        return heads.count(0) == 1 and not any(above)

    trees = [heads for heads in product(range(5), repeat=4) if is_tree(heads)]
    patterns = {
        tuple(str(head) if show else None for head, show in zip(tree, shown, strict=True))
        for tree in trees
        for shown in product([False, True], repeat=4)
    }
    patterns = sorted(patterns, key=str)
    guesses = truth.take(np.arange(len(patterns)) % len(truth))
    given = Corpus.of(form=guesses.sentences("form"), head=patterns)
    found = given.with_layers(task.with_given(given, guesses.layers))
    for pattern, heads, labels in zip(patterns, *map(found.sentences, task.roles), strict=True):
        assert tuple(map(int, heads)) in trees
        assert all(wanted in (None, head) for wanted, head in zip(pattern, heads, strict=True))
        assert [label == "root" for label in labels] == [head == "0" for head in heads]
