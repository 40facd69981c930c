"""A brat file that someone has edited is never replaced, and a folder changes whole or not at all."""

import json
import resource
from pathlib import Path

import pytest

import searncli


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def convert(**texts):
    """Write each text under its id, with its first two characters as a person."""
    objects = ({"id": name, "text": text, "label": [[0, 2, "PER"]]} for name, text in texts.items())
    Path("in.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in objects))
    searncli.convert("in.jsonl", "out", output_format="brat")


def contents():
    return {each.name: each.read_text(encoding="utf-8") for each in Path("out").iterdir()}


def test_a_second_run_replaces_what_the_first_wrote():
    convert(a="Al left.", b="Bo came.")
    convert(b="Jo came.")
    convert(a="Mo left.")
    assert (contents()["a.ann"], contents()["b.txt"]) == ("T1\tPER 0 2\tMo\n", "Jo came.")


@pytest.mark.parametrize(
    ("file", "edit"), [("b.ann", ""), ("b.ann", "T1\tORG 0 2\tBo\n"), ("b.txt", "Bo left.")]
)
@pytest.mark.parametrize("text", ["Bo came.", "Jo came."])
def test_an_edited_file_stops_the_run_before_any_file_changes(file, edit, text):
    convert(a="Al left.", b="Bo came.")
    Path("out", file).write_text(edit)
    before = contents()
    with pytest.raises(searncli.SearnError, match=f"{file}: someone has edited"):
        convert(a="Mo left.", b=text)
    assert contents() == before


def test_a_persons_files_stay_theirs_after_a_run_that_would_have_written_the_same():
    Path("out").mkdir()
    Path("out/a.txt").write_text("Al left.")
    Path("out/a.ann").write_text("T1\tPER 0 2\tAl\n")
    convert(a="Al left.")
    with pytest.raises(searncli.SearnError, match="no record of writing it"):
        convert(a="Mo left.")


def test_a_text_with_no_labels_gets_no_annotations_and_keeps_none_of_another_texts():
    convert(a="Al left.")
    Path("in.jsonl").write_text('{"id": "a", "text": "Jo came."}')
    searncli.convert("in.jsonl", "out", output_format="brat")
    assert "a.ann" not in contents()
    Path("out/a.ann").write_text("T1\tPER 0 2\tJo\n")
    searncli.convert("in.jsonl", "out", output_format="brat")
    assert contents()["a.ann"] == "T1\tPER 0 2\tJo\n"


def test_select_and_decode_leave_corrections_alone(recogniser):
    Path("pool.jsonl").write_text('{"id": "a", "text": "Zora flew to Bergen."}\n')
    searncli.select(recogniser, "pool.jsonl", 1, "out", output_format="brat", jobs=1)
    Path("out/a.ann").write_text("T9\tBY_HAND 0 4\tZora\n")
    for run in (
        lambda: searncli.select(recogniser, "pool.jsonl", 1, "out", output_format="brat", jobs=1),
        lambda: recogniser.decode("pool.jsonl", "out", output_format="brat"),
        lambda: recogniser.decode("pool.jsonl", "out/a.ann"),
    ):
        with pytest.raises(searncli.SearnError, match=r"a\.ann"):
            run()
    assert "BY_HAND" in contents()["a.ann"]


def test_a_text_stays_as_it_was_if_its_annotations_cannot_be_written():
    convert(a="Al left.")
    before, limits = contents(), resource.getrlimit(resource.RLIMIT_FSIZE)
    spans = [[3 * n, 3 * n + 2, "X" * 1000] for n in range(2000)]
    Path("in.jsonl").write_text(json.dumps({"id": "a", "text": "Mo " * 2000, "label": spans}))
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, limits[1]))
    try:
        with pytest.raises(searncli.SearnError, match=r"a\.ann: cannot be written"):
            searncli.convert("in.jsonl", "out", output_format="brat")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents() == before


@pytest.mark.parametrize("renames", range(6))
def test_the_old_files_come_back_if_the_new_cannot_all_be_put_in_place(monkeypatch, renames):
    convert(a="Al left.")
    before, rename, calls = contents(), Path.rename, iter(range(99))

    def interrupted(source, target):
        if next(calls) == renames:
            raise KeyboardInterrupt
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        convert(a="Mo left.")
    assert contents() == before


def test_the_folder_of_a_private_file_is_private():
    Path("in.jsonl").touch(0o600)
    convert(a="Al left.")
    assert not any(each.stat().st_mode & 0o077 for each in [Path("out"), *Path("out").iterdir()])
