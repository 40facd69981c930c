"""Costs, losses and choices that the exhaustive check cannot judge, held to values worked out by hand."""

import math
from itertools import product

import numpy as np
import pytest
from toys import every_truth, task_of

from searncli.data import Corpus, SentenceValues
from searncli.metrics.ngrams import References
from searncli.runtime.random import seeds_of
from searncli.search.checkable import numbered_words
from searncli.search.policy import OptimalPolicy, all_legal_actions, run
from searncli.search.protocols import move_name
from searncli.tasks import own_task
from searncli.tasks.tagging.choosing import Lemmatizing
from searncli.tasks.tagging.task import TaggingSettings
from searncli.tasks.translation.oracle import Grams

ROW = np.arange(1)


def next_actions(task, state):
    """Return the legal actions of a state with one row, and their names."""
    actions = next(all_legal_actions(state, ROW))
    return actions, [move_name(task, actions.decision, move) for move in actions.moves]


def state_after(task, corpus, moves):
    state = task.start(corpus)
    for move in moves.split():
        actions, names = next_actions(task, state)
        state.step(actions.decision, ROW, actions.moves[[names.index(move)]])
    return state


def by_move(task, method, state):
    """Return what an oracle's `costs` or `choices` gives for each legal move."""
    actions, names = next_actions(task, state)
    return dict(zip(names, method(state, actions).tolist(), strict=True))


def optimal_state(task, oracle, corpus):
    state = task.start(corpus)
    run(state, OptimalPolicy(oracle), seeds_of(0, np.arange(len(corpus))))
    return state


def lemmatizer(loss):
    """The candidates of `dogs` and of `cats` are the word with and without its `s`."""
    settings, seen = TaggingSettings(loss=loss), Corpus.of(form=[["dogs", "cats"]], lemma=[["dog", "cat"]])
    return Lemmatizing(settings, ["lemma"], Lemmatizing.prepare(settings, ["lemma"], seen))


@pytest.mark.parametrize(("second", "expected"), [("cat", [0, 1]), ("feline", [1, 1])])
def test_under_zero_one_loss_a_later_word_with_no_right_candidate_spoils_every_move(second, expected):
    task, truth = lemmatizer("zero-one"), Corpus.of(form=[["dogs", "cats"]], lemma=[["dog", second]])
    assert sorted(by_move(task, task.oracle(truth).costs, task.start(truth)).values()) == expected


def test_any_candidate_is_right_for_a_word_whose_lemma_is_missing():
    task, truth = lemmatizer("hamming"), Corpus.of(form=[["cats", "cats"]], lemma=[[None, "cat"]])
    oracle = task.oracle(truth)
    assert list(by_move(task, oracle.costs, task.start(truth)).values()) == [0, 0]
    assert oracle.loss(optimal_state(task, oracle, truth)).tolist() == [0]


def test_the_loss_of_partial_tags_counts_only_the_given_words():
    task, _ = every_truth("pos", 3)
    given = numbered_words({"upos": [["A", None, "B"]]})
    for tags in product("AB", repeat=3):
        state = state_after(task, given, " ".join(tags))
        assert task.partial_oracle(given).loss(state).tolist() == [(tags[0] != "A") + (tags[2] != "B")]


def test_a_relation_that_is_not_given_costs_nothing():
    task, _ = every_truth("dep", 2)
    given = numbered_words({"head": [["2", "0"]], "deprel": [[None, "root"]]})
    state = state_after(task, given, "shift left")
    assert by_move(task, task.partial_oracle(given).costs, state) == {"a": 0, "b": 0}


@pytest.mark.parametrize(("label", "loss"), [("a", 0), ("b", 1)])
def test_a_given_relation_counts_even_without_its_head(label, loss):
    task, _ = every_truth("dep", 2)
    given = numbered_words({"head": [[None, None]], "deprel": [["a", None]]})
    state = state_after(task, given, f"shift left {label} shift root")
    assert task.partial_oracle(given).loss(state).tolist() == [loss]


@pytest.mark.parametrize("root", range(3))
def test_a_word_that_is_given_the_root_relation_becomes_the_root(root):
    task, _ = every_truth("dep", 3)
    relations = ["root" if word == root else None for word in range(3)]
    given = numbered_words({"head": [[None] * 3], "deprel": [relations]})
    state = optimal_state(task, task.partial_oracle(given), given)
    assert task.output(state)["head"].strings().index("0") == root


def test_the_reports_parser_pays_for_a_false_arc_and_never_for_a_shift():
    task, _ = every_truth("dep", 3, {"space": "shift-reduce"})
    truth = numbered_words({"head": [["2", "0", "2"]], "deprel": [["a", "root", "a"]]})
    state = state_after(task, truth, "shift shift")
    assert by_move(task, task.paper_oracle(truth).costs, state) == {"left": 0, "right": 1, "shift": 0}


def test_the_reports_parser_makes_either_arc_when_none_is_true_and_the_buffer_is_empty():
    task, _ = every_truth("dep", 3, {"space": "shift-reduce"})
    truth = numbered_words({"head": [["0", "1", "1"]], "deprel": [["root", "b", "a"]]})
    state = state_after(task, truth, "shift shift shift")
    assert by_move(task, task.paper_oracle(truth).choices, state) == {"left": True, "right": True}


def test_the_statistics_of_chunks_give_the_f1_of_the_corpus():
    truth = numbered_words({"chunk": [["B-X", "B-X", "B-X", "O"]]})
    task = task_of("chunk", truth)
    oracle, state = task.oracle(truth), state_after(task, truth, "B-X O O B-X")
    assert oracle.score(oracle.statistics(state).sum(axis=0)) == pytest.approx(40)  # P = 1/2, R = 1/3


def test_the_children_of_a_flat_phrase_are_combined_in_more_than_one_order():
    truth = numbered_words({"tree": [["(X*", *"*" * words, "*)"] for words in range(1, 20)]})
    task = task_of("const", truth)
    state, rows = task.start(truth), np.arange(len(truth))
    for decision in (0, 1, 0, 1):  # shift two words, and label neither
        state.step(decision, rows, np.zeros_like(rows))
    actions = state.legal(0, rows)
    chosen = actions.moves[task.oracle(truth).favourites(state, actions)]
    assert {move_name(task, 0, move) for move in chosen} == {"shift", "combine"}


def test_a_perfect_translation_is_scored_against_a_reference_one_word_longer():
    task, _ = every_truth("mt", 3)
    source = Corpus.of(form=[["w1", "w2", "w3"]])
    reference = SentenceValues.of(["a b c"])
    oracle = task.oracle(source.with_layers({"translation": reference}))
    bleu = 100 * math.exp(1 - 4 / 3)
    assert oracle.loss(optimal_state(task, oracle, source)) == pytest.approx([-3 * bleu])


def test_the_bound_on_matches_counts_a_repeated_n_gram_each_time():
    grams = Grams.of(References([[["a", "a", "a", "b"]]]), {"a": 0, "b": 1}, 4, weighted=False)
    assert grams.totals.tolist() == [[4, 3, 2, 1]]


class Letters:
    """A user's task, without an oracle, that gives each word the label `a` or `b`."""

    moves = ("a", "b")

    def __init__(self, words):
        self.length = len(words)

    def start(self):
        return ()

    def legal(self, state):
        return self.moves if len(state) < self.length else ()

    def step(self, state, move):
        return (*state, move)

    def features(self, state):
        return [f"after {''.join(state)}"]

    def output(self, state):
        return state


class LettersWithPolicy(Letters):
    def optimal(self, state, truth):
        return truth[len(state)]


class LettersWithCosts(Letters):
    def costs(self, state, truth):
        return {move: move != truth[len(state)] for move in self.moves}


def users_task(kind, truth):
    task = own_task(kind)
    settings = task.info.settings_type()
    return task(settings, ["output"], task.prepare(settings, ["output"], truth))


def test_a_users_costs_come_from_rolling_out_their_optimal_policy():
    truth = numbered_words({"output": [["a", "b", "b"]]})
    task = users_task(LettersWithPolicy, truth)
    assert by_move(task, task.oracle(truth).costs, task.start(truth)) == {"a": 0, "b": 1}


def test_a_users_class_with_only_costs_follows_its_cheapest_move():
    truth = numbered_words({"output": [["a", "b"]]})
    state = users_task(LettersWithCosts, truth).start(truth)
    instance, node = next(state.each(ROW))
    assert [instance.optimal(node, labels) for labels in (("a", "b"), ("b", "a"))] == [0, 1]
