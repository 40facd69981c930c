"""The compiled loop makes the same moves as stepping a batch from Python does."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pytest
from systems import plain_text, train_briefly

from searncli.data import Corpus
from searncli.search import classifier_policy
from searncli.search.policy import run

SPACES = [
    ("pos", {}),
    ("ner", {"space": "word"}),
    ("chunk", {"space": "chunk"}),
    ("dep", {"space": "arc-hybrid"}),
    ("dep", {"space": "shift-reduce"}),
    ("const", {}),
]


@pytest.fixture(scope="module", params=SPACES, ids=lambda each: "-".join([each[0], *each[1].values()]))
def stage(request, tmp_path_factory):
    """A stage whose policy is a mixture of two members."""
    task, settings = request.param
    settings = settings | {"searn.beta": 0.5, "searn.keep": "last"}
    model = train_briefly(task, "searn", tmp_path_factory.mktemp(task) / "model", settings)
    return model._pipeline.stages[-1]


@pytest.mark.parametrize("members", [1, 2])
def test_the_compiled_loop_ends_in_the_states_that_stepping_ends_in(stage, members, monkeypatch):
    sentences = [line.split() for line in plain_text("pos").read_text(encoding="utf-8").splitlines()]
    problem = stage.problem(Corpus.of(form=[*sentences, [], ["alone"], list(chain(*sentences))[::-1]]))
    mixture = stage.predictor
    assert len(mixture.members) == 2
    if members == 1:
        mixture = replace(mixture, members=mixture.members[:1], shares=[1.0])
    stepped, compiled = problem.start(), problem.start()
    run(stepped, mixture.policy(problem), problem.seeds)
    monkeypatch.delattr(classifier_policy, "run")  # so that it cannot fall back on stepping
    classifier_policy.finish(compiled, mixture.policy(problem), problem.seeds)
    assert not np.array_equal(compiled.word_cells, problem.start().word_cells)
    np.testing.assert_array_equal(compiled.word_cells, stepped.word_cells)
    np.testing.assert_array_equal(compiled.headers, stepped.headers)
