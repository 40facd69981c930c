"""Workers serve a user's program however it is written and wherever it runs."""

import importlib
import os
import subprocess
import sys

import pytest
from systems import labelled, plain_text

from searncli.runtime.workers import workers

# The class reads a cached function, and an attribute that the program changes after defining it.
TASK = """
import functools

@functools.cache
def shape(word):
    return word.istitle()

class Capitals:
    moves = ["upper", "lower"]
    blind = True
    def __init__(self, words): self.words = words
    def start(self): return ()
    def legal(self, state): return self.moves if len(state) < len(self.words) else []
    def step(self, state, move): return (*state, move)
    def features(self, state): return {"shape": self.blind or shape(self.words[len(state)])}
    def output(self, state): return state
    def optimal(self, state, truth): return truth[len(state)]

print("defined")
"""

TRAINING = """
import logging, os, searncli

os.fork = None
logging.basicConfig(level=logging.INFO, filename="log")
Capitals.blind = False
start = Capitals.start
with open("data", "w") as file:
    file.write("Ann upper\\nran lower\\n\\nsee lower\\nBob upper\\n\\n" * 10)
model = searncli.train(Capitals, "data", dev="data", save=False, jobs=2, settings={"searn.iterations": 1})
print(*model.predict([["we", "Are"]])[0]["output"], Capitals.start is start)

from searncli.pipeline.decoding import dispatch
dispatch._ALONE_SECONDS = dispatch._SMALLEST_JOB_SECONDS = 0
model.decode("data", "output", jobs=2)
"""

IN_A_DAEMON = """
import multiprocessing, pathlib, sys, searncli
from searncli.pipeline.decoding import dispatch

data, dev, text, pairs = sys.argv[1:]
dispatch._ALONE_SECONDS = 0

def work(jobs):
    settings = {"searn.iterations": 2}
    model = searncli.train("pos", data, dev=dev, model="model", settings=settings, jobs=jobs)
    model.decode(text, "output", jobs=jobs)
    tuning = searncli.tune("pos", data, dev=dev, grid={"searn.iterations": [1, 2]}, jobs=jobs)
    files = [pathlib.Path(name).read_bytes() for name in ("model", "output")]
    return files, [trial.dev for trial in tuning.trials]

def check():
    return searncli.check_oracle("mt", pairs, max_length=1).sentences

with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply(work, [1]) == pool.apply(work, [2]) == work(1)
    assert pool.apply(check) > 0
"""


def python(folder, *arguments, text=None):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, input=text, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("place", ["script", "standard input", "module"])
def test_a_program_with_no_main_guard_runs_once_and_trains_its_own_class(tmp_path, place):
    (tmp_path / "capitals.py").write_text(TASK)
    (tmp_path / "script.py").write_text(TASK + TRAINING)
    program = {"standard input": TASK + TRAINING, "module": "from capitals import Capitals" + TRAINING}
    output = python(tmp_path, "script.py" if place == "script" else "-", text=program.get(place))
    assert output == "defined\nlower upper True\n"
    assert "cannot be sent" not in (tmp_path / "log").read_text()


def test_a_daemonic_process_gets_the_same_model_output_and_scores(tmp_path):
    files = labelled("pos", "test"), labelled("pos", "dev"), plain_text("pos"), labelled("mt", "train")
    python(tmp_path, "-c", IN_A_DAEMON, *files)


def test_a_file_in_the_current_folder_does_not_stand_in_for_a_library(tmp_path):
    for name in "signal", "loky":
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    program = "from searncli.runtime.workers import *\nwith workers(1) as w: w.submit(print, 1)"
    assert python(tmp_path, "-P", "-c", program) == "1\n"


@pytest.fixture
def edited(monkeypatch, tmp_path):
    """A function that writes the module `edited`, and imports it afresh."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")

    def write(source):
        (tmp_path / "edited.py").write_text(source)
        sys.modules.pop("edited", None)
        importlib.invalidate_caches()
        return importlib.import_module("edited")

    yield write
    sys.modules.pop("edited", None)


def test_a_class_sent_by_value_comes_back_as_itself_and_unchanged(edited):
    box = edited("import os\nclass Box:\n    def __init__(self): self.maker = os.getpid()").Box
    constructor = box.__init__
    with workers(1) as executor:
        made = executor.submit(box).result()
    assert (type(made), box.__init__) == (box, constructor)
    assert made.maker != os.getpid()


@pytest.mark.parametrize("body", ["return VALUE", "import edited; return edited.VALUE"])
def test_workers_see_a_module_as_it_was_last_loaded(edited, body):
    for value in 1, 22:
        module = edited(f"VALUE = {value}\ndef read(): {body}")
        with workers(1) as executor:
            assert executor.submit(module.read).result() == value
