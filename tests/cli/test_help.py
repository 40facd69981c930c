"""Each command's --help explains the command and all of its options."""

import click
import pytest

from searncli.cli import searn as group

CONTEXT = click.Context(group)
COMMANDS = group.list_commands(CONTEXT)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_commands_help_has_an_example(searn, command):
    assert f"\n  searn {command} " in searn(command, "--help").out


@pytest.mark.parametrize("command", COMMANDS)
def test_each_options_help_is_a_sentence(command):
    for option in group.get_command(CONTEXT, command).params:
        if isinstance(option, click.Option):
            text = option.help or ""
            assert text[:1].isupper(), option.opts
            assert text.endswith("."), option.opts
            assert not text.startswith("Default"), f"{option.opts} must first say what it does"


def test_the_list_of_commands_cuts_no_description_short(searn, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    listing = searn("--help").out.partition("Commands:")[2]
    assert len(listing.strip().splitlines()) == len(COMMANDS)
    assert "..." not in listing
