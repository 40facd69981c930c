"""An n-best list that fits its beam starts with the output of plain decoding."""

from dataclasses import replace

import numpy as np
import pytest
from systems import SYSTEMS, plain_text, train_briefly

from searncli.data import Corpus
from searncli.structured.scorer import LinearPartScorer


@pytest.fixture(scope="module", params=SYSTEMS, ids="-".join)
def trained(request, tmp_path_factory):
    """The last stage of a model, and some sentences with all the columns that it reads."""
    task, method = request.param
    settings = {"searn.beta": 0.5} if method == "searn" else {}  # a mixture of two members
    pipeline = train_briefly(task, method, tmp_path_factory.mktemp(task) / "model", settings)._pipeline
    lines = plain_text(task).read_text(encoding="utf-8").splitlines()
    # Backwards, a sentence is hard enough for the searches to disagree.
    corpus = Corpus.of(form=[line.split()[::step] for line in lines for step in (1, -1)])
    for stage in pipeline.stages[:-1]:
        corpus = corpus.with_layers(stage.predict(corpus))
    return pipeline.stages[-1], corpus


def variants(stage):
    """Yield the stage, with a narrow cube for a PCFG. For SEARN, one uses a beam and one ignores it."""
    if stage.config.general.method == "pcfg":
        yield replace(stage, config=stage.config.changed("inference", inference="cube").changed("cube", k=1))
    if not hasattr(stage.predictor, "sharpness"):
        yield stage
        return
    for sharpness in 1.0, None:
        yield replace(stage, predictor=replace(stage.predictor, sharpness=sharpness))


def outputs(corpus, columns):
    labelled = corpus.only(["form"]).with_layers(columns)
    return [repr(each) for each in zip(*map(labelled.sentences, columns), strict=True)]


@pytest.mark.parametrize(("beam", "count"), [(1, 1), (3, 2), (3, 3)])
def test_a_list_that_fits_the_beam_starts_with_the_plain_output(trained, beam, count):
    stage, corpus = trained
    for each in variants(stage):
        found = each.n_best(corpus, beam, count)
        listed = outputs(corpus.take(found.sentence), found.layers)
        firsts = np.searchsorted(found.sentence, np.arange(len(corpus)))
        assert [listed[row] for row in firsts] == outputs(corpus, each.predict(corpus, beam))
        assert len(set(zip(found.sentence, listed, strict=True))) == len(listed)
        assert np.bincount(found.sentence).max() == count


@pytest.mark.parametrize("trained", [("pos", "searn")], indirect=True, ids="-".join)
def test_the_greedy_output_has_the_score_that_a_beam_gives_it(trained):
    stage, corpus = trained
    scores = []
    for each in variants(stage):
        found = each.n_best(corpus, 5, 5)
        listed = outputs(corpus.take(found.sentence), found.layers)
        scores.append(dict(zip(zip(found.sentence, listed, strict=True), found.score, strict=True)))
    by_beam, greedy_first = scores
    shared = by_beam.keys() & greedy_first.keys()
    assert len(shared) > 4 * len(corpus)
    assert [greedy_first[key] for key in shared] == pytest.approx([by_beam[key] for key in shared])


@pytest.mark.parametrize("inference", ["dp", "ilp"])
@pytest.mark.parametrize("trained", [("pos", "crf"), ("dep", "arc-factored")], indirect=True, ids="-".join)
def test_when_all_outputs_tie_a_list_starts_with_the_plain_one(trained, monkeypatch, inference):
    totals = LinearPartScorer._totals
    monkeypatch.setattr(LinearPartScorer, "_totals", lambda *both: list(map(np.zeros_like, totals(*both))))
    stage, corpus = trained
    stage, corpus = (
        replace(stage, config=stage.config.changed("inference", inference=inference)),
        corpus.take(np.arange(2)),
    )
    found = stage.n_best(corpus, 3, 3)
    listed = outputs(corpus.take(found.sentence), found.layers)
    assert [listed[0], listed[3]] == outputs(corpus, stage.predict(corpus, 3))
