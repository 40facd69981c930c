"""Sources combine in order, and a key that nothing declares is refused."""

import re
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass

import pytest

from searncli.config import Config, key
from searncli.runtime.errors import SearnError


@dataclass(frozen=True)
class Loop:
    iterations: int = key(3, "")
    beta: float = key(0.5, "")
    patterns: Mapping[str, str] = key({}, "")


@dataclass(frozen=True)
class Top:
    seed: int = key(0, "")


@dataclass(frozen=True)
class Other:
    objective: str = key("log", "")


def check(text):
    Config.parse(text, "a.yaml").check([("", Top), ("searn", Loop)], elsewhere=[("", Other), ("", Top)])


def test_the_later_source_wins_and_each_key_keeps_its_origin():
    file = Config.parse("searn:\n  iterations: 5\n  beta: 0.1\n", "a.yaml")
    config = file | Config.overrides(["searn.beta=0.2", "searn.beta=0.3"])
    assert config.read(Loop, "searn") == Loop(iterations=5, beta=0.3)
    assert [config.where(name) for name in ("searn.iterations", "searn.beta")] == ["a.yaml:2", "--set"]
    assert file.read(Loop, "searn").beta == 0.1


def test_only_keeps_whole_keys_and_sections():
    config = Config.overrides(["seed=1", "seeds=2", "searn.beta=3", "searnish.beta=4"]).only("seed", "searn")
    assert list(config.keys()) == ["seed", "searn.beta"]
    assert "seed" in config
    assert "seeds" not in config


def test_declared_keys_free_sub_keys_and_blank_sections_pass():
    check("seed: 1\nsearn.patterns.anything: x\nsearn:\n  # beta: 1\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("searn: {iteratons: 2}", "unknown key searn.iteratons; did you mean searn.iterations?"),
        ("beta: 1", "unknown key beta; did you mean searn.beta?"),
        ("objective: log", "this task or method does not use objective; remove it"),
        ("searn: 3", "searn is a section; set a key in it, such as searn.iterations"),
    ],
)
def test_an_undeclared_key_is_refused_with_its_line(line, message):
    with pytest.raises(SearnError, match=rf"^a\.yaml:2: {re.escape(message)}$"):
        check(f"seed: 1\n{line}\n")


@pytest.mark.parametrize("assignment", ["seed", "=1"])
def test_set_needs_a_key_and_a_value(assignment):
    with pytest.raises(SearnError, match="is not KEY=VALUE"):
        Config.overrides([assignment])


def test_yaml_is_imported_only_to_parse_it():
    code = "import sys, searncli.config as c; c.Config.overrides(['a=1']); sys.exit('yaml' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
