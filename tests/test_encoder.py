"""Models with an encoder or a network, as a user trains, saves and runs them."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from encoders import SMALLEST, published, save_tiny_encoder
from systems import labelled, plain_text, train_briefly

import searncli
from searncli import SearnError
from searncli.features.encoder.sentences import SentenceEncoder
from searncli.runtime import extras
from searncli.storage.archive import read_archive, read_manifest, write_archive

NETWORK = {"learner": "network", "network.hidden": 16, "network.epochs": 2, "network.context_units": 8}


def sentences(task):
    return [line.split() for line in plain_text(task).read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def encoded(monkeypatch, tmp_path, in_one_process):
    """The sentences that an encoder has been run on, with an empty cache."""
    seen, encode = [], SentenceEncoder.encode
    monkeypatch.setenv("SEARN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(
        SentenceEncoder, "encode", lambda self, some: (seen.extend(map(tuple, some)), encode(self, some))[1]
    )
    return seen


@pytest.mark.parametrize(
    ("task", "method", "more"),
    [
        *((task, "searn", more) for task in ("pos", "ner", "dep", "const") for more in ({}, NETWORK)),
        ("chunk", "searn", {"space": "chunk", **NETWORK}),
        ("ner", "searn", {"network.context_layers": 0, **NETWORK}),
        ("ner", "searn", {"features.encoder_layers": [0]}),
        ("pos", "searn", {"searn.shards": 2}),
        ("pos", "searn", {"data.target": ["upos", "lemma"], **NETWORK}),
        ("ner", "crf", {}),
        ("pos", "crf", {"objective": "mert"}),
    ],
)
def test_a_saved_model_needs_no_folder_and_accounts_for_its_scores(
    task, method, more, tiny_encoder, tmp_path, in_one_process
):
    folder = shutil.copytree(tiny_encoder, tmp_path / "tiny")
    trained = train_briefly(task, method, tmp_path / "model", {"features.encoder": folder, **more})
    shutil.rmtree(folder)
    model, words = searncli.load(tmp_path / "model"), sentences(task)
    assert model.predict(words) == trained.predict(words) == [model.predict([each])[0] for each in words]
    assert model.inspect().config["features.encoder"] == "tiny"
    moves = [step.move for each in model.explain(words[:2], features=1000) for step in each.steps]
    assert any(name.endswith(".encoder") for move in moves for name in move.features)
    for move in moves:  # The search scores in a kernel, and the explanation by other code.
        assert sum(move.features.values()) + move.rest == pytest.approx(move.score, abs=1e-3)


def test_a_real_encoder_finds_names_that_templates_miss(tmp_path):
    published(SMALLEST, "model.safetensors")
    scores = [
        searncli.evaluate(
            labelled("ner", "train"), train_briefly("ner", "searn", tmp_path / "model", settings)
        ).value("f1")
        for settings in ({}, {"features.encoder": SMALLEST})
    ]
    assert scores[1] > scores[0] + 15


def test_a_network_gives_the_same_file_on_any_number_of_cores_and_decodes_without_pytorch(
    tiny_encoder, tmp_path
):
    for jobs in 1, 2:
        train_briefly(
            "pos", "searn", tmp_path / str(jobs), {"features.encoder": tiny_encoder, **NETWORK}, jobs=jobs
        )
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    code = "import searncli, sys; searncli.load(sys.argv[1]).predict([['a']]); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "1"], capture_output=True, text=True, check=True
    )
    assert {"onnxruntime", "torch", "transformers", "huggingface_hub"} & set(done.stdout.split()) == {
        "onnxruntime"
    }


def test_each_sentence_is_encoded_once_for_all_stages_and_runs(tiny_encoder, tmp_path, encoded):
    settings = {"features.encoder": tiny_encoder}
    model = train_briefly("dep", "searn", tmp_path / "first", settings)
    first = encoded.copy()
    encoded.clear()
    train_briefly("dep", "searn", tmp_path / "second", settings)
    # The model's card is scored by decoding, which encodes the few dev sentences that go to the twin.
    assert len(encoded) < 10
    assert all(" ".join(words).islower() for words in encoded)
    assert len(first) - len(encoded) == len(set(first)) > 30
    encoded.clear()
    data = {"data": labelled("dep", "dev"), "dev": labelled("dep", "test"), "output": tmp_path / "tuned.yaml"}
    searncli.tune("pos", grid={"liblinear.c": [0.1, 1]}, settings=settings, jobs=1, **data)
    assert all(" ".join(words).islower() for words in encoded)  # the dev sentences that go to the twin
    encoded.clear()
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    (tmp_path / "input").write_text("A b\n")
    model.decode(tmp_path / "input", tmp_path / "output", confidence=True, jobs=1)
    assert encoded == [("A", "b")]


def test_a_long_input_is_decoded_in_parts_with_the_same_result(tiny_encoder, tmp_path, monkeypatch):
    model = train_briefly("ner", "searn", tmp_path / "model", {"features.encoder": tiny_encoder})
    (tmp_path / "input").write_text(
        "\n" + plain_text("ner").read_text(encoding="utf-8") + "\n" + "word " * 200, "utf-8"
    )
    model.decode(tmp_path / "input", tmp_path / "whole", nbest=2, jobs=1)
    monkeypatch.setattr("searncli.pipeline.model._ENCODED_AT_ONCE", 20)
    model.decode(tmp_path / "input", tmp_path / "parts", nbest=2, jobs=1)
    assert (tmp_path / "parts").read_bytes() == (tmp_path / "whole").read_bytes()


def test_a_network_resumes_to_the_same_model(tiny_encoder, tmp_path, in_one_process):
    settings, rows = {"features.encoder": tiny_encoder, **NETWORK}, []
    train_briefly("pos", "searn", tmp_path / "whole", settings)
    with pytest.raises(SystemExit):
        train_briefly("pos", "searn", tmp_path / "model", settings, on_iteration=sys.exit)
    with pytest.raises(SearnError, match=r"another features\.encoder"):
        train_briefly("pos", "searn", tmp_path / "model", settings | {"features.encoder": None}, resume=True)
    train_briefly("pos", "searn", tmp_path / "model", settings, resume=True, on_iteration=rows.append)
    assert [row.iteration for row in rows] == [2]
    assert (tmp_path / "model").read_bytes() == (tmp_path / "whole").read_bytes()


@pytest.mark.parametrize("settings", [{}, NETWORK], ids=["liblinear", "network"])
def test_a_checkpoint_holds_no_copy_of_the_encoder(tiny_encoder, tmp_path, in_one_process, settings):
    settings = {"features.encoder": tiny_encoder, **settings}
    train_briefly("pos", "searn", tmp_path / "whole", settings)
    with pytest.raises(SystemExit):
        train_briefly("pos", "searn", tmp_path / "model", settings, on_iteration=sys.exit)
    in_model = read_archive(tmp_path / "whole")[1]
    largest = max((in_model[name] for name in in_model if "encoder" in name), key=lambda each: each.nbytes)
    files = list((tmp_path / "model.checkpoint").iterdir())
    assert files
    for path in files:
        assert all(largest.tobytes() not in each.tobytes() for each in read_archive(path)[1].values())


def test_a_network_does_not_resume_from_a_linear_checkpoint(tmp_path):
    with pytest.raises(SystemExit):
        train_briefly("pos", "searn", tmp_path / "model", on_iteration=sys.exit)
    with pytest.raises(SearnError, match="with learner=liblinear"):
        train_briefly("pos", "searn", tmp_path / "model", NETWORK, resume=True)


def test_a_mistake_in_a_template_shows_before_any_encoding(tiny_encoder, tmp_path, encoded):
    with pytest.raises(SearnError, match="names 'lowr'"):
        train_briefly(
            "ner",
            "searn",
            tmp_path / "model",
            {"features.encoder": tiny_encoder, "features.extend": [["w.lowr"]]},
        )
    assert encoded == []


def test_a_networks_key_without_the_network_gets_a_warning(tmp_path, caplog):
    train_briefly("pos", "searn", tmp_path / "model", {"learner": "liblinear", "network.hidden": 8})
    assert "network.hidden has no effect without learner: network" in caplog.text


def test_a_folder_in_a_config_is_relative_to_that_file(tiny_encoder, tmp_path):
    shutil.copytree(tiny_encoder, tmp_path / "encoders" / "mine")
    (tmp_path / "config.yaml").write_text("features: {encoder: encoders/mine, replace: [[w+1.encoder]]}\n")
    train_briefly("pos", "searn", tmp_path / "model", config=tmp_path / "config.yaml")
    assert read_manifest(tmp_path / "model")["stages"][0]["fit"]["templates"] == [[[], ["w+1.encoder"]]]


def test_no_array_of_a_model_can_be_cut_short_or_hold_nan(tiny_encoder, tmp_path, in_one_process):
    settings = {"features.encoder": tiny_encoder, **NETWORK, "network.context_layers": 0}
    train_briefly("ner", "searn", tmp_path / "model", settings)
    manifest, arrays = read_archive(tmp_path / "model")
    names = [
        name for name, each in arrays.items() if name.startswith(("resource", "stage0/member0/decision0"))
    ]
    forged = [(name, arrays[name][..., :-1]) for name in names if arrays[name].dtype.kind == "f"]
    forged += [(name, np.full_like(arrays[name], np.nan)) for name, _ in forged]
    assert len(forged) > 40
    for name, array in [*forged, ("resource0/tokenizer", arrays["resource0/tokenizer"][:-9])]:
        with (tmp_path / "forged").open("wb") as stream:
            write_archive(stream, manifest, {**arrays, name: array})
        with pytest.raises(SearnError):
            searncli.load(tmp_path / "forged").predict([["a"]])


@pytest.mark.parametrize(
    ("task", "method", "more", "message"),
    [
        ("mt", "searn", {}, "mt under searn cannot read an encoder"),
        ("dep", "arc-factored", {}, "cannot read an encoder"),
        ("pos", "searn", {"features.encoder_layers": [4]}, "has no layer 4; give .* from 0 to 3"),
        ("pos", "searn", {"features.extend": [["w.encoder", "w.lower"]]}, "a vector is read alone"),
        ("pos", "searn", {"features.extend": [["w.encoder"]], "features.encoder": None}, "name one with"),
        ("pos", "searn", {"features.patterns.encoder": "x"}, "would name both"),
        ("pos", "searn", {"features.encoder": "./no/such/folder"}, "neither a folder nor a model's name"),
        ("pos", "searn", {"searn.shards": 2, **NETWORK}, "cannot be averaged"),
    ],
)
def test_a_wrong_config_is_refused(task, method, more, message, tiny_encoder, tmp_path):
    with pytest.raises(SearnError, match=message):
        train_briefly(task, method, tmp_path / "model", {"features.encoder": tiny_encoder, **more})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.safetensors", None, "has no model.safetensors"),
        ("model.safetensors", "text", "model.safetensors is damaged"),
        ("config.json", '{"model_type": "gpt2"}', "is a model of the type gpt2"),
        ("config.json", "[", "cannot read the encoder"),
        ("tokenizer.json", "{}", "the tokenizer is damaged"),
    ],
)
def test_a_damaged_folder_is_refused(name, content, message, tiny_encoder, tmp_path):
    path = shutil.copytree(tiny_encoder, tmp_path / "tiny") / name
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(SearnError, match=message):
        train_briefly("pos", "searn", tmp_path / "model", {"features.encoder": path.parent})


def test_an_electra_model_decodes_alike_after_it_is_saved(tmp_path):
    save_tiny_encoder(tmp_path / "tiny", "electra", embedding_size=8, hidden_act="gelu_new")
    settings = {
        "features.encoder": tmp_path / "tiny",
        "features.encoder_layers": [0, 2],
        "searn.iterations": 1,
    }
    model = searncli.train("pos", labelled("pos", "dev"), model=tmp_path / "model", settings=settings, jobs=1)
    shutil.rmtree(tmp_path / "tiny")
    before, after = (each("The ferry left.", confidence=True) for each in (model, searncli.load(model.path)))
    assert before.records() == after.records()


def test_a_model_that_cannot_be_downloaded_gives_one_message(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    options = [
        "--task",
        "pos",
        "--train",
        labelled("pos", "dev"),
        "--set",
        "features.encoder=no/model",
        "--quiet",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "searncli", "train", *options], cwd=tmp_path, capture_output=True
    )
    (message,) = done.stderr.decode().splitlines()
    assert "no/model is no folder, and could not be downloaded" in message


@pytest.mark.parametrize(
    ("settings", "extra"),
    [({"features.encoder": SMALLEST}, "encoder-runtime"), ({"learner": "network"}, "network")],
)
def test_a_missing_extra_is_named(settings, extra, tmp_path, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda module: module in ("liblinear", "scipy") or None)
    with pytest.raises(SearnError, match=rf"install the extra searncli\[{extra}\]"):
        train_briefly("pos", "searn", tmp_path / "model", settings)
