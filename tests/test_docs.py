"""The manual is true: its commands print what it shows, its links work, and its keys are current."""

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
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*/*.md"))]
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.M | re.S)
RUNNABLE = ("sh", "python")
NUMBER, VERSION = r"[-+]?\d+(?:,\d{3})*(?:\.\d+)?", re.compile(r"\d+\.\d+\.\d+")

# These pages need a network or other machines, so each has a test of its own.
CORPORA, SCALE = DOCS / "reference" / "benchmarks.md", DOCS / "reference" / "scale.md"

DOWNLOAD = re.compile(r"^(git clone|curl|unzip) .*\n", re.M)
MULTI30K = "multi30k/data/task1/tok"
# Each file that a recipe for a corpus downloads, and the sample that stands in for it.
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

SCHEDULER = "tcp://10.0.0.1:8786"  # as scale.md writes it
# Dask takes the last value of an option that is given twice, so these replace the page's own.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def blocks(page):
    """Return the language and the text of each fenced block."""
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(language, textwrap.dedent(code)) for language, code in found]


def examples(page):
    """Return each block of commands or of Python, with any output that follows. CI itself runs `make`."""
    found = blocks(page)
    return [
        (kind, code, shown if next_kind == "text" else "")
        for (kind, code), (next_kind, shown) in zip(found, [*found[1:], ("", "")], strict=False)
        if kind in RUNNABLE and not code.startswith("make")
    ]


def unprinted(shown, printed):
    """Return the lines that a page shows and its example did not print, in that order."""
    lines = iter(printed.splitlines())
    expected = (line for line in shown.splitlines() if line.strip(" ."))
    return [line for line in expected if not any(matches(line, each) for each in lines)]


def matches(shown, printed):
    """`...` stands for anything. Numbers need only be near, since platforms differ a little."""
    shown, printed = (" ".join(VERSION.sub("VERSION", line).split()) for line in (shown, printed))
    parts = (f"({NUMBER})".join(map(re.escape, re.split(NUMBER, part))) for part in shown.split("..."))
    if not (found := re.fullmatch(".*".join(parts), printed)):
        return False
    ours, theirs = (
        [float(x.replace(",", "")) for x in side] for side in (re.findall(NUMBER, shown), found.groups())
    )
    return theirs == pytest.approx(ours, rel=0.15, abs=0.2)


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
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run([*command, code], cwd=folder, env=ENVIRONMENT, text=True, **streams)
    assert done.returncode == 0, f"{code}\n{done.stdout}"
    return done.stdout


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
def test_the_examples_run_in_order_and_print_what_the_page_shows(page, folder):
    for language, code, shown in examples(page):
        printed = run(language, code, folder)
        assert unprinted(shown, printed) == [], printed


def test_output_that_was_not_printed_is_noticed():
    assert unprinted("f1 90.1\n...\nAl/B-PER ...", "f1   89.75\nrecall 3\nAl/B-PER left/O") == []
    assert unprinted("f1 90.1\nAl/B-PER", "f1 90.1\nAl/B-LOC") == ["Al/B-PER"]
    assert unprinted("f1 90.1", "f1 60.1") == ["f1 90.1"]


@pytest.mark.parametrize("page", sorted(DOCS.glob("guides/*.md")), ids=name)
def test_a_guide_shows_its_output(page):
    assert any(shown for _, _, shown in examples(page))


def test_the_recipes_for_corpora_run_with_samples_in_place_of_downloads(folder):
    for path, sample in STAND_INS.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes((SAMPLES / sample).read_bytes())
    for language, code, _ in examples(CORPORA):
        offline = DOWNLOAD.sub("", code)
        assert "://" not in offline
        run(language, offline, folder)


def test_the_examples_of_scale_run_with_their_cluster_on_loopback(folder):
    file = folder / "scheduler.json"
    address = None
    with ExitStack() as running:
        for language, written, _ in examples(SCALE):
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


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=name)
def test_links_lead_to_files(page):
    assert [target for target, _ in links(page) if not target.exists()] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=name)
def test_anchors_lead_to_headings(page):
    linked = [(target, anchor) for target, anchor in links(page) if anchor and target.suffix == ".md"]
    assert [f"{target.name}#{anchor}" for target, anchor in linked if anchor not in anchors(target)] == []


def test_the_readme_links_to_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links(PAGES[0])}


def test_the_config_reference_is_what_the_declarations_give():
    page = runpy.run_path(str(DOCS / "generate_config.py"))["page"]
    assert (DOCS / "reference" / "config.md").read_text(encoding="utf-8") == page() + "\n", "run `make docs`"
