import bz2
import gzip
import lzma
import os
from pathlib import Path

import pytest

from searncli.io.streams.files import check_output, open_output
from searncli.runtime.errors import SearnError


def save(path, content=b"new", **options):
    with open_output(str(path), **options) as file:
        file.write(content)


@pytest.mark.parametrize(("suffix", "codec"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_output_is_packed_by_its_suffix_with_no_trace_of_its_name(tmp_path, suffix, codec):
    one, other = tmp_path / f"one.{suffix}", tmp_path / f"other.{suffix}"
    save(one)
    save(other)
    assert codec.decompress(one.read_bytes()) == b"new"
    assert one.read_bytes() == other.read_bytes()


def test_gzip_output_holds_no_time(tmp_path):
    save(tmp_path / "a.gz")
    assert (tmp_path / "a.gz").read_bytes()[4:8] == bytes(4)  # MTIME, in RFC 1952


def test_packing_can_be_turned_off(tmp_path):
    save(tmp_path / "a.gz", compress=False)
    assert (tmp_path / "a.gz").read_bytes() == b"new"


@pytest.mark.parametrize(
    ("fault", "seen"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt),
        (BrokenPipeError(), BrokenPipeError),
        (OSError(28, "No space left on device"), SearnError),
    ],
)
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, fault, seen):
    path = tmp_path / "out"
    path.write_bytes(b"old")

    def fail_midway():
        with open_output(str(path)) as file:
            file.write(b"half")
            raise fault

    with pytest.raises(seen):
        fail_midway()
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"old"


def test_a_link_stays_a_link_and_its_file_keeps_its_mode(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(mode=0o600)
    link.symlink_to(target)
    save(link)
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)


def test_a_named_pipe_is_written_in_place(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        check_output(str(pipe), [])
        save(pipe)
        assert reader.read() == b"new"
    assert pipe.is_fifo()


def test_a_dash_is_standard_output(capsysbinary):
    check_output("-", ["-"])
    save("-")
    assert capsysbinary.readouterr().out == b"new"


@pytest.mark.parametrize(
    ("name", "cause"),
    [(".", "is a folder"), ("absent/out", "no folder"), ("in", "also an input"), ("link", "also an input")],
)
def test_a_bad_output_path_is_refused_before_any_work(tmp_path, write, name, cause):
    source = write("data", "in")
    (tmp_path / "link").symlink_to(source)
    with pytest.raises(SearnError, match=cause):
        check_output(str(tmp_path / name), [source])


def test_checking_a_good_path_leaves_nothing_behind(tmp_path, write):
    source = write("data")
    check_output(str(tmp_path / "out"), [source, "-"])
    assert list(tmp_path.iterdir()) == [Path(source)]
