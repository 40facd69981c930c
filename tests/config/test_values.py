"""A value is converted by its key's declared type, from whichever source it came."""

import json
import pickle
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from searncli.config import Config, dump, key
from searncli.config.declarations import declared
from searncli.runtime.errors import SearnError


def lower_case(names):
    if "bad" in names:
        raise ValueError("bad is no name; choose another")
    return tuple(name.lower() for name in names)


def compilable(patterns):
    if "(" in patterns.values():
        raise ValueError("a bracket is open; close it")
    return patterns


@dataclass(frozen=True)
class Settings:
    c: float = key(0.1, "The price of an error.", above=0)
    rounds: int = key(3, "How many.", minimum=1, maximum=9)
    seed: int = key(0, "")
    limit: int | None = key(5, "")
    shuffle: bool = key(True, "")
    label: str | None = key(None, "")
    beta: float | str = key("1/T", "The step.", choices=("1/T", "1/T^3"), above=0, below=1)
    targets: tuple[str, ...] = key(("upos",), "", choices=("upos", "xpos"))
    templates: tuple[tuple[str, ...], ...] = key((), "")
    names: tuple[str, ...] = key((), "", parse=lower_case)
    patterns: Mapping[str, str] = key({}, "", parse=compilable)
    train: tuple[str, ...] = key((), "", path=True)
    dev: str | None = key(None, "", path=True)


def read(text):
    return Config.parse(text, "a.yaml").read(Settings)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("c", "1e-3", 0.001),
        ("c", "2", 2.0),
        ("seed", "010", 10),
        ("seed", "1e3", 1000),
        ("seed", "9007199254740993", 2**53 + 1),
        ("limit", "null", None),
        ("limit", "", None),
        ("dev", "null", None),
        ("shuffle", "no", False),
        ("label", "no", "no"),
        ("label", "on", "on"),
        ("label", "null", "null"),
        ("label", "1.10", "1.10"),
        ("label", "a,b", "a,b"),
        ("beta", "0.5", 0.5),
        ("beta", "1/T^3", "1/T^3"),
        ("targets", "xpos", ("xpos",)),
        ("targets", "[]", ()),
        ("templates", "[[a, b], c]", (("a", "b"), ("c",))),
        ("names", "[A, No]", ("a", "no")),
    ],
)
def test_a_file_and_set_give_the_declared_type(name, text, expected):
    for settings in read(f"{name}: {text}"), Config.overrides([f"{name}={text}"]).read(Settings):
        assert getattr(settings, name) == expected
        assert type(getattr(settings, name)) is type(expected)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("c: 0", "c cannot be '0'; give a number that is above 0"),
        ("c: nan", "c cannot be 'nan'"),
        ("c: 1e999", "c cannot be '1e999'"),
        ("c:", "c has no value"),
        ("c: [1]", "c cannot be a list"),
        ("rounds: 10", "give a whole number that is at least 1 and at most 9"),
        ("rounds: 1.5", "rounds cannot be '1.5'"),
        ("rounds: true", "rounds cannot be 'true'"),
        ("seed: 1e30", "seed cannot be '1e30'"),
        ("shuffle: maybe", "give true or false"),
        ("beta: 1", "give a number that is above 0 and below 1, or one of 1/T, 1/T^3"),
        ("targets: [upos, lemma]", "targets cannot be 'lemma'; give one of upos, xpos"),
        ("templates: [[[a]]]", "templates cannot be a list"),
        ("patterns: x", "set each as patterns.NAME"),
    ],
)
def test_a_bad_value_is_refused_with_its_line_and_what_is_allowed(line, message):
    with pytest.raises(SearnError, match=rf"^a\.yaml:2: .*{re.escape(message)}"):
        read(f"# a comment\n{line}\n")


@pytest.mark.parametrize("text", ["names:\n- good\n- bad\n- fine", "patterns:\n  a: x\n  b: (\n  c: y"])
def test_a_parser_s_complaint_has_the_line_of_the_item_at_fault(text):
    with pytest.raises(SearnError, match=r"^a\.yaml:3: \w+: .*; (choose another|close it)$"):
        read(text)


@pytest.mark.parametrize("pattern", ["[A-Z]", "[0-9]+", "^a=b: #c$", "*"])
def test_set_leaves_a_pattern_as_typed(pattern):
    assert Config.overrides([f"patterns.x={pattern}"]).read(Settings).patterns == {"x": pattern}


def test_mappings_from_two_sources_merge():
    config = Config.parse("patterns: {url: http, at: a}", "a.yaml") | Config.overrides(["patterns.url=www"])
    assert config.read(Settings).patterns == {"at": "a", "url": "www"}


def test_paths_are_relative_to_the_file_that_gave_them(tmp_path):
    (tmp_path / "a.yaml").write_text("train: [one.txt, '-', /data/two.txt]\ndev: dev.txt\n")
    settings = (Config.load(tmp_path / "a.yaml") | Config.overrides(["dev=mine.txt"])).read(Settings)
    assert settings.train == (str(tmp_path / "one.txt"), "-", "/data/two.txt")
    assert settings.dev == "mine.txt"


def test_each_side_of_parallel_text_is_relative_to_the_file(tmp_path):
    for name in ("a.de", "a.en", "a.de,copy"):
        (tmp_path / name).touch()
    (tmp_path / "a.yaml").write_text("train: ['a.de,a.en,/data/b.en', 'a.de,copy']\ndev: new,file\n")
    settings = Config.load(tmp_path / "a.yaml").read(Settings)
    assert settings.train == (f"{tmp_path}/a.de,{tmp_path}/a.en,/data/b.en", f"{tmp_path}/a.de,copy")
    assert settings.dev == f"{tmp_path}/new,file"


def test_python_values_may_be_nested_or_dotted_and_none_is_unset():
    config = Config.of({"s": {"c": 2, "limit": None}, "s.train": [Path("x")], "s.shuffle": False}, "train()")
    assert config.read(Settings, "s") == Settings(c=2.0, train=("x",), shuffle=False)
    with pytest.raises(SearnError, match=r"^train\(\): c cannot be '-1'"):
        Config.of({"c": -1}, "train()").read(Settings)


@pytest.mark.parametrize(
    "settings",
    [
        Settings(),
        Settings(
            c=1 / 3, limit=None, label="null", beta=0.25, templates=(("a", "b"),), patterns={"a.b": "c"}
        ),
    ],
)
def test_settings_survive_json_and_pickling(settings):
    saved = json.loads(json.dumps(dump(settings, "s")))
    assert Config.of(saved, "a model").read(Settings, "s") == settings
    assert pickle.loads(pickle.dumps(settings)) == settings


NAMES = st.sampled_from(["no", "null", "~", "1e-3", "a: b", "#"]) | st.text("aé '\"[,\\", min_size=1)


@hypothesis_settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    c=st.floats(1e-9, 1e6), label=NAMES, template=st.lists(NAMES, min_size=1, max_size=3), flow=st.booleans()
)
def test_settings_written_as_yaml_read_back(c, label, template, flow):
    settings = Settings(c=c, label=label, templates=(tuple(template),))
    given = {name: value for name, value in dump(settings).items() if value is not None}
    text = yaml.safe_dump(given, default_flow_style=flow, allow_unicode=True)
    assert Config.parse(text, "a.yaml").read(Settings) == settings


def test_a_key_says_in_words_what_it_allows():
    assert declared(Settings)["c"].expected(float) == "a number that is above 0"
