"""A model reads words that are written otherwise than its training data: in case, quotes and final stops."""

import re
from itertools import product

import pytest
from systems import SYSTEMS, brief_settings, labelled
from toys import ENTITIES

import searncli

RECASINGS = [str.lower, str.upper, str.title]
LABELLERS = [system for system in SYSTEMS if system[0] != "mt"]


def tokens(text):
    return [
        {"form": word, "label": label or "O"}
        for word, _, label in (each.partition("/") for each in text.split())
    ]


def labels(model, *sentences):
    return model.predict([each.split() for each in sentences])


def spans(model, sentence):
    return [(span.text, span.label) for span in model(sentence.split()).spans]


def trained(frames, names, task="ner", **settings):
    data = [tokens(frame.format(name)) for frame, name in product(frames, names)]
    return searncli.train(task, data, save=False, jobs=1, settings=settings)


@pytest.mark.parametrize(("task", "method"), LABELLERS)
def test_each_system_reads_lower_case_capitals_and_title_case_alike(task, method, tmp_path):
    data, model = labelled(task, "dev"), tmp_path / "model"
    searncli.train(task, data, dev=data, model=model, settings=brief_settings(method), jobs=1)
    loaded, sentence = searncli.load(model), "the old farmer sold his horse in the market ."
    lower, upper, title = labels(loaded, *(recased(sentence) for recased in RECASINGS))
    # A parser reads case a little, so only its tags are compared.
    role = {"pos": "upos", "dep": "upos", "const": "xpos", "rel": "ner", "intent": "ner"}.get(task, task)
    assert lower[role] == upper[role] == title[role]


@pytest.mark.parametrize("recased", RECASINGS)
def test_a_model_of_cased_text_scores_as_one_of_lower_case_does(recogniser, recased, tmp_path):
    def written(name, change):
        text = (ENTITIES / name).read_text(encoding="utf-8")
        (tmp_path / name).write_text(
            re.sub(r"(?m)^[^-\s]\S*", lambda word: change(word[0]), text), encoding="utf-8"
        )
        return tmp_path / name

    data, dev = written("train.txt", str.lower), written("dev.txt", str.lower)
    caseless = searncli.train("ner", data, dev=dev, save=False, jobs=1, settings={"searn.iterations": 1})
    wanted = searncli.evaluate(written("test.txt", str.lower), caseless).value("f1")
    assert searncli.evaluate(written("test.txt", recased), recogniser).value("f1") >= wanted - 3 > 30


@pytest.mark.parametrize(
    ("frame", "name", "shouted"),
    [
        ("Мы едем в {} завтра .", "Казань", "МЫ ЕДЕМ В КАЗАНЬ ЗАВТРА ."),  # noqa: RUF001
        ("Πάμε στην {} αύριο .", "Αθήνα", "ΠΑΜΕ ΣΤΗΝ ΑΘΗΝΑ ΑΥΡΙΟ ."),  # noqa: RUF001
        ("Wir fahren nach {} heute .", "Gießen", "WIR FAHREN NACH GIESSEN HEUTE ."),
        ("Yarın {} çok güzel .", "İzmir", "YARIN İZMİR ÇOK GÜZEL ."),  # noqa: RUF001
    ],
)
def test_capitals_are_read_in_any_cased_script(frame, name, shouted):
    others = [name.lower()[::-1] + ending for ending in "abcdefghijkl"]
    model = trained([frame], [f"{name}/B-LOC"] * 12 + others)
    assert [label for _, label in spans(model, shouted)] == ["LOC"]
    assert spans(model, shouted)[0][0] in shouted.split()


def test_sentences_of_every_case_decode_together_as_they_do_alone(recogniser, tmp_path):
    lines = ["Anna flew to Lisbon .", "anna flew to lisbon .", "We met Edric .", "WE LEFT BERLIN TODAY ."]

    def decoded(some):
        (tmp_path / "input").write_text("".join(f"{line}\n" for line in some))
        recogniser.decode(
            tmp_path / "input", tmp_path / "output", nbest=3, confidence=True, output_format="jsonl"
        )
        return re.sub(r'"(id|sent_id)": "?\d+"?', "", (tmp_path / "output").read_text())

    assert decoded(lines) == "".join(decoded([line]) for line in lines)


def test_explain_follows_the_stages_that_decoded(tagger):
    words = ["THE", "FARMER", "SOLD", "HIS", "HORSE", "."]
    (explanation,) = tagger.explain([words])
    assert explanation.words == words
    assert [step.move.name for step in explanation.steps] == tagger.predict([words])[0]["upos"]


def test_a_bias_that_is_given_holds_for_text_without_case(recogniser):
    assert spans(recogniser, "anna flew to lisbon .")
    assert not spans(searncli.load(recogniser.path, settings={"bias": -100}), "anna flew to lisbon .")


@pytest.mark.parametrize(("learned", "given"), [("'s", "’s"), ("’s", "'s"), ("'s", "\u200f'\xads")])
def test_quotes_and_invisible_marks_make_no_difference(learned, given):
    model = trained([f"it {learned}/AUX {{}}", "it xs/NOUN {}", "it zs/NOUN {}"], "abcdefgh", task="pos")
    assert [(token.text, token.tags["upos"]) for token in model(["it", given, "a"]).tokens][1] == (
        given,
        "AUX",
    )


def test_a_joiner_that_spells_a_word_is_kept():
    joined, apart = "میخواهم", "می\u200cخواهم"  # noqa: RUF001
    model = trained([f"{joined}/A {{}}", f"{apart}/B {{}}"], "abcdefgh", task="pos")
    assert [each["upos"][0] for each in labels(model, f"{joined} a", f"{apart} a")] == ["A", "B"]


@pytest.fixture(scope="module")
def requests():
    names = ["korvik/B-CITY", "new/B-CITY quarn/I-CITY", "old/B-CITY port/I-CITY fenn/I-CITY", "orlo/B-CITY"]
    return trained(["what is the weather in {}", "find a hotel in {}", "is it cold in {} today"], names)


@pytest.mark.parametrize("stop", [".", "?", "! !", "。", "...", '. "', "! 🙂"])
def test_a_model_that_never_saw_a_stop_leaves_it_out_of_its_spans(requests, stop):
    assert spans(requests, f"find a hotel in new quarn {stop}") == [("new quarn", "CITY")]


def test_a_model_of_lower_case_reads_capitals(requests):
    assert spans(requests, "Find a hotel in NEW Quarn") == [("NEW Quarn", "CITY")]


def test_a_stop_changes_no_list_of_outputs(requests, tmp_path):
    def listed(stop):
        (tmp_path / "input").write_text(
            f"is it cold in orlo{stop}\nfind a hotel\nfind a hotel in orlo{stop}\n"
        )
        requests.decode(tmp_path / "input", tmp_path / "output", nbest=3, output_format="columns")
        return (tmp_path / "output").read_text()

    assert re.sub(r"(?m)^\.\sO\n", "", listed(" .")) == listed("") != listed(" .")


def test_a_parser_that_never_saw_a_stop_attaches_it_to_the_root():
    trees = [
        [{"form": noun, "head": "2", "deprel": "nsubj"}, {"form": verb, "head": "0", "deprel": "root"}]
        for noun, verb in product(["dogs", "cats", "owls", "men"], ["bark", "run", "sleep"])
    ]
    (found,) = labels(searncli.train("dep", trees, save=False, jobs=1), "dogs run .")
    assert (found["head"], found["deprel"]) == (["2", "0", "2"], ["nsubj", "root", "punct"])


def test_a_tree_takes_in_a_stop_that_its_model_never_saw(tmp_path):
    pairs = product(["dogs", "cats", "owls", "men"], ["bark", "run", "sleep"])
    (tmp_path / "data").write_text("".join(f"(S (NP (N {noun})) (VP (V {verb})))\n" for noun, verb in pairs))
    (found,) = labels(searncli.train("const", tmp_path / "data", save=False, jobs=1), "dogs run .")
    assert found["tree"] == ["(S(NP*)", "(VP*)", "*)"]


def test_a_stop_that_ended_training_spans_stays_in_them_and_other_stops_stay_out():
    plain = ["jaws/B-T", "rocky/B-T", "alien/B-T", "heat/B-T", "up/B-T"]
    model = trained(
        ["play {}", "find {}", "show {}", "rent {}"], [*plain, *(f"{name}/B-T !/I-T" for name in "xyz")]
    )
    assert spans(model, "play x !") == [("x !", "T")]
    assert spans(model, "play jaws .") == [("jaws", "T")]


@pytest.mark.parametrize(
    "sentence",
    ["We Moved to Lisbon with Edric .", "We flew to lisbon with edric .", "edric and I flew to lisbon ."],
)
def test_headlines_and_what_a_phone_types_are_read_without_their_case(recogniser, sentence):
    assert labels(recogniser, sentence) == labels(recogniser, sentence.lower())


@pytest.mark.parametrize(("name", "shouted"), [("izmir", "İZMİR"), ("αθήνα", "ΑΘΗΝΑ"), ("gießen", "GIESSEN")])
def test_a_model_of_lower_case_knows_its_words_in_the_capitals_of_any_script(name, shouted):
    frames = [f"to {{}} {when}" for when in ("now", "soon", "today", "later", "again")]
    model = trained(frames, [f"{name}/B-LOC"] * 12 + [name[::-1] + ending for ending in "abcdefghijkl"])
    assert spans(model, f"TO {shouted} NOW") == [(shouted, "LOC")]


def test_guesses_beside_a_null_for_the_corrections_are_no_gold():
    guess = [{"start": 0, "end": 3, "label": "ORG"}]
    gold = [
        {"text": "Ana left", "spans": guess, "label": [[0, 3, "PER"]]},
        {"text": "Ivo left", "spans": guess, "label": None},
    ]
    assert list(searncli.evaluate(gold, [{"text": "Ana left", "spans": []}], task="ner").labels) == ["PER"]


def test_one_stop_that_was_left_on_a_common_word_makes_it_no_abbreviation():
    lines = [f"Al left Texas on day {n} ." for n in range(12)] + [
        "Al left Texas. Today .",
        "Al left Calif. Today .",
    ]
    data = [
        [{"form": word, "label": "B-LOC" if n == 2 else "O"} for n, word in enumerate(x.split())]
        for x in lines
    ]
    model = searncli.train("ner", data, save=False, jobs=1)
    assert len(model("Al left Texas. Al left.").sentences) == 2
    assert len(model("Al left Calif. Today.").sentences) == 1
