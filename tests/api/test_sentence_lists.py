"""Sentences in memory are worth what the same sentences are in a file."""

from pathlib import Path

import pytest
from toys import CHUNKS, SAMPLES

import searncli

BRIEF = {"settings": {"searn.iterations": 1}, "jobs": 1}
PAIR = [{"form": "a", "label": "X"}, {"form": "b", "label": "Y"}]


def listed(path, keys=("form", "tag", "label")):
    blocks = Path(path).read_text(encoding="utf-8").strip().split("\n\n")
    return [[dict(zip(keys, line.split(), strict=True)) for line in block.split("\n")] for block in blocks]


def pairs(split):
    sides = (
        (SAMPLES / "parallel" / f"{split}.{side}").read_text("utf-8").splitlines() for side in ("de", "en")
    )
    return list(zip(*sides, strict=True))


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_dictionaries_give_the_model_that_their_file_gives_and_nothing_is_written(chunker):
    data, dev = listed(CHUNKS / "train.txt"), listed(CHUNKS / "dev.txt")
    model = searncli.train("chunk", iter(data), dev=dev, save=False, **BRIEF)
    assert (list(Path().iterdir()), model.path) == ([], "")
    model.save("saved")
    assert Path("saved").read_bytes() == Path(chunker.path).read_bytes()

    chunker.decode(CHUNKS / "test.txt", "found", jobs=1)
    test, found = listed(CHUNKS / "test.txt"), listed("found", ("form", "tag", "gold", "label"))
    assert model.predict(test) == [{"chunk": [each["label"] for each in tokens]} for tokens in found]
    expected = searncli.evaluate(CHUNKS / "test.txt", "found", task="chunk").metrics
    assert searncli.evaluate(test, model, jobs=1).metrics == expected
    assert searncli.evaluate(test, found, task="chunk").metrics == expected


def test_pairs_give_the_translator_that_their_file_gives():
    data = pairs("dev")
    Path("pairs").write_text("".join(f"{source}\t{target}\n" for source, target in data), "utf-8")
    model = searncli.train("mt", data, dev=data[:3], save=False, **BRIEF)
    searncli.train("mt", "pairs", dev=data[:3], **BRIEF).decode(
        SAMPLES / "parallel" / "dev.de", "found", jobs=1
    )
    found = Path("found").read_text("utf-8").splitlines()
    assert [each["translation"][0] for each in model.predict(data)] == found
    assert searncli.evaluate(data, model, jobs=1).metrics == searncli.evaluate("pairs", model, jobs=1).metrics
    second_is_right = [("", ["no word of it", line]) for line in found]
    assert searncli.evaluate(second_is_right, [("", line) for line in found], task="mt").value("bleu") > 99.9


def test_a_feature_that_is_left_out_is_blank_whatever_else_is_in_the_batch():
    marked, plain = {"form": "a", "label": "X", "mark": True}, {"form": "a", "label": "Y"}
    data = [[marked, plain], [plain, marked], [marked, marked], [marked], [plain], [marked]] * 3
    model = searncli.train("pos", data, dev=[[plain]], save=False, **BRIEF)
    assert [each["upos"] for each in model.predict([[plain], [plain, marked]])] == [["Y"], ["Y", "X"]]
    assert model.predict([[plain]])[0]["upos"] == ["Y"]
    assert model.predict([["a"]])[0] == {"mark": ["True"], "upos": ["X"]}  # the commoner, from its tagger


def test_a_float_is_a_number_and_not_a_name():
    heights = [(7 * n % 40) / 4 for n in range(40)]
    data = [[{"form": "a", "height": each, "label": "high" if each > 5 else "low"}] for each in heights]
    Path("file").write_text("".join("{form} {height} {label}\n\n".format(**token) for (token,) in data))
    searncli.train("pos", data, model="listed", **BRIEF)
    named = {"data.columns": "form,height,label", "features.numeric": "height", **BRIEF["settings"]}
    searncli.train("pos", "file", model="named", settings=named, jobs=1)
    unseen = [[{"form": "a", "height": each}] for each in (0.1, 9.9, -3, 12)]
    for path in ("listed", "named"):
        assert [each["upos"][0] for each in searncli.load(path).predict(unseen)] == ["low", "high"] * 2


def test_a_tree_is_given_a_word_at_a_time():
    cells = {"dogs": ("NNS", "(S(NP*)"), "bark": ("VBP", "(VP*))")}
    data = [[{"form": form, "xpos": tag, "label": cell} for form, (tag, cell) in cells.items()]] * 2
    model = searncli.train("const", data, save=False, settings={"method": "pcfg", "cube.epochs": 1}, jobs=1)
    assert searncli.evaluate(data, model, jobs=1).metrics["f1"] == 100


def test_the_oracle_check_names_a_sentence_that_is_out_of_reach():
    def tree(*heads):
        return [{"form": "w", "head": head, "label": "dep" if head else "root"} for head in heads]

    report = searncli.check_oracle("dep", [tree(2, 0), tree(0, 0)], max_length=1)
    assert (report.sentences, report.unreachable) == (2, ["data, sentence 2, token 1"])


@pytest.mark.parametrize(
    ("task", "second", "message"),
    [
        ("pos", [PAIR[0], {"form": "b"}], "sentence 2, token 2: this word has no upos"),
        ("pos", [PAIR[0], {"label": "Y"}], "sentence 2, token 2: .* has no word"),
        ("pos", [PAIR[0], {"form": "b\n", "label": "Y"}], "sentence 2, token 2: the form cannot be"),
        ("pos", [{**PAIR[0], "word.lower()": "a"}], "sentence 2, token 1: .* cannot name a column"),
        ("pos", [{**PAIR[0], "sizes": [1]}], "sentence 2, token 1: sizes is of type list"),
        ("pos", [], "sentence 2: this has no tokens"),
        ("pos", "a b", "sentence 2: a sentence must be a list"),
        ("mt", ("a", "b"), "sentence 1: .* is no pair"),
    ],
)
def test_a_mistake_is_named_by_its_sentence_and_token(task, second, message):
    with pytest.raises(searncli.SearnError, match=f"^data, {message}"):
        searncli.train(task, [PAIR, second], save=False, **BRIEF)


@pytest.mark.parametrize(
    ("token", "message"),
    [
        ("", "the form cannot be ''"),
        ("a\ud800", "the form cannot be .*surrogate"),
        ({"form": "b", "tag": "\ud800"}, "the tag cannot be .*surrogate"),
    ],
)
def test_a_token_that_no_file_could_hold_is_not_decoded(tagger, token, message):
    with pytest.raises(searncli.SearnError, match=f"^sentences, sentence 2, token 3: {message}"):
        tagger.predict([["a"], ["a", "b", token]])


@pytest.mark.parametrize("name", ["data", "dev"])
def test_tuning_asks_for_files(name):
    given = {"data": CHUNKS / "train.txt", name: [PAIR]}
    with pytest.raises(searncli.SearnError, match=f"^{name}.*give (a|its) path"):
        searncli.tune("chunk", **given, grid={"liblinear.c": [0.1]})


def test_saving_replaces_nothing_but_a_model(tagger):
    Path("notes").write_text("mine")
    with pytest.raises(searncli.SearnError, match="not a model"):
        searncli.load(tagger.path).save("notes")
    with pytest.raises(searncli.SearnError, match="save=False"):
        searncli.train("pos", [PAIR], save=False, model="model.searn")
