import numpy as np
import pytest
from toys import SAMPLES, TREEBANK, every_truth, task_of

import searncli
from searncli.search.checkable import numbered_words
from searncli.search.policy import all_legal_actions
from searncli.search.protocols import move_name

TREES = SAMPLES / "trees"
ROW = np.arange(1)
CLAUSE = "(S(NP* * *) (VP*))"
WORDS = "shift, no label, shift, no label, shift, no label"


def after(tree, moves, **settings):
    """Return the task, its oracle, and the state and legal actions that these moves lead to."""
    truth = numbered_words({"tree": [tree.split()]})
    task = task_of("const", truth, settings)
    state = task.start(truth.without(["tree"]))
    for move in moves.split(", "):
        (decision,) = state.next_decision(ROW)
        state.step(decision, ROW, np.array([task.decisions[decision].classes.index(move)]))
    return task, task.oracle(truth), state, next(all_legal_actions(state, ROW), None)


def costs(tree, moves):
    task, oracle, state, actions = after(tree, moves, f1_smoothing=0)
    names = [move_name(task, actions.decision, move) for move in actions.moves]
    return dict(zip(names, oracle.costs(state, actions), strict=True))


def test_three_children_make_one_phrase_in_whichever_order_they_are_combined():
    keys = []
    for start in (
        f"{WORDS}, combine, no label",
        "shift, no label, shift, no label, combine, no label, shift, no label",
    ):
        task, _, state, actions = after(CLAUSE, f"{start}, combine, NP, shift, VP, combine, S")
        assert (task.output(state)["tree"].strings(), actions) == (CLAUSE.split(), None)
        keys.append(state.key(0))
    assert keys[0] == keys[1]


def test_shifting_past_a_phrases_end_loses_it():
    assert costs(CLAUSE, WORDS) == pytest.approx({"shift": 1 - 2 * 2 / (3 + 2), "combine": 0})


def test_a_chain_gets_credit_for_each_bracket_that_it_shares():
    assert costs("(S(VP*)) (VP*)", "shift") == pytest.approx(
        {"no label": 1 - 2 * 1 / (3 + 1), "VP": 1 - 2 * 2 / (3 + 2), "S VP": 0}
    )


def test_of_two_orders_of_a_chain_the_policy_favours_the_true_one():
    _, oracle, state, actions = after("(VP(S*)) (S(VP*))", "shift")
    assert oracle.costs(state, actions)[1:] == pytest.approx([0, 0])
    assert oracle.favourites(state, actions).tolist() == [False, False, True]  # no label, S VP, VP S


def test_features_see_the_edges_of_a_span_and_of_its_outer_children():
    task, _, state, actions = after(CLAUSE, f"{WORDS}, combine, no label, combine, NP, shift, VP, combine")
    context, schema = state.context(actions), task.schema
    slots = {name: context.slots[0, own.start] for name, own in schema.slots.items()}
    places = {name: slots[name] for name in ("s0", "l0", "r0", "e0", "s1", "b")}
    assert places == {"s0": 0, "l0": 2, "r0": 3, "e0": 3, "s1": -1, "b": -1}
    marks, labels = dict(zip(schema.marks, context.cells.T, strict=False)), schema.marks["opens"]
    assert (labels[marks["closes"][2]], labels[marks["opens"][3]]) == ("NP", "VP")
    facts = [schema.facts[name][slots[name]] for name in ("label0", "size0", "children0")]
    assert facts == ["no label", "4", "2"]


def test_the_check_sees_every_tree():
    # 11 and 45 are the little Schröder numbers; the top span, and at length 4 each word, may have a label.
    assert [len(every_truth("const", length)[1]) for length in (4, 5)] == [11 * 2 * 2**4, 45 * 2]


def test_every_sample_tree_can_be_reached():
    assert searncli.check_oracle("const", TREES / "train.ptb", max_length=1).unreachable == []


@pytest.fixture(scope="module")
def parser(tmp_path_factory):
    model = tmp_path_factory.mktemp("const") / "model"
    return searncli.train("const", TREES / "train.ptb", dev=TREES / "dev.ptb", model=model, jobs=1)


@pytest.mark.parametrize("beam", [1, 4])
def test_text_becomes_trees_that_read_back_and_parse_the_same(parser, tmp_path, beam):
    text, trees, again = (tmp_path / name for name in ("text", "trees", "again"))
    text.write_text("( The dog ) barks :-)\n\nYes\n")
    parser.decode(text, trees, beam=beam)
    first, empty, last = trees.read_text().splitlines()
    assert (first.count(" -LRB-)"), first.count(" :--RRB-)"), empty) == (1, 1, "")
    parser.decode(trees, again, beam=beam)
    assert again.read_text().splitlines() == [first, last]


@pytest.mark.parametrize("format", ["ptb", "columns"])
def test_the_output_scores_as_the_model_does(parser, tmp_path, format):
    gold, output = TREES / "test.ptb", tmp_path / "output"
    parser.decode(gold, output, output_format=format)
    metrics = searncli.evaluate(gold, output, task="const").metrics
    assert metrics == searncli.evaluate(gold, parser).metrics
    assert metrics["f1"] > 70


def test_a_column_of_brackets_can_be_trained_on(parser, tmp_path):
    parser.decode(TREES / "train.ptb", tmp_path / "columns", output_format="columns")
    model = searncli.train("const", tmp_path / "columns", model=tmp_path / "model", jobs=1)
    assert searncli.evaluate(TREES / "train.ptb", model).value("f1") > 70


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (SAMPLES / "chunk/train.txt", "not a part of a tree"),
        (TREEBANK / "train.conllu", "no word has a value"),
    ],
)
def test_data_without_trees_is_refused(tmp_path, data, cause):
    with pytest.raises(searncli.SearnError, match=cause):
        searncli.train("const", data, model=tmp_path / "model", jobs=1)
