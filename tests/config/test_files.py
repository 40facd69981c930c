"""Config files as users have them."""

from contextlib import suppress
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searncli.config import Config, key
from searncli.runtime.errors import SearnError

CLEAN = "# café\nsearn:\n  beta: 0.25\n"


@dataclass(frozen=True)
class Loop:
    beta: float = key(0.5, "")


@pytest.fixture
def load(tmp_path):
    def load(data):
        (tmp_path / "a.yaml").write_bytes(data)
        return Config.load(tmp_path / "a.yaml")

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_marks_and_line_ends_change_nothing(load, encoding, newline):
    config = load(CLEAN.replace("\n", newline).encode(encoding))
    assert config.read(Loop, "searn").beta == 0.25
    assert config.where("searn.beta").endswith("a.yaml:3")


@pytest.mark.parametrize("data", [b"", b"# nothing yet\n", b"---\n"])
def test_an_empty_config_has_no_keys(load, data):
    assert not load(data).keys()


REFUSALS = {
    "repeated key": (b"a: 1\nb: 2\na: 3\n", r":3: a is repeated \(first at .*a.yaml:1\)"),
    "repeated section": (b"a: {b: 1}\na: {c: 1}\n", ":2: a is repeated"),
    "repeated with dots": (b"a.b: 1\na:\n  b: 2\n", ":3: a.b is repeated"),
    "tab": (b"a:\n\tb: 1\n", ":2: .* tab"),
    "open bracket": (b"a: 1\nb: [x,\n\n", ":[24]: not valid YAML"),
    "missing colon": (b"a: 1\nb 2\nc: 3\n", ":2: not valid YAML"),
    "indentation": (b"a:\n    b: 1\n  c: 2\n", ":3: not valid YAML"),
    "two documents": (b"a: 1\n---\na: 2\n", ":2: a second YAML document"),
    "deep lists": (b"a: " + b"[" * 100_000, ":1: nested more than"),
    "deep sections": (b"{a: " * 10_000, ":1: nested more than"),
    "alias": (b"a: &a [x, x]\nb: &b [*a, *a]\n", ":2: aliases"),
    "python tag": (b"a: !!python/object/apply:os.getcwd []\n", ":1: tags"),
    "control character": (b"a: 1\nb: \x07\n", ":2: YAML forbids"),
    "latin-1": (b"a: 1\nb: caf\xe9\n", ":2: this is not UTF-8"),
    "prose": (b"The cat sat .\n", ":1: this does not look like a config"),
    "binary": (b"\x7fELF\0\0", ": this looks like a binary file"),
    "model": (b"PK\x03\x04\0\0", ": this looks like a model"),
    "corpus": (b"cat NOUN\n" * 100_000, ": .* looks like data"),
}


@pytest.mark.parametrize(("data", "message"), REFUSALS.values(), ids=REFUSALS)
def test_a_bad_file_is_refused_with_its_cause(load, data, message):
    with pytest.raises(SearnError, match=rf"a\.yaml{message}"):
        load(data)


def test_a_missing_file_and_a_folder_are_told_apart(tmp_path):
    with pytest.raises(SearnError, match="No such file"):
        Config.load(tmp_path / "missing.yaml")
    with pytest.raises(SearnError, match="is a folder"):
        Config.load(tmp_path)


@settings(deadline=None)
@given(
    st.lists(st.sampled_from([*"[]{}:,-?&*!|>'\"%#\\\t\n a1", "beta: ", "---", "\\UFFFFFFFF"])).map("".join)
)
def test_any_text_gives_settings_or_a_refusal(text):
    with suppress(SearnError):
        config = Config.parse(text, "a.yaml")
        config.read(Loop)
        config.check([("", Loop)])
