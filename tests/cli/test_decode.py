import codecs
import gzip
from pathlib import Path
from shutil import copy

import pytest
from toys import CHUNKS, SAMPLES

TEXT = SAMPLES / "input.txt"


def test_the_model_is_the_options_else_the_configs_else_the_environments_else_the_default(searn, monkeypatch):
    Path("config.yaml").write_text("model: configured\n")
    assert searn("decode", TEXT).refused("model.searn")
    monkeypatch.setenv("SEARN_MODEL", "exported")
    assert searn("decode", TEXT).refused("exported")
    assert searn("decode", TEXT, "--config", "config.yaml").refused("configured")
    assert searn("decode", TEXT, "--config", "config.yaml", "--model", "named").refused("named")


@pytest.mark.parametrize(("name", "fields"), [("tagger", 10), ("chunker", 2), ("recogniser", 2)])
@pytest.mark.parametrize("beam", [1, 4])
def test_text_becomes_conllu_or_two_columns(searn, request, name, fields, beam):
    done = searn("decode", TEXT, "--model", request.getfixturevalue(name).path, "--beam", beam)
    rows = [line.split() for line in done.out.splitlines() if line and not line.startswith("#")]
    assert done.status == 0
    assert [len(row) for row in rows] == [fields] * len(TEXT.read_text().split())


def test_columns_come_back_with_one_more(searn, chunker):
    done = searn("decode", CHUNKS / "test.txt", "--model", chunker.path, "--output", "out.gz")
    lines = gzip.decompress(Path("out.gz").read_bytes()).decode().splitlines()
    assert (done.status, done.out) == (0, "")
    assert [line.rpartition(" ")[0] for line in lines] == (CHUNKS / "test.txt").read_text().splitlines()


def test_empty_input_gives_empty_output(searn, chunker):
    Path("empty").touch()
    done = searn("decode", "empty", "--model", chunker.path)
    assert (done.status, done.out) == (0, "")


def test_foreign_text_gets_a_warning_and_text_in_capitals_needs_none(searn, tagger):
    Path("foreign.txt").write_text(codecs.encode(TEXT.read_text(), "rot13"))
    assert "language" in searn("decode", "foreign.txt", "--model", tagger.path).err
    Path("loud.txt").write_text(TEXT.read_text().upper())
    assert searn("decode", "loud.txt", "--model", tagger.path).err == ""
    assert searn("decode", TEXT, "--model", tagger.path).err == ""


@pytest.mark.parametrize("damage", ["cut", "flipped", "text"])
def test_a_damaged_model_is_refused(searn, tagger, damage):
    data = bytearray(Path(tagger.path).read_bytes())
    middle = len(data) // 2
    flipped = data[:middle] + bytes(byte ^ 1 for byte in data[middle : middle + 512]) + data[middle + 512 :]
    Path("model.searn").write_bytes({"cut": data[:middle], "flipped": flipped, "text": b"a b\n"}[damage])
    assert searn("decode", TEXT).refused("model.searn")


def test_the_input_is_never_overwritten_by_the_output(searn, tagger):
    copy(TEXT, "input.txt")
    assert searn("decode", "input.txt", "--output", "input.txt", "--model", tagger.path).refused("input.txt")
    assert Path("input.txt").read_bytes() == TEXT.read_bytes()


def test_output_replaces_neither_the_config_nor_a_model(searn, tagger, chunker, tmp_path):
    kept = {"my.yaml": b"task: pos\n", "other.searn": Path(chunker.path).read_bytes()}
    (tmp_path / "input").write_text("We left\n")
    for name, content in kept.items():
        (tmp_path / name).write_bytes(content)
        assert searn(
            "decode", "--model", tagger.path, "--config", "my.yaml", "input", "--output", name
        ).refused(name)
        assert (tmp_path / name).read_bytes() == content
