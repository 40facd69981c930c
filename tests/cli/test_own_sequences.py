"""A user's class whose output is a sequence of its own length, and the example that pronounces words."""

import json
import runpy
import sys
from itertools import product
from pathlib import Path

import pytest

import searncli
from searncli.metrics.sequences import edit_distance

EXAMPLE = Path(__file__).parent.parent.parent / "examples" / "phonemes"
# The data writes a twice, b once and c never, so an output may be longer than its input, shorter, or empty.
REPEATING = """
class Repeating:
    one_label_per_word = False
    moves = ("0", "1", "2")

    def __init__(self, letters):
        self.letters = letters

    def start(self):
        return ()

    def legal(self, state):
        return self.moves if len(state) < len(self.letters) else ()

    def step(self, state, move):
        return (*state, int(move))

    def features(self, state):
        return [self.letters[len(state)]]

    def output(self, state):
        return [letter.upper() for letter, count in zip(self.letters, state) for _ in range(count)]

    def optimal(self, state, truth):
        return str(min(truth.count(self.letters[len(state)].upper()), 2))
"""
LOSS = """
    def loss(self, output, truth):
        return len(self.letters) * (output != truth)
"""
WRITTEN = {"a": ["A", "A"], "b": ["B"], "c": []}
WORDS = ["a", "b", "c", "ab", "ba", "ac", "ca", "bc", "cb", "abc", "cab", "bca"]
LISTS = [(list(word), [token for letter in word for token in WRITTEN[letter]]) for word in WORDS]
PAIRS = [(" ".join(source), " ".join(output)) for source, output in LISTS]
TASK = "--task", "repeating:Repeating"


def lines(path, texts):
    Path(path).write_text("".join(f"{text}\n" for text in texts))
    return path


def train(searn, data="pairs.tsv", *more):
    return searn("train", *TASK, "--train", data, "--dev", data, "--jobs", 1, *more)


def scores(searn, *arguments):
    outcome = searn("eval", *TASK, *arguments, "--json")
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


@pytest.fixture
def write(searn, monkeypatch):
    """Writes the task's module with a change, and forgets any that was imported."""
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    lines("pairs.tsv", map("\t".join, PAIRS))

    def write(old="", new="", more=""):
        assert old in REPEATING
        Path("repeating.py").write_text(REPEATING.replace(old, new) + more)
        sys.modules.pop("repeating", None)

    write()
    yield write
    sys.modules.pop("repeating", None)


def test_outputs_of_any_length_are_learned_decoded_and_scored(searn, write):
    assert train(searn).status == 0
    lines("new.txt", ["c b a", "", "c"])
    for search in [(), ("--beam", 3)]:
        assert searn("decode", *TASK, "new.txt", *search).out == "B A A\n\n\n"
    listed = searn("decode", *TASK, lines("one.txt", ["a"]), "--nbest", 5).out.splitlines()
    outputs = [line.split(" ||| ")[1] for line in listed]
    assert (outputs[0], sorted(outputs)) == ("A A", ["", "A", "A A"])
    assert "move  →  2" in searn("explain", *TASK, "one.txt").out
    lines("gold.tsv", ["c b a\tB A", "", "c\t"])  # the model writes one A too many
    expected = {"loss": 0.5, "exact_match": 50, "error_rate": 50, "edits": 1, "tokens": 2, "sentences": 2}
    assert scores(searn, "gold.tsv").items() >= expected.items()
    for options in [(), ("--confidence",), ("--output-format", "jsonl")]:
        searn("decode", *TASK, "new.txt", "--output", "found", *options)
        assert scores(searn, "gold.tsv", "found").items() >= expected.items()
    assert json.loads(Path("found").read_text().splitlines()[0])["output"] == "B A A"


def test_every_form_of_the_data_gives_the_same_model(searn, write):
    train(searn)
    lines("inputs", [source for source, _ in PAIRS])
    lines("outputs", [output for _, output in PAIRS])
    for data in [
        "inputs,outputs",
        lines("bars.txt", map(" ||| ".join, PAIRS)),
        lines("texts.jsonl", [json.dumps({"text": a, "output": b}) for a, b in PAIRS]),
        lines("lists.jsonl", [json.dumps({"tokens": a, "output": b}) for a, b in LISTS]),
    ]:
        assert train(searn, data, "--model", "other").status == 0
        assert Path("other").read_bytes() == Path("model.searn").read_bytes(), data


@pytest.mark.parametrize("pairs", [PAIRS, LISTS], ids=["lines", "lists"])
def test_python_takes_pairs(searn, write, pairs):
    model = searncli.train(TASK[1], pairs, dev=pairs, save=False, jobs=1)
    assert model.predict([["b", "a"], []]) == [{"output": ["B A A"]}, {"output": [""]}]
    assert model.predict([("b", "a")]) == [{"output": ["B A A"]}]  # two tokens, and no pair
    assert model.predict(pairs) == [{"output": [output]} for _, output in PAIRS]
    assert searncli.evaluate(pairs, model).metrics["exact_match"] == 100
    assert searncli.evaluate(pairs, [("a", "A"), *pairs[1:]], task=TASK[1]).metrics["edits"] == 1
    found = [(pair[0], each["output"]) for pair, each in zip(pairs, model.predict(pairs), strict=True)]
    assert searncli.evaluate(pairs, found, task=TASK[1]).metrics["exact_match"] == 100
    with pytest.raises(searncli.SearnError, match=r"sentence 2: .* is no pair"):
        searncli.train(TASK[1], [pairs[0], (["a b"], ["A"])], save=False)


def test_the_class_s_own_loss_scores_and_compares_and_errors_are_edits(searn, write):
    write(more=LOSS)
    lines("gold.tsv", ["a b c\tA A B", "", "b a\tB A A"])
    lines("new.txt", ["A A B", "", "C A"])
    lines("old.txt", ["A B", "", "B A A"])
    found = scores(searn, "gold.tsv", "new.txt", "--baseline", "old.txt", "--errors", "--report", "page.html")
    assert (found["loss"], found["baseline"]["difference"]) == (2 / 2, 3 / 2 - 2 / 2)
    assert sum(each["count"] for each in found["errors"]) == found["edits"] == 2
    assert {example["line"] for each in found["errors"] for example in each["examples"]} == {3}
    assert "b a" in Path("page.html").read_text()


def test_a_prediction_that_is_out_of_step_is_refused(searn, write):
    assert searn("eval", *TASK, "pairs.tsv", lines("short", ["A A"])).refused("short has 1 outputs", "has 12")
    lines("reversed", map("\t".join, PAIRS[::-1]))
    assert searn("eval", *TASK, "pairs.tsv", "reversed").refused("reversed:1", "the word is 'b'")


def test_the_oracle_check_finds_a_policy_that_is_right_only_on_the_data(searn, write):
    def check(data):
        return json.loads(searn("oracle-check", *TASK, data, "--max-length", 2, "--json").out)

    found = check(lines("more.tsv", ["a b\tA A B", "b\tB B B"]))
    assert (found["states"] > 0, found["suboptimal"], found["unreachable_at"]) == (True, 0, ["more.tsv:2"])
    assert (
        check(lines("twice.tsv", ["b b\tB B"]))["suboptimal"] > 0
    )  # it counts both letters' tokens for each


@pytest.mark.parametrize(
    ("texts", "phrases"),
    [
        (["a\tA A", "b B"], ["bad:2", "has no tab"]),
        (["a\tA A\tA"], ["bad:1", "3 fields"]),
        (["a\tA A", "", "\tB"], ["bad:3", "has no input"]),
        (["a\t"], ["no line has an output"]),
        (['{"text": "a", "output": "A"}', '{"text": "a", "output": [1]}'], ["bad:2", "not a pair"]),
        ([], ["the file is empty"]),
    ],
)
def test_bad_data_is_pointed_at(searn, write, texts, phrases):
    outcome = train(searn, lines("bad", texts))
    assert outcome.refused(*phrases), outcome.err


@pytest.mark.parametrize(
    ("old", "new", "phrase"),
    [
        ("letter.upper() for", "letter + ' x' for", "none empty or with a space"),
        ("= False", "= 0", "must be True or False"),
        ("self, letters", "self, letters, stress", "no column stress"),
    ],
)
def test_a_mistake_in_the_class_is_pointed_at(searn, write, old, new, phrase):
    write(old, new)
    outcome = train(searn)
    assert outcome.refused(phrase), outcome.err


def test_a_model_refuses_a_class_with_the_other_kind_of_output(searn, write):
    train(searn)
    write("= False", "= True")
    assert searn("decode", *TASK, "pairs.tsv").refused("trained with one_label_per_word = False")


@pytest.mark.parametrize("text", ["b a\tA", "b a ||| A", '{"text": "b a", "output": "A"}'])
def test_the_outputs_in_a_file_of_pairs_are_not_decoded_as_input(searn, write, text):
    write()
    train(searn)
    assert searn("decode", *TASK, lines("input", [text]), "--output-format", "text").out == "B A A\n"


@pytest.mark.parametrize(
    ("one", "other", "distance"),
    [("kitten", "sitting", 3), ("intention", "execution", 5), ("", "abc", 3), ("ab", "ba", 2), ("", "", 0)],
)
def test_edit_distances_are_the_textbook_ones(one, other, distance):
    assert edit_distance(one, other) == edit_distance(other, one) == distance


@pytest.mark.parametrize("truth", ["T AE K S", "K S", "AH T K T S S EH", "Z"])
def test_the_example_s_costs_are_the_least_edit_distances_even_to_a_truth_out_of_reach(truth):
    example, truth = runpy.run_path(str(EXAMPLE / "pronouncing.py")), tuple(truth.split())
    task = example["Pronouncing"]("taxe")
    ends = {end: edit_distance(truth, task.output(end)) for end in product(*map(example["choices"], "taxe"))}
    for state in {end[:length] for end in ends for length in range(4)}:
        for move, cost in task.costs(state, truth).items():
            assert cost == min(loss for end, loss in ends.items() if end[: len(state) + 1] == (*state, move))
