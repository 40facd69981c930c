"""The install for decoding: what it lists, allows and refuses. `make check-wheel` makes a real one."""

import lzma
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from toys import ENTITIES

ROOT = Path(__file__).parent.parent
LEFT_OUT = {"highspy", "jinja2", "liblinear-official"}
# Python treats a module that is None in `sys.modules` as one that is not installed.
ABSENT = "highspy jinja2 liblinear scipy torch huggingface_hub safetensors platformdirs threadpoolctl dask"
WITHOUT_THEM = f"import sys; sys.modules.update(dict.fromkeys({ABSENT.split()}))\n"
USE_EVERY_MODEL = """
from pathlib import Path
import searncli
from searncli import *

for path in sorted(Path().glob("*.searn")):
    model = searncli.load(path)
    assert model("Al left Kiel. We stayed.", confidence=True).tokens
    assert model.inspect().needs
    model.save("copy")
    print(path.stem)
"""


def python(code, folder, *arguments):
    command = [sys.executable, "-c", WITHOUT_THEM + code, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def searn(folder, *arguments):
    return python("from searncli.__main__ import main; main()", folder, *arguments)


def unpacked(path, folder):
    (folder / path.stem).write_bytes(lzma.decompress(path.read_bytes()))
    return path.stem


def test_the_list_is_the_package_s_own_less_what_decoding_never_imports():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    listed = (ROOT / "requirements-decode.txt").read_text().splitlines()[1:]
    assert listed == [each for each in declared if re.match(r"[\w-]+", each)[0] not in LEFT_OUT]


def test_every_kind_of_model_decodes_and_saves(tmp_path):
    names = {unpacked(path, tmp_path) for path in sorted(ROOT.glob("tests/released/format*/*.searn.xz"))}
    done = python(USE_EVERY_MODEL, tmp_path)
    assert len(done.stdout.split()) == len(names) > 20, done.stderr


@pytest.mark.parametrize(
    "command",
    [
        ["decode", "--model", "MODEL", "DATA", "--nbest", "2"],
        ["eval", "--model", "MODEL", "DATA", "--errors"],
        ["explain", "--model", "MODEL", "DATA"],
        ["select", "--model", "MODEL", "DATA", "--count", "2"],
        ["convert", "DATA", "--output-format", "jsonl"],
        ["--help"],
    ],
    ids=lambda command: command[0],
)
def test_a_command_that_only_uses_a_model_works(command, recogniser, tmp_path):
    files = {"MODEL": recogniser.path, "DATA": ENTITIES / "test.txt"}
    done = searn(tmp_path, *(files.get(each, each) for each in command))
    assert (done.returncode, bool(done.stdout)) == (0, True), done.stderr


@pytest.mark.parametrize(
    ("command", "package"),
    [
        (["train", "--task", "ner", "--train", "DATA"], "liblinear"),
        (["cross-validate", "--task", "ner", "--train", "DATA"], "liblinear"),
        (["audit", "--task", "ner", "--train", "DATA"], "liblinear"),
        (["tune", "--task", "ner", "--train", "DATA", "--grid", "seed=0,1"], "liblinear"),
        (["view", "DATA", "--output", "page.html"], "jinja2"),
        (["eval", "--model", "ner-crf.searn", "DATA", "--report", "page.html"], "jinja2"),
        (["decode", "--model", "ner-crf.searn", "DATA", "--set", "inference=ilp"], "highspy"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else value,
)
def test_anything_else_names_the_missing_package_and_writes_nothing(command, package, tmp_path):
    unpacked(ROOT / "tests/released/format1/ner-crf.searn.xz", tmp_path)
    done = searn(tmp_path, *(ENTITIES / "test.txt" if each == "DATA" else each for each in command))
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert f"needs packages that are not installed: {package}" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["ner-crf.searn"]
