"""No command writes over a file that it reads, or that its config names."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from toys import ENTITIES

# Each is followed by the path of the output.
WRITERS = [
    "decode input.txt --output",
    "eval input.txt --report",
    "convert input.txt --output-format conllu --output",
    "view input.txt --output",
    "select input.txt --count 1 --output",
    "cross-validate --train input.txt --output",
    "cross-validate --train input.txt --report",
    "audit --train input.txt --report",
    "tune --train input.txt --grid seed=1 --output",
    "train --train input.txt --model",
]
FILES = ["input.txt", "ner.yaml", "train/part.txt", "dev.txt", "places.txt", "link"]


def in_shell(line):
    setup = f'ulimit -f 20000; searn() {{ "{sys.executable}" -m searncli "$@"; }}; '
    return subprocess.run(["bash", "-c", setup + line], capture_output=True, text=True)


@pytest.fixture
def project(searn, recogniser):
    """Lay out a project in the current folder, and return a function that says whether it is unchanged."""
    Path("train").mkdir()
    for name in "input.txt", "train/part.txt", "dev.txt", "places.txt":
        shutil.copy(ENTITIES / "dev.txt", name)
    shutil.copy(recogniser.path, "ner.searn")
    Path("link").symlink_to("dev.txt")
    Path("ner.yaml").write_text(
        "task: ner\nmodel: ner.searn\ndata: {train: train, dev: dev.txt}\n"
        "features: {gazetteers: {place: places.txt}}\n"
    )

    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before = contents()
    return lambda: contents() == before


@pytest.mark.parametrize("command", WRITERS)
def test_a_named_output_is_refused_whichever_input_it_is(searn, project, command):
    for file in FILES:
        assert searn(*command.split(), file, "--config", "ner.yaml").refused(file, "also an input")
    assert project()


@pytest.mark.parametrize(
    "command",
    [
        "decode input.txt >> input.txt",
        "decode < input.txt >> input.txt",
        "decode input.txt --output /dev/stdout >> input.txt",
        "decode train >> train/part.txt",
        "explain input.txt >> input.txt",
        "eval input.txt >> dev.txt",
        "inspect >> ner.searn",
    ],
)
def test_a_redirection_onto_an_input_is_refused(project, command):
    done = in_shell(f"searn {command} --config ner.yaml")
    assert (done.returncode, "also an input" in done.stderr, project()) == (2, True, True)


def test_a_model_that_no_argument_names_is_protected(project):
    assert (in_shell("SEARN_MODEL=ner.searn searn inspect >> ner.searn").returncode, project()) == (2, True)


def test_the_guard_does_not_use_up_a_config_from_a_pipe(project):
    assert in_shell("searn eval --config <(echo 'task: ner') dev.txt input.txt > scores").returncode == 0
