"""The opening of `searn inspect`: what a colleague would ask about a model."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

import searncli
from searncli.cli.tables import format_table
from searncli.metrics.report import format_score

_FIRST_KEYS = ("name", "version", "licence", "license")  # of `meta`; any others follow
_MOST_LABELS = 60  # of one stage. JSON has them all.
_WIDTH = 88  # of a fact's lines
_SOURCES = {
    "dev": "on the dev set",
    "trial": "in a trial, on a held-out part of the training data",
    "teacher": "as agreement with the teacher, on a held-out part of its text",
}


def format_card(model: searncli.Inspection) -> str:
    """Return the model's `meta`, task, labels, data and needs, and then its held-out scores."""
    facts = dict(_facts(model))
    names = dict.fromkeys([*(name for name in _FIRST_KEYS if name in model.meta), *model.meta])
    meta = {f"meta.{name}" if name in facts else name: model.meta[name] for name in names}
    rows = []
    for name, value in (meta | facts).items():
        first, *rest = textwrap.wrap(_visible(value), _WIDTH, break_on_hyphens=False) or [""]
        rows += [[_visible(name), first], *(["", line] for line in rest)]
    scores = ["\n".join(map(_visible, _held_out(model, each))) for each in model.held_out]
    return "\n\n".join([format_table(rows, "<<"), *(scores or ["This model has no held-out scores."])])


def _facts(model: searncli.Inspection) -> Iterator[tuple[str, str]]:
    """Yield the name and the value of each thing that training recorded."""
    yield "task", model.task
    for stage, labels in model.labels.items():
        shown = labels[:_MOST_LABELS]
        if hidden := len(labels) - len(shown):
            shown.append(f"and {hidden:,} more")
        yield "labels" if len(model.labels) == 1 else f"{stage} labels", ", ".join(shown)
    for name, size in model.data.items():
        yield f"{name} data", _size(model, size)
    keys = [name for name in ("method", "learner", "features.encoder") if model.config.get(name)]
    yield "setting", ", ".join(f"{name}={model.config[name]}" for name in keys)
    if model.reads:
        yield "reads", f"the words, and these columns if the input has them: {', '.join(model.reads)}"
    own_class = [f"the class {model.task}"] if ":" in model.task else []
    yield "needs", ", ".join([*model.needs, *own_class])
    if model.versions:
        yield "made with", ", ".join(f"{name} {version}" for name, version in model.versions.items())


def _size(model: searncli.Inspection, size: Mapping[str, int]) -> str:
    return f"{size['sentences']:,} {'texts' if model.whole_texts else 'sentences'}, {size['words']:,} words"


def _held_out(model: searncli.Inspection, scores: Mapping[str, Any]) -> Iterator[str]:
    """Yield the lines of one stage's overall scores, and of a table of its commonest labels' scores."""
    title = "scores" if len(model.held_out) == 1 else f"{scores['stage']} scores"
    source = _SOURCES.get(scores["source"], scores["source"])
    if scores["from_words"]:
        source += ", from the words alone"
    yield f"{title} {source} ({_size(model, scores['size'])})"
    overall = (f"{name} {each:.2f}" for name, each in scores["metrics"].items() if isinstance(each, float))
    yield f"  {', '.join(overall)}"
    if labels := scores["labels"]:
        columns = [name for name in next(iter(labels.values())) if name not in ("matched", "predicted")]
        commonest = sorted(labels, key=lambda label: -labels[label].get("gold", 0))[:_MOST_LABELS]
        rows = [
            [_visible(label), *(format_score(labels[label].get(name, 0)) for name in columns)]
            for label in sorted(commonest)
        ]
        yield from format_table([["label", *columns], *rows], "<" + ">" * len(columns), "  ").split("\n")
        if hidden := len(labels) - len(commonest):
            yield f"  and {hidden:,} rarer labels, which --json lists"
    if filled := ", ".join(scores["filled_in"]):
        yield f"  A model filled in {filled} where this data lacked it, so those scores may be too high."


def _visible(text: str) -> str:
    """Return text on one line, with escapes for the characters that would control a terminal."""
    spaced = (" " if character.isspace() else character for character in text)
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in spaced)
