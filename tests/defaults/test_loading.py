"""`load` applies the decoding keys of a config, and its own `settings`."""

import pickle

import pytest

import searncli

TEXT = "Mira Tolvane left Porto ."


def test_a_configs_decoding_keys_hold_and_its_training_keys_are_passed_over(recogniser, tmp_path):
    config = tmp_path / "shy.yaml"
    config.write_text("bias: -1000\nsearn: {iterations: 9}\n")
    assert recogniser(TEXT).spans
    assert not searncli.load(recogniser.path, config=config)(TEXT).spans
    assert searncli.load(recogniser.path, config=config, settings={"bias": "auto"})(TEXT).spans


def test_settings_hold_for_every_use_until_a_call_overrides_them(recogniser, tmp_path):
    model = searncli.load(recogniser.path, settings={"bias": -1000, "data.encoding": "latin-1"})
    model, source, output = pickle.loads(pickle.dumps(model)), tmp_path / "in", tmp_path / "out"
    source.write_text(f"{TEXT} Olé\n", encoding="latin-1")
    assert model.predict([TEXT.split()]) == [{"ner": ["O"] * 5}]
    model.decode(source, output)
    assert "B-" not in output.read_text(encoding="utf-8")
    model.decode(source, output, settings={"bias": 0})
    assert "B-" in output.read_text(encoding="utf-8")


def test_a_setting_that_only_training_reads_is_refused(recogniser):
    with pytest.raises(searncli.SearnError, match="seed cannot change once a model is trained"):
        searncli.load(recogniser.path, settings={"seed": 3})
