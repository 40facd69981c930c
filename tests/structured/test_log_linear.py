"""Tuning a decoder's weights by MERT."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from phrase_toys import Toy, truth_of
from toys import Rounds, problem_of

from searncli.search.policy import DenseWeightsPolicy, run
from searncli.structured.log_linear import MertSettings, tune

WORDS = ["w0", "w1", "w2", "w3"]
# Only their random scores tell a word's two translations apart.
PAIRS = [(word, target) for word in WORDS for target in (word.upper(), f"not-{word}")]
TASK = Toy(PAIRS, distortion_limit=0).task
PROBLEM = problem_of(TASK, truth_of(WORDS, "W0 W1 W2 W3"), templates=[()])


def bleu(weights):
    state = PROBLEM.start()
    run(state, DenseWeightsPolicy(list(weights)), PROBLEM.seeds)
    return PROBLEM.score(TASK.output(state))


def tuned(dev_score, iterations):
    rows = Rounds()
    with ThreadPoolExecutor(1) as executor:
        settings = MertSettings(iterations=iterations, beam=16)
        return *tune(PROBLEM, dev_score, settings, 0, executor, rows), rows


def test_tuning_reaches_a_reference_that_the_untuned_weights_miss():
    assert bleu(TASK.decisions[0].untuned) < 90
    assert bleu(tuned(bleu, 20)[0]) == pytest.approx(100)


def test_dev_selects_an_iteration_and_has_no_say_in_the_weights():
    def with_dev_scores(*scores):
        seen = []
        weights, kept, rows = tuned(lambda each: seen.append(each) or scores[len(seen) - 1], 3)
        assert [(row.iteration, row.dev) for row in rows] == list(enumerate(scores, 1))
        np.testing.assert_array_equal(weights, seen[kept - 1])
        return kept, seen

    (first, seen), (second, again) = with_dev_scores(1, 3, 2), with_dev_scores(3, 1, 2)
    assert (first, second) == (2, 1)
    np.testing.assert_array_equal(seen, again)
