import bz2
import gzip
import io
import lzma
import os
import queue
import subprocess
import sys
import threading
import zipfile

import pytest
from blocks import rendered

from searncli.data import Column
from searncli.io.formats.contract import Expected
from searncli.io.formats.reading import Reading, read_labelled, stream
from searncli.io.streams import inputs
from searncli.runtime.errors import SearnError

CLEAN = "the\tDT\ncafé\tNN\n\nit\tPRP\nis\tVBZ\n\n"
SENTENCES = {"form": [["the", "café"], ["it", "is"]], "label": [["DT", "NN"], ["PRP", "VBZ"]]}
VARIANTS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "doubled crlf": CLEAN.replace("\n", "\r\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mark": "\ufeff" + CLEAN,
    "mark after cat": CLEAN.replace("it", "\ufeffit"),
    "utf-16-le": ("\ufeff" + CLEAN).encode("utf-16-le"),
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-32-le": ("\ufeff" + CLEAN).encode("utf-32-le"),
    "utf-32-be": ("\ufeff" + CLEAN).encode("utf-32-be"),
    "no final blank line": CLEAN[:-1],
    "no final newline": CLEAN[:-2],
    "extra blank lines": "\n\n" + CLEAN.replace("\n\n", "\n\n\n\n"),
    "blanks as separator": CLEAN.replace("\n\n", "\n \t\n"),
    "trailing blanks": CLEAN.replace("\n", " \t\n"),
    "nfd": CLEAN.replace("é", "e\u0301"),
}


@pytest.mark.parametrize("batch_bytes", [inputs.BATCH_BYTES, 7, 8])
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_reads_the_same_however_it_was_saved_or_batched(labelled, monkeypatch, variant, batch_bytes):
    monkeypatch.setattr(inputs, "BATCH_BYTES", batch_bytes)
    assert labelled(VARIANTS[variant]) == SENTENCES


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_latin_1_is_an_error_at_its_line_that_names_the_option(labelled, end):
    content = CLEAN.replace("\n", end).encode("latin-1")
    with pytest.raises(SearnError, match=r"txt:2: .*--encoding"):
        labelled(content)
    assert labelled(content, encoding="latin-1") == SENTENCES


@pytest.mark.parametrize("actual", ["utf-8", "utf-16-be", "utf-32-le"])
def test_a_byte_order_mark_overrides_the_named_encoding(labelled, actual):
    assert labelled(("\ufeff" + CLEAN).encode(actual), encoding="latin-1") == SENTENCES


@pytest.mark.parametrize(("encoding", "form"), [("latin-1", "a\x80"), ("cp1252", "a€")])
def test_an_encodings_name_means_what_it_means_in_python(labelled, encoding, form):
    assert labelled(b"a\x80 X\n", encoding=encoding)["form"] == [[form]]


@pytest.mark.parametrize("batch_bytes", [inputs.BATCH_BYTES, 16, 20])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-be"])
def test_bad_bytes_after_a_mark_are_reported_at_their_line(labelled, monkeypatch, encoding, batch_bytes):
    monkeypatch.setattr(inputs, "BATCH_BYTES", batch_bytes)
    content = ("\ufeff" + CLEAN.replace("is", "\udc00s")).encode(encoding, "surrogatepass")
    with pytest.raises(SearnError, match=r"txt:5: .*--encoding"):
        labelled(content)


def test_utf_16_without_a_mark_needs_its_encoding_named(labelled):
    with pytest.raises(SearnError, match="--encoding utf-16-le"):
        labelled(CLEAN.encode("utf-16-le"))
    assert labelled(CLEAN.encode("utf-16-le"), encoding="utf-16-le") == SENTENCES


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(encoding):
    with pytest.raises(SearnError, match="unknown encoding"):
        Reading(encoding=encoding)


@pytest.mark.parametrize("odd", ["\xa0", "\u2028", "\x85", "\f", "\v", "\x1c", "\r"])
def test_other_spaces_and_breaks_stay_in_their_token(labelled, documents, odd):
    assert labelled(f"a{odd}b X\nc Y\n")["form"] == [[f"a{odd}b", "c"]]
    (document,) = documents(f"a{odd}b c\nd\n")
    assert document.corpus.sentences("form") == [[f"a{odd}b", "c"], ["d"]]


def test_a_byte_order_mark_alone_in_its_column_is_a_token(labelled):
    assert labelled("a\tO\n\ufeff\tO\n")["form"] == [["a", "\ufeff"]]


@pytest.mark.parametrize(
    ("content", "format"), [("e\u0301 b\n", "text"), ("e\u0301\tDT\nb\tDT\n", "columns")]
)
@pytest.mark.parametrize("output", ["columns", "conllu"])
def test_output_keeps_the_users_spelling(documents, content, format, output):
    (document,) = documents(content, format=format)
    assert document.corpus.sentences("form") == [["\xe9", "b"]]
    assert "e\u0301\t" in rendered(document, {"upos": Column.of("XY")}, output)


def test_the_locale_does_not_change_what_is_read(write):
    program = (
        "import sys; from searncli.io.formats.reading import *;"
        "print(ascii(read_labelled(['-'], Reading()).sentences('form')))"
    )
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    printed = subprocess.check_output([sys.executable, "-c", program], input=CLEAN.encode(), env=ascii_only)
    assert printed.decode().strip() == ascii(SENTENCES["form"])


@pytest.mark.parametrize("content", ["", "\ufeff", "\n \n", "# id = 1\n", "-DOCSTART- O\n"])
def test_a_file_without_sentences_is_an_error_in_training_only(labelled, documents, content):
    with pytest.raises(SearnError, match="empty"):
        labelled(content)
    assert sum(document.corpus.tokens for document in documents(content, format="columns")) == 0


def test_an_empty_file_decodes_to_nothing(documents):
    assert documents("") == []


def archive(member):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as file:
        file.writestr(member, "{}")
    return packed.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x7fELF\x02\x01\x01\x00\x00\x00", "binary file"),
        (b"a X\n" * 2000 + b"b\0 X\n", "txt:2001: a NUL byte"),
        (archive("manifest.json"), "a model"),
        (archive("[Content_Types].xml"), "spreadsheet"),
        (gzip.compress(b"a X\n"), "gzip"),
    ],
    ids=["program", "late nul", "model", "workbook", "gzip"],
)
def test_what_is_not_text_is_named_for_what_it_is(labelled, content, cause):
    with pytest.raises(SearnError, match=cause):
        labelled(content)


def test_a_folder_or_a_missing_file_is_named_as_such(tmp_path):
    with pytest.raises(SearnError, match="folder"):
        read_labelled([str(tmp_path)], Reading())
    with pytest.raises(SearnError, match="no such file"):
        read_labelled([str(tmp_path / "absent")], Reading())


@pytest.mark.parametrize(("suffix", "codec"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_packed_files_are_read_and_damaged_ones_refused(write, suffix, codec):
    packed = codec.compress(CLEAN.encode())
    assert read_labelled([write(packed, f"a.{suffix}")], Reading()).sentences("form") == SENTENCES["form"]
    for damaged in packed[:-9], CLEAN.encode():
        with pytest.raises(SearnError, match="cannot be read"):
            read_labelled([write(damaged, f"a.{suffix}")], Reading())


@pytest.mark.parametrize(
    "messages", [("a b\n", "c\n"), ("a\tX\nb\tX\n\nc", "\tX\n\n")], ids=["text", "columns"]
)
def test_a_sentence_is_given_while_its_pipe_stays_open(tmp_path, messages):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    answers = queue.Queue()

    def listen():
        for document in stream([str(pipe)], Reading(), Expected()):
            answers.put(document.corpus.sentences("form"))

    threading.Thread(target=listen, daemon=True).start()
    with pipe.open("wb", buffering=0) as writer:
        for message, sentence in zip(messages, (["a", "b"], ["c"]), strict=True):
            writer.write(message.encode())
            assert answers.get(timeout=60) == [sentence]
