from itertools import product
from math import comb

import numpy as np
import pytest
from toys import SAMPLES, TREEBANK, every_truth, task_of

import searncli
from searncli.data import Column, Corpus
from searncli.data.dependencies import ROOT, read_heads
from searncli.runtime.random import seeds_of
from searncli.search.checkable import numbered_words
from searncli.search.exhaustive import Findings, check
from searncli.search.policy import OptimalPolicy, run
from searncli.search.protocols import move_name
from searncli.tasks.dependency.projectivity import Lowering, training_trees
from searncli.tasks.dependency.task import Dependencies, DependencySettings

SHIFT_REDUCE = {"space": "shift-reduce"}
QUICK = {"searn.iterations": 1, "tags": "given"}


def lowered(heads, labels, offsets):
    lowering = Lowering(labels.values)
    return lowering.heads(heads, labels.ids, offsets), lowering.relations(labels.ids)


def trees(*sentences):
    """From strings of `head:label` or `head`."""
    cells = [[cell.partition(":") for cell in sentence.split()] for sentence in sentences]
    heads, labels = ([[cell[place] or None for cell in each] for each in cells] for place in (0, 2))
    return numbered_words({"head": heads, "deprel": labels})


def crosses(heads):
    arcs = [sorted(arc) for arc in enumerate(heads)]  # the root's arc comes from position -1
    return any(a < c < b < d for (a, b), (c, d) in product(arcs, arcs))


def is_tree(heads):
    def reaches_root(word, steps):
        return word == ROOT or (steps > 0 and reaches_root(heads[word], steps - 1))

    return list(heads).count(ROOT) == 1 and all(reaches_root(word, len(heads)) for word in range(len(heads)))


@pytest.mark.parametrize("length", range(1, 7))
def test_the_generated_trees_are_all_the_projective_ones(length):
    _, truth = every_truth("dep", length)
    found = {tuple(row) for row in read_heads(truth).reshape(-1, length).tolist()}
    assert len(found) == len(truth) == comb(3 * length - 2, length - 1) // length
    assert all(is_tree(heads) and not crosses(heads) for heads in found)


@pytest.mark.parametrize("oracle", ["oracle", "paper_oracle"])
def test_the_reports_sentence_is_derived_move_by_move(oracle):
    words, truth = ["the", "man", "ate", "a", "big", "sandwich", "."], trees("2 3 0 6 6 3 3")
    task = task_of("dep", truth, SHIFT_REDUCE)
    steps = []

    def note(state, actions, scores, seeds):
        if actions.decision == 0:
            move = move_name(task, 0, actions.moves[scores.argmax()])
            under, top = (words[state.stacked(actions.rows, down)[0]] for down in (1, 0))
            arcs = {"left": f"{under} ← {top}", "right": f"{under} → {top}"}
            steps.append(arcs.get(move) or f"shift {words[state.front[0]]}")

    run(task.start(truth), OptimalPolicy(getattr(task, oracle)(truth)), seeds_of(0, np.arange(1)), note)
    assert steps == [
        *("shift the", "shift man", "the ← man", "shift ate", "man ← ate"),
        *("shift a", "shift big", "shift sandwich", "big ← sandwich", "a ← sandwich", "ate → sandwich"),
        *("shift .", "ate → ."),
    ]


def test_equation_5_first_fails_on_a_chain_of_three_words():
    example = searncli.check_oracle("dep", policy="report", max_length=3).counterexample
    assert (example.truth["head"], example.path) == (["0", "1", "2"], ["shift", "shift"])
    assert dict(zip(example.moves, example.chosen, strict=True))["right"]
    assert example.regrets == [2, 1, 0]  # left, right, shift
    assert searncli.check_oracle("dep", policy="report", max_length=2).suboptimal == 0


def test_equation_5_loses_arcs_on_334_of_the_728_trees_of_six_words():
    task, truth = every_truth("dep", 6, SHIFT_REDUCE)
    state, oracle = task.start(truth), task.paper_oracle(truth)
    run(state, OptimalPolicy(oracle), seeds_of(0, np.arange(len(truth))))
    assert (np.count_nonzero(oracle.loss(state)), len(truth)) == (334, 728)


@pytest.mark.parametrize(
    ("tree", "loss"),
    [("0 1 4 5 1", "directed"), ("0 5 4 5 6 7 1", "undirected")],
    ids=["a buffered word has lost its dependent", "a run of the buffer is best joined backwards"],
)
def test_the_table_is_exact_where_a_simpler_one_is_not(tree, loss):
    truth, findings = trees(tree), Findings()
    task = task_of("dep", truth, SHIFT_REDUCE | {"loss": loss})
    check(task, task.oracle(truth), truth, findings)
    assert (findings.states > 0, findings.counterexamples) == (True, {})


def test_arc_hybrid_refuses_undirected_loss_and_names_shift_reduce():
    with pytest.raises(searncli.SearnError, match="shift-reduce"):
        searncli.check_oracle("dep", settings={"space": "arc-hybrid", "loss": "undirected"})


def test_lifting_leaves_no_crossing_arc_and_lowering_leaves_a_tree():
    every = [heads for heads in product(range(-1, 5), repeat=5) if is_tree(heads)]
    truth = trees(*(" ".join(f"{head + 1}:{'abcde'[n]}" for n, head in enumerate(heads)) for heads in every))
    heads, labels = training_trees(truth)
    restored, plain = lowered(heads, labels, truth.offsets)
    assert plain.strings() == list("abcde") * 5**4
    for true, lifted, back in zip(every, heads.reshape(-1, 5), restored.reshape(-1, 5), strict=True):
        assert is_tree(lifted)
        assert is_tree(back)
        assert not crosses(lifted)
        assert crosses(true) or tuple(lifted) == true
        # With distinct relations, a single lifted arc always finds its way back.
        assert np.count_nonzero(lifted != true) > 1 or tuple(back) == true


def test_a_lifted_label_whose_head_is_nowhere_stays_where_it_is():
    heads, labels = lowered(np.array([ROOT, 0]), Column.of(["root", "obj\tnsubj"]), np.array([0, 2]))
    assert (heads.tolist(), labels.strings()) == ([ROOT, 0], ["root", "obj"])


def malt(path, truth):
    labels = truth.sentences("deprel")
    lines = [
        "".join(
            f"w{n}\tT{n}\t{head}" + f"\t{label}" * (label != "_") + "\n"
            for n, (head, label) in enumerate(pairs)
        )
        for pairs in map(zip, truth.sentences("head"), labels)
    ]
    path.write_text("\n".join(lines))
    return path


def test_unreachable_counts_the_trees_that_do_not_come_back(tmp_path):
    # Projective; crossing, and recoverable; crossing, where a nearer word has the head's relation; two roots.
    truth = trees("2:a 0:root", "3:x 0:root 2:b", "4:x 0:root 2:b 2:b", "0:root 0:root")
    report = searncli.check_oracle("dep", malt(tmp_path / "in", truth), max_length=1)
    assert [place.rpartition(":")[2] for place in report.unreachable] == ["8", "13"]


@pytest.mark.parametrize("space", ["arc-hybrid", "shift-reduce"])
@pytest.mark.parametrize("tree", ["3:x 0:top 2:b", "2 0 2"], ids=["crossing", "unlabelled"])
def test_a_tree_from_malt_tab_is_learned_and_written_back(tmp_path, space, tree):
    data = malt(tmp_path / "train", trees(*[tree] * 12))
    model = searncli.train("dep", data, model=tmp_path / "m", settings=QUICK | {"space": space}, jobs=1)
    model.decode(data, tmp_path / "out")
    rows = [line.split("\t") for line in (tmp_path / "out").read_text().splitlines()[:3]]
    assert " ".join(":".join(row[-2:]).removesuffix(":_") for row in rows) == tree
    assert searncli.evaluate(data, tmp_path / "out", task="dep").metrics["las"] == 100


def test_several_roots_are_trained_on_and_predictions_have_one(tmp_path):
    data = malt(tmp_path / "train", trees(*["0:top 1:a 0:top"] * 12))
    model = searncli.train("dep", data, model=tmp_path / "m", settings=QUICK, jobs=1)
    (parsed,) = model.predict([["w0", "w1", "w2"]])
    assert (parsed["head"], parsed["deprel"]) == (["0", "1", "1"], ["top", "a", "dep"])
    assert searncli.evaluate(data, model).metrics["uas"] == pytest.approx(200 / 3)


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ("0 3 2", r"train:2: .*cycle"),
        ("0 2", r"train:2: .*cycle"),
        ("0 1 4", r"train:3: the head is '4'"),
        ("0 1 _", "train:3: "),
    ],
)
def test_a_tree_that_cannot_be_read_is_an_error_with_its_line(tmp_path, tree, message):
    with pytest.raises(searncli.SearnError, match=message):
        searncli.train("dep", malt(tmp_path / "train", trees(tree)), model=tmp_path / "m", jobs=1)


@pytest.fixture(scope="module")
def parser(tmp_path_factory):
    path = tmp_path_factory.mktemp("dep") / "dep.searn"
    return searncli.train("dep", TREEBANK / "train.conllu", dev=TREEBANK / "dev.conllu", model=path, jobs=1)


@pytest.mark.parametrize("beam", [1, 4])
def test_any_words_come_out_as_one_tree_with_the_roots_label(parser, beam):
    random, words = np.random.default_rng(0), (SAMPLES / "input.txt").read_text().split()
    sentences = [random.choice(words, length).tolist() for length in range(1, 40)]
    for parsed in parser.predict(sentences, beam=beam):
        assert is_tree([int(head) - 1 for head in parsed["head"]])
        assert [head == "0" for head in parsed["head"]] == [label == "root" for label in parsed["deprel"]]


def test_the_parse_of_plain_text_passes_uds_validator(parser, tmp_path):
    from udtools.validator import Validator

    parser.decode(SAMPLES / "input.txt", tmp_path / "out.conllu")
    assert Validator(lang="ud", level=2, output=None).validate_files([str(tmp_path / "out.conllu")]).passed()


def test_scores_equal_those_of_the_conll_2018_scorer(parser, tmp_path):
    from udtools.udeval import evaluate, load_conllu_file

    gold, predicted = TREEBANK / "test.conllu", tmp_path / "out.conllu"
    parser.decode(gold, predicted, retag=True)
    theirs = evaluate(*(load_conllu_file(str(path)) for path in (gold, predicted)))
    ours = searncli.evaluate(gold, predicted, task="dep")
    assert 50 < ours.metrics["las"] < ours.metrics["uas"] < 100
    assert (ours.metrics["uas"], ours.metrics["las"]) == pytest.approx(
        (100 * theirs["UAS"].f1, 100 * theirs["LAS"].f1)
    )
    assert "tags:predicted" in ours.signature


def test_a_models_scores_can_leave_out_punctuation(parser):
    reports = [
        searncli.evaluate(TREEBANK / "test.conllu", parser, settings={"eval.punctuation": flag})
        for flag in (True, False)
    ]
    assert ["punct" in report.labels and report.labels["punct"]["gold"] > 0 for report in reports] == [
        True,
        False,
    ]


def test_lemmas_and_features_are_used_where_given_and_not_needed(tmp_path):
    def sentence(case):  # only the first word's case tells its relation
        label = {"Nom": "nsubj", "Acc": "obj", None: "_"}[case]
        feats = f"Case={case}" if case else "_"
        return f"1\tx\t_\tNOUN\t_\t{feats}\t2\t{label}\t_\t_\n2\ty\t_\tVERB\t_\t_\t0\troot\t_\t_\n\n"

    (tmp_path / "train").write_text((sentence("Nom") * 2 + sentence("Acc")) * 60)
    model = searncli.train("dep", tmp_path / "train", model=tmp_path / "m", settings=QUICK, jobs=1)
    (tmp_path / "in").write_text(sentence("Acc") + sentence("Nom") + sentence(None))
    model.decode(tmp_path / "in", tmp_path / "out")
    rows = [line.split("\t") for line in (tmp_path / "out").read_text().splitlines()]
    assert [row[7] for row in rows[::3]] == ["obj", "nsubj", "nsubj"]


@pytest.mark.parametrize(
    ("sentences", "words", "system"),
    [(1000, 100, "shift-reduce"), (1001, 100, "arc-hybrid"), (1, 301, "arc-hybrid")],
)
def test_the_default_system_is_shift_reduce_where_its_oracle_is_affordable(sentences, words, system):
    chain = {"form": ["w"] * words, "head": list(map(str, range(words))), "deprel": ["dep"] * words}
    truth, settings = (
        Corpus.of(**{role: [row] * sentences for role, row in chain.items()}),
        DependencySettings(),
    )
    roles = ("head", "deprel")
    assert Dependencies(settings, roles, Dependencies.prepare(settings, roles, truth)).space == system
