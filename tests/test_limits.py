"""Below a limit the work is done. Past it, the refusal needs little memory and names the remedy."""

import os
import re
import resource
import subprocess
import sys
from contextlib import suppress
from itertools import chain, repeat

import numpy as np
import pytest

import searncli
from searncli.io.formats import reading
from searncli.io.streams import inputs
from searncli.learners.linear.liblinear import Instances, LiblinearSettings, train

MEMORY = 1 << 30
ONCE = {"searn.iterations": 1}
TRAIN = ["train", "--jobs", "1", "--train", "-", "--task"]


def refusal(folder, arguments, pieces):
    """The message of a command under a cap on memory, fed these pieces for as long as it reads."""
    with (folder / "errors").open("w+") as errors:
        process = subprocess.Popen(
            [sys.executable, "-m", "searncli", *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread reserves address space
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            preexec_fn=cap,
        )
        with suppress(BrokenPipeError), process.stdin:
            for piece in pieces:
                process.stdin.write(piece.encode())
        status = process.wait(timeout=300)
        errors.seek(0)
        message = errors.read()
    assert status == 2, message
    return message


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))  # ends a reader that never stops


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")


@linux_only
@pytest.mark.parametrize(
    ("start", "piece", "message"),
    [
        ("a b\n", "word ", ":2: this line has over 20,000,000 characters"),
        ("a\tX\n\n", "dog\tNN\n", ":3: the sentence that begins here has no end in 1,000,000 lines"),
        ("", "dog" * 300 + "\tNN\n", ":1: the sentence that begins here has no end in 20,000,000 characters"),
        ("(ROOT (S (NN a)\n", "(NN " + "dog" * 100 + ")\n", ":1: the sentence .* close its brackets"),
    ],
    ids=["line", "sentence", "sentence of long lines", "tree"],
)
def test_what_never_ends_is_refused(tmp_path, tagger, start, piece, message):
    pieces = chain([start], repeat(piece * 1000))
    assert re.search(message, refusal(tmp_path, ["decode", "--model", tagger.path], pieces))


@linux_only
@pytest.mark.parametrize(
    ("arguments", "content", "option"),
    [
        ([*TRAIN, "pos"], "a X\nb Y\n" * 50_001, "data.max_length"),
        ([*TRAIN, "dep", "--set", "method=arc-factored"], "a 0 x\n" * 2001, "data.max_length"),
        ([*TRAIN, "mt"], "a ||| " + "b " * 100_001, "data.max_length"),
        (["oracle-check", "--task", "pos", "-"], "a X\nb Y\n" * 50_001, "data.max_length"),
        ([*TRAIN, "pos"], "".join(f"a w{n}\n\n" for n in range(20_000)), "data.max_labels"),
        ([*TRAIN, "const"], "".join(f"(P{n} (X a))\n" for n in range(20_000)), "data.max_labels"),
        (
            [*TRAIN, "pos", "--set", "data.target=[xpos, upos]"],
            "".join(f"1\ta\t_\tX\tw{n}\t_\t0\tx\t_\t_\n\n" for n in range(20_000)),
            "data.max_labels",
        ),
    ],
    ids=["words", "cubic", "translation", "oracle", "labels", "phrase labels", "an earlier target"],
)
def test_a_refusal_names_the_key_that_lifts_the_limit(tmp_path, arguments, content, option):
    assert f"raise {option}" in refusal(tmp_path, arguments, [content])


@linux_only
def test_an_endless_config_is_refused(tmp_path):
    assert "over 256 KB" in refusal(tmp_path, ["train", "--config", "/dev/stdin"], repeat("a: b\n" * 1000))


def test_endless_blank_lines_are_answered_a_block_at_a_time(monkeypatch):
    def chunks(_path):
        yield from repeat((b"\n" * 100_000, False), 100)
        raise AssertionError("ten million lines were held")

    monkeypatch.setattr(inputs, "_read_chunks", chunks)
    assert next(reading.stream(["-"], reading.Reading(), reading.Expected())).corpus.tokens == 0


def test_decoding_may_lift_the_limit_on_length(tagger, tmp_path):
    source, output = tmp_path / "in", tmp_path / "out"
    source.write_text("the dog barks\n")
    with pytest.raises(searncli.SearnError, match="has 3 words, and the limit is 2"):
        tagger.decode(source, output, settings={"data.max_length": 2})
    tagger.decode(source, output, settings={"data.max_length": 3})
    assert "3\tbarks" in output.read_text()


def test_a_token_may_have_a_million_characters(chunker, tmp_path):
    word = "aé-1" * 250_000
    (tmp_path / "in").write_text(f"the {word} barks\n", encoding="utf-8")
    chunker.decode(tmp_path / "in", tmp_path / "out")
    assert (tmp_path / "out").read_text(encoding="utf-8").split()[::2] == ["the", word, "barks"]


@pytest.mark.parametrize(
    ("task", "long", "short", "metric"),
    [
        ("pos", "a X\nb Y\n" * 600, "a X\nb Y\n", "accuracy"),
        ("ner", "a B-X\nb O\n" * 600, "a B-X\nb O\n", "f1"),
        ("dep", "".join(f"a {n} x\n" for n in range(1200)), "a 0 x\na 1 x\n", "uas"),
        ("const", ("(S (X a) (Y b) " * 125 + ")" * 125) * 2, "(S (X a) (Y b) " * 10 + ")" * 10, "f1"),
        ("const", "(S " * 5000 + "(X a)" + ")" * 5000, "(S " * 5000 + "(X a)" + ")" * 5000, "f1"),
    ],
    ids=["pos", "ner", "dep", "wide tree", "deep tree"],
)
def test_the_longest_sentences_of_public_corpora_are_learned_from(tmp_path, task, long, short, metric):
    (tmp_path / "long").write_text(long)
    (tmp_path / "short").write_text(short)
    model = searncli.train(
        task, tmp_path / "long", dev=tmp_path / "short", model=tmp_path / "m", settings=ONCE, jobs=1
    )
    assert searncli.evaluate(tmp_path / "short", model).metrics[metric] > 80


def test_a_problem_past_liblinears_integers_is_refused_before_it_is_called():
    instances = Instances([], np.zeros(3, np.int64), np.arange(3.0), dimensions=2**30)
    with pytest.raises(searncli.SearnError, match=r"32-bit limit; raise features\.min_count"):
        train(instances, LiblinearSettings(), seed=0)
