from itertools import product

import numpy as np
import pytest
from toys import Always, after, every_truth, task_of, unmerged_layers

import searncli
from searncli.data import Corpus
from searncli.runtime.random import seeds_of
from searncli.search.checkable import numbered_words
from searncli.search.oracle import regrets_of
from searncli.search.policy import OptimalPolicy, run
from searncli.search.state import DONE

NAMES = ["O", "B-X", "I-X", "B-Y", "I-Y"]


def equation_2(true, previous):
    if true[0] == "B" or (true[0] == "I" and previous[1:] == true[1:]):
        return true
    return "O"


def well_formed(labels):
    return all(
        now[0] != "I" or now[1:] == last[1:] for last, now in zip(["O", *labels], labels, strict=False)
    )


def every_output(task, corpus):
    outputs = []
    for state, _ in unmerged_layers(task.start(corpus)):
        for row in np.flatnonzero(state.next_decision(np.arange(len(state))) == DONE):
            outputs.append(tuple(task.output(state.take(np.array([row])))["chunk"].column.strings()))
    return outputs


@pytest.mark.parametrize("which", ["oracle", "paper_oracle"])
def test_the_word_policy_is_equation_2_in_every_state(which):
    task, truth = every_truth("chunk", 4, {"space": "word", "loss": "f1"})
    policy, gold = OptimalPolicy(getattr(task, which)(truth)), truth.sentences("chunk")
    for word, (state, every) in enumerate(unmerged_layers(task.start(truth))):
        for actions in every:
            scores = policy.scores(state, actions, seeds_of(0, actions.rows))
            runs = zip(actions.offsets[:-1], actions.offsets[1:], strict=True)
            made = [NAMES[actions.moves[first + scores[first:end].argmax()]] for first, end in runs]
            previous = [NAMES[labels[word - 1]] if word else "O" for labels in state.label.reshape(-1, 4)]
            assert made == [
                equation_2(gold[n][word], x) for n, x in zip(state.sentence, previous, strict=True)
            ]


@pytest.mark.parametrize("space", ["word", "chunk"])
def test_a_space_reaches_each_well_formed_output_once_and_no_other(space):
    task, truth = every_truth("chunk", 4, {"space": space})
    expected = [labels for labels in product(NAMES, repeat=4) if well_formed(labels)]
    assert sorted(every_output(task, truth.take(np.array([0])))) == sorted(expected)


@pytest.mark.parametrize("space", ["word", "chunk"])
@pytest.mark.parametrize(
    ("scheme", "labels"),
    [
        ("auto", "B-X I-X B-X O B-Y"),
        ("auto", "I-X I-X B-X O I-Y"),
        ("auto", "I-X E-X E-X O E-Y"),
        ("auto", "B-X E-X S-X O S-Y"),
        ("auto", "B-X L-X U-X O U-Y"),
        ("bare", "Street Street City O City"),
    ],
)
def test_output_is_in_the_scheme_of_the_training_data(space, scheme, labels):
    truth = numbered_words({"chunk": [labels.split()]})
    task = task_of("chunk", truth, {"space": space, "data.scheme": scheme})
    state = task.start(truth)
    run(state, OptimalPolicy(task.oracle(truth)), seeds_of(0, np.arange(1)))
    assert task.output(state)["chunk"].column.strings() == labels.split()


@pytest.mark.parametrize("k", [0, 5])
def test_the_f1_loss_is_smoothed_by_k(k):
    truth = numbered_words({"chunk": [["B-X", "B-X", "I-X"], ["O", "O", "O"]]})
    task = task_of("chunk", truth, {"space": "word", "loss": "f1", "f1_smoothing": k})
    state = task.start(truth)
    run(state, Always(NAMES.index("B-X")), seeds_of(0, np.arange(2)))
    # Three chunks are predicted in each; one matches among two true ones, then none among none.
    assert task.oracle(truth).loss(state) == pytest.approx([1 - (2 + k) / (2 + 3 + k), 1 - k / (3 + k)])


@pytest.mark.parametrize(("k", "regret"), [(0, 0), (2, 2 / 3 - 2 / 4)])
def test_only_smoothing_makes_a_second_false_chunk_cost_anything(k, regret):
    truth = numbered_words({"chunk": [["O", "O"], ["B-X", "O"]]})
    task = task_of("chunk", truth, {"space": "word", "loss": "f1", "f1_smoothing": k})
    state, row = task.start(truth), np.array([0])
    state.step(0, row, np.array([NAMES.index("B-X")]))
    actions = state.legal(0, row)
    assert regrets_of(task.oracle(truth).costs(state, actions), actions) == pytest.approx([0, regret, 0])


@pytest.mark.parametrize("space", ["word", "chunk"])
def test_the_oracles_are_exact_without_smoothing(space):
    assert searncli.check_oracle("chunk", max_length=4, settings={"space": space, "f1_smoothing": 0}).passed


def test_the_reports_policy_is_optimal_but_its_costs_are_not_exact():
    report = searncli.check_oracle("chunk", policy="report", max_length=3, settings={"space": "word"})
    assert report.suboptimal == 0
    assert report.wrong_costs > 0


def test_no_move_is_longer_than_the_longest_training_chunk_or_the_sentence():
    task = task_of("chunk", numbered_words({"chunk": [["B-X", "I-X", "O"]]}), {"space": "chunk"})
    state = task.start(Corpus.of(form=[["a"] * 5, ["a"]]))
    actions = state.legal(0, np.arange(2))
    assert actions.moves.tolist() == [1, 2, 1]
    # Only a single word may be out.
    assert after(state, actions).legal(1, np.arange(3)).moves.tolist() == [0, 1, 1, 0, 1]


def test_data_with_no_chunk_is_refused():
    with pytest.raises(searncli.SearnError, match="no chunk"):
        task_of("chunk", numbered_words({"chunk": [["O", "O"]]}))
