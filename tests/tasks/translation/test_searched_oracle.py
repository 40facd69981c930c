"""The optimal policy of translation is a search: exact within its budget, and a beam beyond it."""

import random

import numpy as np
import pytest
from phrase_toys import SOURCE, Toy, finished, random_pairs, truth_of
from toys import SAMPLES, after

import searncli
from searncli.runtime.random import seeds_of
from searncli.search.policy import OptimalPolicy, run

UNLIMITED = 10**9


def random_truth(seed):
    rng = random.Random(seed)
    lines = (" ".join(rng.choices(["a", "b", "c", "w3"], k=rng.randint(2, 9))) for _ in range(3))
    return truth_of(SOURCE, *list(lines)[: 1 + seed % 3])


def claimed_and_least(seed, **settings):
    """[first move] twice: the oracle's cost, and the least loss of all the paths that begin with it."""
    toy = Toy(random_pairs(seed), distortion_limit=4, **settings)
    oracle, start = toy.task.oracle(random_truth(seed)), toy.start(SOURCE)
    actions = start.legal(0, np.arange(1))
    children = after(start, actions)
    losses = [oracle.loss(finished(children.take(np.array([n])))) for n in range(len(children))]
    return oracle.costs(start, actions), losses


@pytest.mark.parametrize("loss", ["bleu", "nist"])
@pytest.mark.parametrize("seed", range(9))
def test_the_bound_never_prunes_the_best_completion(seed, loss):
    costs, losses = claimed_and_least(seed, loss=loss, oracle_budget=UNLIMITED)
    assert costs == pytest.approx([each.min() for each in losses])


def test_with_no_budget_a_cost_is_that_of_a_real_completion_though_not_always_the_best():
    shortfalls = []
    for seed in range(9):
        for cost, losses in zip(*claimed_and_least(seed, oracle_budget=0), strict=True):
            assert np.isclose(losses, cost).any()
            shortfalls.append(cost - losses.min())
    assert max(shortfalls) > 1e-6


def test_a_sentence_far_beyond_the_budget_is_still_translated_as_its_reference():
    words = [f"x{n}" for n in range(100)]
    reference = [words[n ^ 1] for n in range(100)]  # each two neighbours swap
    toy = Toy([(word, word) for word in words], oracle_budget=10)
    state = toy.start(words)
    run(
        state, OptimalPolicy(toy.task.oracle(truth_of(words, " ".join(reference)))), seeds_of(0, np.arange(1))
    )
    assert state.words() == [reference]


def test_after_a_wrong_c_the_best_completion_repeats_it_and_the_reports_policy_does_not():
    words = [f"w{n}" for n in range(6)]
    toy = Toy([*zip(words, "cabcde", strict=True), ("w3", "")], oracle_budget=UNLIMITED)
    truth, outputs = truth_of(words, "a b c d e"), []
    exact = toy.task.oracle(truth)
    for oracle in exact, toy.task.paper_oracle(truth):
        children = after(start := toy.start(words), start.legal(0, np.arange(1)))
        first = (children.origin[children.cells[:-1]] == 0).nonzero()[0]
        outputs.append(state := children.take(first))
        run(state, OptimalPolicy(oracle), seeds_of(0, np.arange(1)))
    assert outputs[0].words() == [list("cabcde")]
    assert outputs[1].words()[0].count("c") == 1
    # The loss is minus BLEU+1 times the reference's 5 words. `c d e a b` is the best with one `c`.
    assert exact.loss(outputs[0]) == pytest.approx(-500 * (5 / 6 * 5 / 6 * 4 / 5 * 3 / 4) ** 0.25)
    assert exact.loss(outputs[1]) > -500 * (4 / 5 * 2 / 4 * 1 / 3) ** 0.25


@pytest.mark.parametrize("method", ["searn", "log-linear"])
def test_the_check_shows_that_the_reports_shortcuts_lose(method):
    report = searncli.check_oracle("mt", policy="report", max_length=2, settings={"method": method})
    assert report.suboptimal > 0
    assert "the policy's move, which loses" in str(report.counterexample)


def test_the_training_text_supplies_the_tables_for_the_data_that_is_checked(tmp_path):
    (tmp_path / "train").write_text("a b c d ||| A B C D\n")
    (tmp_path / "links").write_text("0-0 1-1 2-2 3-3\n")
    (tmp_path / "data").write_text("b a d c ||| B A D C\na b c d ||| A B C E\n")
    settings = {"data.train": str(tmp_path / "train"), "data.alignments": str(tmp_path / "links")}
    report = searncli.check_oracle("mt", tmp_path / "data", max_length=1, settings=settings).as_json()
    assert (report["sentences"], report["unreachable"], report["reachable"]) == (2, 1, 50)
    assert report["unreachable_at"] == [f"{tmp_path / 'data'}:2"]
    assert report["bleu"] == pytest.approx(100 * (7 / 8 * 5 / 6 * 3 / 4 * 1 / 2) ** 0.25)


@pytest.mark.parametrize("trained", [False, True])
def test_pairs_with_an_empty_side_count_for_nothing_and_move_no_line(tmp_path, trained):
    (tmp_path / "table").write_text("a ||| A ||| 1 1 1 1\n")
    (tmp_path / "data").write_text("\n||| A\na ||| A\na |||\na ||| B\n||| B\n")
    settings = {"data.phrase_table": str(tmp_path / "table")}
    settings |= {"data.train": str(tmp_path / "data")} if trained else {}
    report = searncli.check_oracle("mt", tmp_path / "data", max_length=1, settings=settings).as_json()
    assert (report["sentences"], report["reachable"]) == (2, 50)
    assert report["unreachable_at"] == [f"{tmp_path / 'data'}:5"]


def test_without_training_text_the_data_must_fit_the_alignments(tmp_path):
    (tmp_path / "links").write_text("0-0\n")
    data = f"{SAMPLES}/parallel/dev.de,{SAMPLES}/parallel/dev.en"
    with pytest.raises(searncli.SearnError, match="has 1 lines, and the training text 30"):
        searncli.check_oracle("mt", data, settings={"data.alignments": str(tmp_path / "links")})


def test_the_check_reads_a_phrase_table_in_the_datas_encoding(tmp_path):
    (tmp_path / "data").write_text("tür ||| door\n", "latin-1")
    (tmp_path / "table").write_text("tür ||| door ||| 1 1 1 1\n", "latin-1")
    settings = {"data.phrase_table": str(tmp_path / "table"), "data.encoding": "latin-1"}
    assert not searncli.check_oracle("mt", tmp_path / "data", max_length=1, settings=settings).unreachable
