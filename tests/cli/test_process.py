"""What only a process of its own can show."""

import os
import subprocess
import sys

import pytest
from toys import CHUNKS, SAMPLES

SEARN = [sys.executable, "-m", "searncli"]
TEXT = (SAMPLES / "input.txt").read_bytes()


def searn(folder, *arguments, text=b"", **environment):
    command = [*SEARN, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, input=text, env=os.environ | environment, capture_output=True)


@pytest.mark.parametrize("task", ["pos", "chunk", "ner"])
def test_an_example_config_trains_a_model_that_decodes_standard_input(tmp_path, task):
    trained = searn(
        tmp_path, "train", "--config", SAMPLES.parents[1] / "configs" / f"{task}.yaml", "--jobs", 1
    )
    assert (trained.returncode, trained.stdout.strip()) == (0, b"model.searn")
    decoded = searn(tmp_path, "decode", text="Zoë walked home .\n".encode(), LC_ALL="C")
    assert (decoded.returncode, decoded.stderr) == (0, b"")
    assert "Zoë\t" in decoded.stdout.decode()


def test_a_model_has_the_same_bytes_for_any_jobs_and_hash_seed(tmp_path):
    keys = ["space=chunk", "searn.iterations=2", "searn.folds=2", "searn.beta=0.5", "searn.rollout=mixture"]
    options = ["--train", CHUNKS / "dev.txt", "--set=searn.ties=random", *(f"--set={key}" for key in keys)]
    for name, jobs, seed in [("a", "1", 0), ("b", "3", 0), ("c", "1", 1)]:
        command = ["train", "--task", "chunk", "--model", name, "--jobs", jobs, "--seed", seed, *options]
        assert searn(tmp_path, *command, PYTHONHASHSEED=jobs).returncode == 0
    first, parallel, reseeded = ((tmp_path / name).read_bytes() for name in "abc")
    assert first == parallel != reseeded


def test_a_mistake_is_one_line_with_status_2(tmp_path, tagger):
    done = searn(tmp_path, "decode", "--model", tagger.path, text=b"one\ntw\xff\n")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert b":2: " in done.stderr


def test_decode_answers_each_line_while_its_input_stays_open(tagger):
    command = [*SEARN, "decode", "--model", tagger.path, "--output-format", "columns"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for sentence in "We left .", "It rained all day", "Yes":
            print(sentence, file=process.stdin, flush=True)
            assert [line.split()[0] for line in iter(process.stdout.readline, "\n")] == sentence.split()


def test_a_closed_pipe_ends_the_command_without_a_word(tmp_path, tagger):
    (tmp_path / "long.txt").write_bytes(TEXT * 200)  # its output is more than a pipe holds
    command = [*SEARN, "decode", "--model", tagger.path, tmp_path / "long.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("typed", "offered"), [("de", "decode"), ("decode --conf", "--confidence"), ("train --task ch", "chunk")]
)
def test_the_shell_is_told_how_to_complete_a_word(tmp_path, typed, offered):
    place = {"COMP_WORDS": f"searn {typed}", "COMP_CWORD": str(len(typed.split()))}
    done = searn(tmp_path, _SEARN_COMPLETE="bash_complete", **place)
    assert f"plain,{offered}" in done.stdout.decode().split()


def test_decoding_a_short_input_does_not_import_loky(tmp_path, tagger):
    done = searn(tmp_path, "decode", "--model", tagger.path, text=b"We left .\n", PYTHONPROFILEIMPORTTIME="1")
    assert b"numpy" in done.stderr
    assert b"loky" not in done.stderr


INTERRUPTED_BESIDE_NUMPY = """
import sys, threading, numpy, searncli.cli, searncli.__main__

def work():
    while True:
        numpy.unique(numpy.arange(5000))
        busy.set()

def command():
    threading.Thread(target=work, daemon=True).start()
    busy.wait()
    sys.exit(130)

busy = threading.Event()
searncli.cli.main = command
searncli.__main__.main()
"""


def test_an_interrupted_command_ends_quietly_while_a_thread_is_inside_numpy():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED_BESIDE_NUMPY], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")
