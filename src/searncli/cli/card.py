"""The opening of `searn inspect`: what a colleague would ask about a model."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from typing import Any

import searncli
from searncli.cli.tables import format_table
from searncli.metrics.report import format_score

_FIRST_KEYS = ("name", "version", "licence", "license")  # of `meta`; any others follow
_MOST_LABELS, _WIDTH = 60, 88  # A stage shows at most so many labels. JSON has them all.
_SOURCES = {
    "dev": "on the dev set",
    "trial": "on a held-out part of the training data, before learning from all of it",
    "teacher": "as agreement with the teacher, on a held-out part of its text",
}


def format_card(model: searncli.Inspection) -> str:
    """Return the model's `meta`, task, labels, data and needs, and then its held-out scores."""
    names = sorted(model.meta, key=lambda name: (*_FIRST_KEYS, name).index(name))
    facts = [(name, model.meta[name]) for name in names]
    facts.append(("task", f"{model.task}, by {_method(model.config)}"))
    for stage, labels in model.labels.items():
        more = f", and {len(labels) - _MOST_LABELS:,} more" * (len(labels) > _MOST_LABELS)
        title = "labels" if len(model.labels) == 1 else f"{stage} labels"
        facts.append((title, ", ".join(labels[:_MOST_LABELS]) + more))
    unit = "texts" if model.whole_texts else "sentences"
    facts += [(f"{name} data", _size(size, unit)) for name, size in model.data.items()]
    if model.reads:
        facts.append(
            ("reads", f"the words, and these columns if the input has them: {', '.join(model.reads)}")
        )
    own_class = [f"the class {model.task}"] * (":" in model.task)
    facts.append(("needs", ", ".join([*model.needs, *own_class])))
    if model.versions:
        facts.append(("made with", ", ".join(f"{name} {each}" for name, each in model.versions.items())))
    rows = [
        [_visible(name) if number == 0 else "", line]
        for name, value in facts
        for number, line in enumerate(textwrap.wrap(_visible(value), _WIDTH, break_on_hyphens=False) or [""])
    ]
    scores = [_held_out(each, unit) for each in model.held_out]
    return "\n\n".join([format_table(rows, "<<"), *(scores or ["This model has no held-out scores."])])


def _method(config: Mapping[str, Any]) -> str:
    """Return the method, with any learner and encoder."""
    parts = [config[name] for name in ("learner", "features.encoder") if config.get(name)]
    return str(config["method"]) + f" with {' and '.join(parts)}" * bool(parts)


def _size(size: Mapping[str, int], unit: str) -> str:
    return f"{size['sentences']:,} {unit}, {size['words']:,} words"


def _held_out(scores: Mapping[str, Any], unit: str) -> str:
    """Return one stage's overall scores, and a table of its labels' scores."""
    source = _SOURCES.get(scores["source"], scores["source"])
    overall = (f"{name} {each:.2f}" for name, each in scores["metrics"].items() if isinstance(each, float))
    lines = [
        f"scores of {scores['stage']} {source} ({_size(scores['size'], unit)})",
        f"  {', '.join(overall)}",
    ]
    lines = list(map(_visible, lines))
    if labels := scores["labels"]:
        columns = [name for name in next(iter(labels.values())) if name not in ("matched", "predicted")]
        commonest = sorted(labels, key=lambda label: -labels[label].get("gold", 0))[:_MOST_LABELS]
        rows = [
            [label, *(format_score(labels[label].get(n, 0)) for n in columns)] for label in sorted(commonest)
        ]
        cells = [list(map(_visible, row)) for row in [["label", *columns], *rows]]
        lines.append(format_table(cells, "<" + ">" * len(columns), "  "))
        if hidden := len(labels) - len(commonest):
            lines.append(f"  and {hidden:,} rarer labels, which --json lists")
    if filled := _visible(", ".join(scores["filled_in"])):
        lines.append(
            f"  A model filled in {filled} where this data lacked it, so those scores may be too high."
        )
    return "\n".join(lines)


def _visible(text: str) -> str:
    """Return text on one line, with escapes for the characters that would control a terminal."""
    spaced = (" " if character.isspace() else character for character in text)
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in spaced)
