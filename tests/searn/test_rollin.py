import numpy as np
import pytest
from toys import TaggingFromA, problem_of, resolve_config, searn_settings, task_of

from searncli.search.checkable import numbered_words
from searncli.search.protocols import HasStartingPolicy
from searncli.searn.mixture import Mixture
from searncli.searn.rollin import Paths, make_examples
from searncli.tasks.chunking.task import Chunking

TRUTH = numbered_words({"upos": [["B", "B", "A"]]})
START, A, B = range(3)  # the values of the atom `w-1.label`


def paths_of(task, truth, settings):
    return make_examples(
        Paths(problem_of(task, truth, [["w-1.label"]]), np.arange(len(truth)), Mixture()), settings
    )


def test_the_first_roll_in_follows_the_truth_with_an_example_at_each_step():
    paths = paths_of(task_of("pos", TRUTH, {"loss": "hamming"}), TRUTH, searn_settings())
    (examples,) = paths.examples
    assert paths.longest == 3
    assert examples.rows.atoms.ravel().tolist() == [START, B, B]
    assert examples.regrets.reshape(3, 2).tolist() == [[1, 0], [1, 0], [0, 1]]
    assert examples.target.tolist() == [1, 1, 0]


@pytest.mark.parametrize(("preset", "history"), [("default", [START, A, A]), ("classic", [START, B, B])])
def test_a_tasks_own_starting_policy_rolls_in_except_under_classic(preset, history):
    task = task_of("pos", TRUTH, {"loss": "hamming"}, TaggingFromA)
    (examples,) = paths_of(
        task, TRUTH, resolve_config("pos", {"searn.preset": preset}).sections["searn"]
    ).examples
    assert examples.rows.atoms.ravel().tolist() == history


@pytest.mark.parametrize(("rollout", "count"), [("optimal", 1), ("policy", 0)])
def test_states_whose_moves_all_cost_the_same_give_no_example(rollout, count):
    # Under 0-1 loss all is lost after the first A, and the policy would lose it at the second word anyway.
    task = task_of("pos", TRUTH, {"loss": "zero-one"}, TaggingFromA)
    assert len(paths_of(task, TRUTH, searn_settings(rollout=rollout)).examples[0]) == count


@pytest.mark.parametrize(("candidates", "moves"), [(0, 4), (2, 2)])
def test_a_shortlist_keeps_the_policys_best_candidates(candidates, moves):
    truth = numbered_words({"chunk": [["B-X", "I-X", "I-X", "I-X"]]})
    task = task_of("chunk", truth, {"space": "chunk"})
    lengths, _ = paths_of(task, truth, searn_settings(candidates=candidates)).examples
    assert len(lengths.moves) == len(lengths.rows.atoms) == moves
    assert lengths.moves[lengths.target].tolist() == [4]


@pytest.mark.parametrize(("ties", "share"), [("first", 0), ("random", 0.5), ("policy", 1)])
def test_the_taught_move_among_equals_is_the_first_any_or_the_policys(ties, share):
    truth = numbered_words({"chunk": [["O", "O"]] * 500 + [["B-X", "I-X"]]})

    class OpensAChunk:
        def scores(self, state, actions, seeds):
            return actions.moves.astype(float)

    class Eager(Chunking, HasStartingPolicy):
        starting_policy = OpensAChunk

    task = task_of("chunk", truth, {"space": "word", "loss": "f1", "f1_smoothing": 1}, Eager)
    (examples,) = paths_of(task, truth, searn_settings(ties=ties)).examples
    # After a false B-X, O (the first of three moves) and I-X (the last) are equally good.
    targets = examples.target[(np.diff(examples.offsets) == 3) & (examples.sentence < 500)]
    assert len(targets) == 500
    assert set(targets) <= {0, 2}
    assert np.mean(targets == 2) == pytest.approx(share, abs=0.06)
