"""Damage to a config: keys that exist, with values that are odd or just allowed."""

import json
from random import Random

from fuzz.mutations import WORDS
from fuzz.specimens import Variant
from searncli.config.declarations import Key, declared, dotted
from searncli.pipeline.methods import METHODS
from searncli.pipeline.sections import SECTIONS
from searncli.tasks import task_type

_NUMBERS = ["0", "1", "2", "3", "0.5", "1e-320", "1e-9", "1e308", "4294967295", "9e18"]
_TEXTS = [
    *"form tag label upos head tree seen ignore NP NOUN nsubj".split(),
    *"utf-16 latin-1 idna hex rot13 unicode_escape".split(),
    *"w.form w.label w-1.label w+99.label w.upos in.form s0.form h.form f.form length w.suffix99 w.x".split(),
    *["(", "(a)|(b)", "a{99999999999}", "(" * 2000 + ")" * 2000, "(?a)(?u)", "w.form" + ".lower" * 2000],
]


def odd_line(variant: Variant, random: Random) -> tuple[str, str]:
    """A key that this task and method use, and a value as YAML."""
    sections = [(prefix, SECTIONS[prefix]) for prefix in ("", "data", *METHODS[variant.method].sections)]
    prefix, section = random.choice([*sections, ("", task_type(variant.task).info.settings_type)])
    field, key = random.choice(list(declared(section).items()))
    name = (key.name or dotted(prefix, field)) + (".x" if key.is_mapping else "")
    if random.random() < 0.15:
        return name, random.choice(WORDS)
    value: object = _scalar(key, random)
    if key.is_list:
        items = [_scalar(key, random) for _ in range(random.randrange(4))]
        value = random.choice([items, [items]])
    return name, json.dumps(value)


def _scalar(key: Key, random: Random) -> str:
    if key.kind is bool:
        return random.choice(["true", "false"])
    if key.choices and not key.bounds:
        return str(random.choice(key.choices))
    if key.bounds:
        return random.choice([*_NUMBERS, *key.choices, *(str(limit) for _, _, limit in key.bounds)])
    return random.choice(_TEXTS)
