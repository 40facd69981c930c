"""Each score-based method, from the command line."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from toys import CHUNKS, ENTITIES, SAMPLES, TREEBANK

TEXT = SAMPLES / "input.txt"
# Each task's files and metric.
DATA = {
    "pos": (TREEBANK, "conllu", "accuracy"),
    "chunk": (CHUNKS, "txt", "f1"),
    "ner": (ENTITIES, "txt", "f1"),
    "dep": (TREEBANK, "conllu", "uas"),
}
RECIPES = [
    "pos method=hmm",
    "chunk method=hmm",
    "pos method=crf objective=log",
    "pos method=crf objective=perceptron",
    "pos method=crf objective=hinge cost=zero-one",
    "pos method=crf objective=softmax-margin features.extend=[[w-1.label,w.case]]",
    "chunk method=crf objective=hinge",
    "ner method=crf objective=softmax-margin cost=zero-one l1=0.01",
    "ner method=crf objective=mert",
    "dep method=arc-factored objective=log",
    "dep method=arc-factored objective=hinge",
    "dep method=arc-factored objective=mert",
]


def train(searn, recipe, model, seed=0):
    task, *settings = recipe.split()
    folder, suffix, _ = DATA[task]
    settings += [] if "method=hmm" in settings else ["sgd.epochs=3"]
    done = searn(
        *("train", "--task", task, "--model", model, "--seed", seed, "--jobs", 1, "--set", "tags=given"),
        *("--train", folder / f"train.{suffix}", "--dev", folder / f"dev.{suffix}"),
        *(f"--set={each}" for each in settings),
    )
    assert done.status == 0, done.err
    return Path(model).read_bytes()


def rows(text):
    return tuple(line for line in text.splitlines() if line and not line.startswith("#"))


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_method_trains_repeatably_and_decodes_scores_and_lists(searn, recipe):
    task = recipe.split()[0]
    folder, suffix, metric = DATA[task]
    assert train(searn, recipe, "model.searn") == train(searn, recipe, "again.searn")

    test = folder / f"test.{suffix}"
    assert searn("decode", test, "--output", "predicted").status == 0
    direct = json.loads(searn("eval", "--model", "model.searn", test, "--json").out)[metric]
    assert json.loads(searn("eval", "--task", task, test, "predicted", "--json").out)[metric] == direct
    assert direct > 50  # no constant answer comes near

    best = searn("decode", TEXT).out.split("\n\n")[:-1]
    listed = searn("decode", TEXT, "--nbest", 3).out.split("\n\n")[:-1]
    scores = [float(re.search("# score = (.*)", each)[1]) for each in listed]
    assert len(best) == len(TEXT.read_text().splitlines())
    assert list(map(rows, listed[::3])) == list(map(rows, best))
    assert len(set(map(rows, listed))) == 3 * len(best)
    assert all(scores[n] >= scores[n + 1] >= scores[n + 2] for n in range(0, len(scores), 3))


def test_another_seed_gives_other_weights(searn):
    outputs = []
    for seed in (0, 1):
        train(searn, "pos method=crf", "model.searn", seed)
        outputs.append(searn("decode", TEXT, "--nbest", 1).out)
    assert outputs[0] != outputs[1]


@pytest.mark.parametrize("recipe", ["pos method=hmm", "pos method=crf", "dep method=arc-factored"])
def test_empty_lines_and_single_words_are_decoded(searn, recipe):
    train(searn, recipe, "model.searn")
    for text in ("", "\n\n", "\nHello\n\nThey left\n"):
        Path("in.txt").write_text(text)
        for inference in ("dp", "ilp"):
            done = searn("decode", "in.txt", f"--set=inference={inference}")
            assert (done.status, [row.split()[1] for row in rows(done.out)]) == (0, text.split())
            listed = searn("decode", "in.txt", f"--set=inference={inference}", "--nbest", 2)
            words = Counter(row.split()[1] for row in rows(listed.out))
            assert (listed.status, words["They"]) == (0, 2 * text.count("They"))
