"""The manual is true: its commands run, its links lead somewhere, and its reference is current."""

import gzip
import json
import os
import re
import runpy
import shlex
import signal
import subprocess
import sys
import textwrap
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
SAMPLES = ROOT / "data" / "samples"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.M | re.S)
RUNNABLE = ("sh", "python")

# These pages need a network or other machines, so each has a test of its own.
CORPORA, SCALE = DOCS / "corpora.md", DOCS / "scale.md"

DOWNLOAD = re.compile(r"^(git clone|curl|unzip) .*\n", re.M)
MULTI30K = "multi30k/data/task1/tok"
# Each file that a recipe of corpora.md downloads, and the sample that stands in for it.
STAND_INS = {
    "ewt/en_ewt-ud-train.conllu": "treebank/dev.conllu",
    "ewt/en_ewt-ud-dev.conllu": "treebank/test.conllu",
    "ewt/en_ewt-ud-test.conllu": "treebank/test.conllu",
    "conll2000/train.txt": "chunk/dev.txt",
    "conll2000/test.txt": "chunk/test.txt",
    "wnut/wnut17train.conll": "ner/train.txt",
    "wnut/emerging.dev.conll": "ner/dev.txt",
    "wnut/emerging.test.annotated": "ner/test.txt",
    **{
        f"gum/const/GUM_{genre}_sample.ptb": "trees/dev.ptb"
        for genre in ("academic", "bio", "court", "interview", "news", "voyage")
    },
    **{
        f"{MULTI30K}/{theirs}.lc.norm.tok.{language}": f"parallel/{ours}.{language}"
        for theirs, ours in (("train", "train"), ("val", "dev"), ("test_2016_flickr", "test"))
        for language in ("de", "en")
    },
}
VECTORS = "4 3\nthe 0.1 0.2 0.3\nin 0.3 -0.1 0.2\nLisbon -0.5 0.4 0.1\nDublin -0.4 0.5 -0.2\n"

SCHEDULER = "tcp://10.0.0.1:8786"  # as scale.md writes it
# Dask takes the last value of an option that is given twice, so these replace the page's own.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def blocks(page):
    """Return the language and the text of each fenced block."""
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(language, textwrap.dedent(code)) for language, code in found]


def examples(page):
    """Return the blocks of commands and of Python. CI itself runs those of `make`."""
    return [(kind, code) for kind, code in blocks(page) if kind in RUNNABLE and not code.startswith("make")]


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """Return the anchors that GitHub gives the page's headings. A repeated heading gains -1, -2 and so on."""
    found = set()
    for heading in re.findall(r"^#+ (.*)", prose(page), re.M):
        words = re.sub(r"\]\([^)]*\)", "", heading.strip().lower())
        anchor = plain = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{plain}-{repeats}"
        found.add(anchor)
    return found


def links(page):
    """Return the file and the anchor, which may be empty, of each link within the repository."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [(page.parent / target if target else page, anchor) for target, anchor in found]


def run(language, code, folder):
    command = [sys.executable, "-c"] if language == "python" else ["bash", "-eo", "pipefail", "-c"]
    done = subprocess.run([*command, code], cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, f"{code}\n{done.stderr}"


@contextmanager
def on_loopback(command, folder, *options):
    """Keep a Dask command running on loopback, and then end it and the processes that it started."""
    arguments = [*shlex.split(command), *options, *LOOPBACK]
    with subprocess.Popen(arguments, cwd=folder, env=ENVIRONMENT, start_new_session=True) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def address_of(scheduler, file):
    """Wait for a scheduler to write its address to this file, and return the address."""
    deadline = time.monotonic() + 120
    while not (file.exists() and file.read_text().endswith("}")):
        assert scheduler.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return json.loads(file.read_text())["address"]


def name(page):
    return page.name


@pytest.fixture
def folder(tmp_path):
    """A folder that looks like the top of a checkout to the examples."""
    for linked in ("data", "configs", "examples"):
        (tmp_path / linked).symlink_to(ROOT / linked)
    return tmp_path


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page) and page not in (CORPORA, SCALE)], ids=name
)
def test_the_examples_run_in_order(page, folder):
    for language, code in examples(page):
        run(language, code, folder)


def test_the_recipes_for_corpora_run_with_samples_in_place_of_downloads(folder):
    for path, sample in STAND_INS.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes((SAMPLES / sample).read_bytes())
    (folder / "cc.en.300.vec.gz").write_bytes(gzip.compress(VECTORS.encode()))
    for language, code in examples(CORPORA):
        offline = DOWNLOAD.sub("", code)
        assert "://" not in offline
        run(language, offline, folder)


def test_the_examples_of_scale_run_with_their_cluster_on_loopback(folder):
    file = folder / "scheduler.json"
    address = None
    with ExitStack() as running:
        for language, written in examples(SCALE):
            code = written.replace(SCHEDULER, address) if address else written
            if code.startswith("dask scheduler"):
                options = "--port", "0", "--scheduler-file", file
                address = address_of(running.enter_context(on_loopback(code, folder, *options)), file)
                continue
            assert set(re.findall(r"tcp://\S+", code)) <= {address}
            if code.startswith("dask worker"):
                options = "--nworkers", "1", "--local-directory", folder
                running.enter_context(on_loopback(code, folder, *options))
            else:
                run(language, code, folder)
    assert address


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_no_command_is_in_a_block_that_is_not_run(page):
    unrun = "".join(code for language, code in blocks(page) if language in ("", "text", "bash", "console"))
    assert re.findall(r"^(?:\$ )?searn .*", unrun, re.M) == []


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_to_files(page):
    assert [target for target, _ in links(page) if not target.exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_anchors_lead_to_headings(page):
    linked = [(target, anchor) for target, anchor in links(page) if anchor and target.suffix == ".md"]
    assert [f"{target.name}#{anchor}" for target, anchor in linked if anchor not in anchors(target)] == []


def test_the_config_reference_is_what_the_declarations_give():
    page = runpy.run_path(str(DOCS / "generate_config.py"))["page"]
    assert (DOCS / "config.md").read_text(encoding="utf-8") == page() + "\n", "run `make docs`"
