"""`space: span`, and the bias between precision and recall. `test_contract.py` checks its oracle."""

import json
import random

import numpy as np
import pytest
from toys import ENTITIES

import searncli
from searncli import SearnError
from searncli.config import Config
from searncli.data import Corpus
from searncli.features.spelling import SPELLINGS
from searncli.search import beam
from searncli.search.state import DONE

SPAN = {"space": "span"}
FRAMES = [
    ("the mayor of {} spoke", lambda place: [[0, 13 + len(place), "PER"], [13, 13 + len(place), "LOC"]]),
    (
        "{} Harbour Trust paid",
        lambda place: [[0, len(place) + 14, "ORG"], [0, len(place) + 8, "LOC"], [0, len(place), "LOC"]],
    ),
    ("{} voted", lambda place: [[0, len(place), "LOC"], [0, len(place), "ORG"]]),
    ("nobody left {}", lambda place: [[12, 12 + len(place), "LOC"]]),
]


def documents(path, count, seed):
    chance, lines = random.Random(seed), []
    for _ in range(count):
        (text, spans), place = chance.choice(FRAMES), chance.choice(["Kiel", "Porto", "Lima", "New York"])
        lines.append(json.dumps({"text": text.format(place), "label": spans(place)}) + "\n")
    path.write_text("".join(lines))
    return path


@pytest.fixture(scope="module")
def nested(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nested")
    searncli.train("ner", documents(folder / "train", 200, 0), model=folder / "model", settings=SPAN, jobs=1)
    return searncli.load(folder / "model")


@pytest.fixture(scope="module")
def flat():
    return searncli.train(
        "ner", ENTITIES / "train.txt", dev=ENTITIES / "dev.txt", save=False, settings=SPAN, jobs=1
    )


def decoded(model, folder, content, **options):
    (folder / "input").write_text(content)
    model.decode(folder / "input", folder / "output", jobs=1, **options)
    return (folder / "output").read_text()


@pytest.mark.parametrize("width", [1, 4])
def test_spans_nest_three_deep_and_the_same_words_take_two_types(nested, tmp_path, width):
    report = searncli.evaluate(documents(tmp_path / "test", 20, 1), nested, beam=width, errors=True)
    assert (report.metrics["f1"], report.errors) == (100, [])


def test_a_format_with_one_layer_gets_the_outermost_spans_and_a_warning(nested, tmp_path, caplog):
    output = decoded(nested, tmp_path, "the mayor of Kiel spoke\n", output_format="columns")
    assert output.split()[1::2] == ["B-PER", "I-PER", "I-PER", "I-PER", "O"]
    assert "only the outermost" in caplog.text
    assert nested.predict([["the", "mayor", "of", "Kiel", "spoke"]]) == [{"ner": output.split()[1::2]}]


def test_n_best_lists_confidences_and_explanations_cover_nested_spans(nested, tmp_path):
    text = json.dumps({"text": "the mayor of Kiel spoke"})
    found = json.loads(decoded(nested, tmp_path, text, nbest=3, confidence=True))
    assert [(span["text"], span["confidence"] > 0.5) for span in found["spans"]] == [
        ("the mayor of Kiel", True),
        ("Kiel", True),
    ]
    assert (
        len(
            {
                json.dumps([span["label"] + span["text"] for span in each["spans"]])
                for each in found["sentences"]
            }
        )
        == 3
    )
    (explanation,) = nested.explain([["Kiel", "voted"]])
    assert [step.decision for step in explanation.steps][:3] == ["open", "extend", "type"]


def test_a_wrong_inner_span_has_a_low_confidence_inside_a_sure_one(nested, tmp_path):
    text = json.dumps({"text": "the mayor of Kiel spoke"})
    outer, inner, wrong = ("the mayor of Kiel", "PER"), ("Kiel", "LOC"), []
    for output in json.loads(decoded(nested, tmp_path, text, confidence=True, nbest=10))["sentences"]:
        found = {(span["text"], span["label"]): span["confidence"] for span in output["spans"]}
        if found.get(outer, 0) > 0.9:
            wrong += [confidence for span, confidence in found.items() if span not in (outer, inner)]
    assert wrong
    assert max(wrong) < 0.1


def test_no_sequence_of_moves_nests_spans_in_a_model_of_flat_ones(flat):
    state, chance = flat._pipeline.task.start(Corpus.of(form=[["w"] * 12] * 50)), np.random.default_rng(0)
    rows = np.arange(len(state))
    while len(rows := rows[state.next_decision(rows) != DONE]):
        for row in rows[:, None]:
            actions = state.legal(state.next_decision(row)[0], row)
            state.step(actions.decision, row, chance.choice(actions.moves, 1))
    spans = state.spans(flat._pipeline.task.types)
    assert len(spans) > 50
    assert (spans.start[1:] >= spans.end[:-1]).all()


def test_a_long_sentences_beam_finds_the_same_when_it_copies_only_disputed_cells(nested, monkeypatch):
    words = [("the mayor of New York spoke and Kiel voted " * 6).split()]
    expected = nested.predict(words, beam=3)
    monkeypatch.setattr(beam, "_LONG_BEAM", 0)
    assert nested.predict(words, beam=3) == expected


def test_given_labels_are_kept(flat, tmp_path):
    output = decoded(flat, tmp_path, "We\tB-ORG\nflew\tI-ORG\nto\tO\nLisbon\t_\n.\t_\n", keep_labels=True)
    assert output.split()[2::3] == ["B-ORG", "I-ORG", "O", "B-LOC", "O"]


def test_a_given_span_may_be_longer_than_any_in_training(flat, tmp_path):
    labels = ["B-ORG", *["I-ORG"] * 11]
    output = decoded(flat, tmp_path, "".join(f"of\t{label}\n" for label in labels), keep_labels=True)
    assert output.split()[2::3] == labels


def test_a_spans_words_share_one_confidence_and_a_given_outside_word_is_certain(flat, tmp_path):
    given = "Lisbon\tO\nsaw\t_\nthe\t_\nquiet\tB-ORG\nAnna\t_\nBerg\tI-ORG\nleave\t_\n"
    confidences = decoded(flat, tmp_path, given, keep_labels=True, confidence=True).split()[3::4]
    assert (confidences[0], len(set(confidences[3:6]))) == ("1.0000", 1)


def test_a_word_whose_span_is_opened_and_then_dropped_is_surely_outside(flat, tmp_path):
    """This bias opens a span at every word. The words stay outside only if dropping is likelier than not."""
    output = decoded(flat, tmp_path, "We then went on\n", confidence=True, settings={"bias": 1}).split()
    assert (set(output[1::3]), min(map(float, output[2::3])) > 0.3) == ({"O"}, True)


def test_the_oracle_of_partial_labels_agrees_with_brute_force():
    report = searncli.check_oracle("ner", max_length=4, settings={**SPAN, "data.partial": True})
    assert report.states > 0
    assert report.passed, str(report.counterexample)


@pytest.mark.parametrize(
    "settings", [SPAN, {"space": "word"}, {"method": "crf", "sgd.epochs": 2}], ids=["span", "word", "crf"]
)
def test_a_greater_bias_finds_more_spans_and_the_tuned_one_is_saved(tmp_path, settings):
    data, dev = ENTITIES / "dev.txt", ENTITIES / "test.txt"
    trained = searncli.train(
        "ner", data, dev=dev, model=tmp_path / "model", settings={**settings, "bias": "auto"}, jobs=1
    )
    model = searncli.load(tmp_path / "model")
    assert searncli.evaluate(dev, model).metrics == searncli.evaluate(dev, trained).metrics
    assert isinstance(model._pipeline.config.bias, float)
    assert (
        model._pipeline.with_settings(Config.of({"bias": "auto"}, "")).config.bias
        == model.inspect().config["bias"]
    )
    found = [
        searncli.evaluate(dev, model, settings={"bias": bias}).metrics["predicted"] for bias in (-100, 0, 3)
    ]
    assert 0 == found[0] < found[1] < found[2]


def test_what_the_space_cannot_do_is_refused():
    for settings, cause in ({"loss": "hamming"}, "F1 loss"), ({"method": "crf"}, "space=word"):
        with pytest.raises(SearnError, match=cause):
            searncli.train("ner", ENTITIES / "dev.txt", save=False, settings=SPAN | settings, jobs=1)


def test_the_spelling_script_tells_scripts_apart_where_outline_does_not():
    words = ["ソニー", "東京", "すし", "東京タワー", "Route66"]
    assert list(map(SPELLINGS["script"], words)) == [
        "<KATAKANA>",
        "<CJK>",
        "<HIRAGANA>",
        "<CJK><KATAKANA>",
        "Xxd",
    ]
    assert list(map(SPELLINGS["outline"], words)) == ["a", "a", "a", "a", "Xxd"]
