"""Kills, Ctrl-C and a full disk, in real processes."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from systems import labelled, plain_text, train_briefly

TRAIN = ["train", "--task", "pos", "--train", labelled("pos", "dev"), "--dev", labelled("pos", "test")]
# The command, which signals itself just before its Nth call that flushes, renames or removes a file.
SABOTAGED = """
import os, signal, sys
from searncli.cli import main

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
number, countdown = int(sys.argv.pop(1)), int(sys.argv.pop(1))
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup

def sabotage(name):
    def counted(*arguments, call=getattr(os, name), **options):
        global countdown
        countdown -= 1
        if not countdown:
            os.killpg(0, number)
        return call(*arguments, **options)
    setattr(os, name, counted)

for name in "fsync", "replace", "rmdir":
    sabotage(name)
main()
"""


def run(folder, *arguments, **options):
    """Its output is read to the end, which comes only when no worker is left to hold the pipes."""
    command = [sys.executable, *map(str, arguments), "--jobs", "1", "--quiet"]
    return subprocess.run(command, cwd=folder, capture_output=True, start_new_session=True, **options)


@pytest.mark.parametrize("point", [1, 2, 3, 5, 7, 9, 13, 14, 15, 16])  # The 15th call replaces the model.
def test_a_kill_leaves_one_whole_model_and_resume_finishes_the_new_one(tmp_path, tagger, point):
    old = Path(tagger.path).read_bytes()
    (tmp_path / "model.searn").write_bytes(old)
    assert run(tmp_path, "-c", SABOTAGED, signal.SIGKILL.value, point, *TRAIN).returncode == -signal.SIGKILL
    left = (tmp_path / "model.searn").read_bytes()
    train_briefly("pos", "searn", tmp_path / "model.searn", resume=True)
    train_briefly("pos", "searn", tmp_path / "whole")
    new = (tmp_path / "whole").read_bytes()
    assert (tmp_path / "model.searn").read_bytes() == new != old
    assert left == (new if point == 16 else old)


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGHUP, 129), (signal.SIGINT, 130), (signal.SIGTERM, 143)]
)
def test_an_interrupted_decode_leaves_the_old_output_and_no_litter(tmp_path, tagger, number, status):
    (tmp_path / "out").write_text("old")
    decode = ["decode", "--model", tagger.path, plain_text("pos"), "--output", "out"]
    done = run(tmp_path, "-c", SABOTAGED, number.value, 1, *decode)
    assert (done.returncode, done.stderr.strip()) == (status, b"")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "old"}


@pytest.mark.parametrize("command", ["train", "decode"])
def test_a_full_disk_is_one_message_and_the_old_file_stays(tmp_path, tagger, command):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    old = Path(tagger.path).read_bytes() if command == "train" else b"old"
    (tmp_path / "out").write_bytes(old)
    decode = ["decode", "--model", tagger.path, plain_text("pos"), "--output", "out"]
    arguments = [*TRAIN, "--model", "out"] if command == "train" else decode
    done = run(tmp_path, "-Bm", "searncli", *arguments, preexec_fn=limit)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith(b"searn: error: out: cannot be written")
    assert (tmp_path / "out").read_bytes() == old
    assert [name for _, _, names in os.walk(tmp_path) for name in names] == ["out"]
