"""Suggest a value for `--columns` from what the columns hold. Users paste it as it stands."""

import re
from collections.abc import Sequence
from itertools import pairwise

from searncli.data import Column
from searncli.data.chunks import looks_like_chunks
from searncli.data.dependencies import is_head_column
from searncli.io.formats.contract import Request
from searncli.io.roles.by_position import FORM, HEAD, IGNORE, LABEL

_SHOWN = 3  # values of each column that might hold the labels


def advice_on_roles(fields: Sequence[Column], request: Request, known: Sequence[str] = ()) -> str:
    """Return the remedy for a file whose roles are unclear. `known` are those that a header gave."""
    given = known or [IGNORE] * len(fields)
    roles = [role if role in (FORM, "sentence", "document") else IGNORE for role in given]
    if known and LABEL in known:
        roles[known.index(LABEL)] = LABEL
    free = [place for place, role in enumerate(roles) if role == IGNORE and len(fields[place].values) > 1]
    if known and "sentence" not in roles and (ids := [place for place in free if _has_runs(fields[place])]):
        roles[ids[0]] = "sentence"
    numbers = [place for place in free if counts_up(fields[place].strings()) or _has_runs(fields[place])]
    free = [place for place in free if place not in numbers]
    if FORM not in roles:
        words = [place for place in free if _could_be_words(fields[place])]
        if not words:
            return f"give each column's role with --columns: {FORM} for the words, and {LABEL} for the labels"
        # Tags have few values. Of the columns with many, the words come before their lemmas.
        most = max(len(fields[place].values) for place in words)
        roles[next(place for place in words if len(fields[place].values) >= 0.8 * most)] = FORM
    free = [place for place in free if roles[place] == IGNORE]
    if request.heads and (heads := [place for place in free if is_head_column(fields[place])]):
        roles[heads[0]], free = HEAD, [place for place in free if place == heads[0] + 1]
    elif request.may_want_spans:
        free = _with_chunks(fields, free, request)
    else:
        forms = fields[roles.index(FORM)]
        free = [place for place in free if _could_be_tags(fields[place], forms)] or free
    # A short file may have no span, and so nothing but O.
    free = free or [place for place, field in enumerate(fields) if list(field.values) == ["O"]]
    if LABEL in roles or not free:
        lacking = "" if {LABEL, HEAD} & set(roles) or request.expected else f", with {LABEL} for the labels"
        return f"give roles, as in --columns {','.join(roles)}{lacking}"
    choices = [
        f"--columns {','.join([*roles[:place], LABEL, *roles[place + 1 :]])}"
        + (f" for labels such as {' '.join(fields[place].values[:_SHOWN])[:60]}" if len(free) > 1 else "")
        for place in free[:5]
    ]
    return f"give roles, as in {', or '.join(choices)}"


def counts_up(values: Sequence[str]) -> bool:
    """Return whether a column numbers the tokens: most of its values are one more than the one above."""
    if len(values) < 4 or not all(re.fullmatch("[0-9]{1,9}", value) for value in values):
        return False
    return 2 * sum(int(after) == int(value) + 1 for value, after in pairwise(values)) > len(values)


def _has_runs(field: Column) -> bool:
    """Return whether a column has the ids of sentences or documents, each in one run of rows."""
    ids = field.strings()
    changes = sum(after not in (value, "") for value, after in pairwise(ids))
    is_numbered = all(value[-1:].isdecimal() for value in field.values if value)
    return is_numbered and 2 * changes < len(ids) and changes < len(field.values)


def _could_be_words(field: Column) -> bool:
    return not looks_like_chunks(field) and any(map(str.isalpha, "".join(field.values)))


def _could_be_tags(field: Column, words: Column) -> bool:
    """Return whether a column holds neither chunk labels, numbers nor lemmas."""
    same = sum(
        tag.lower() == word.lower() for tag, word in zip(field.strings(), words.strings(), strict=True)
    )
    return _could_be_words(field) and 2 * same < len(field.ids)


def _with_chunks(fields: Sequence[Column], places: list[int], request: Request) -> list[int]:
    """Return those of these columns that hold the task's spans, the fullest first, or else all of them."""
    chunks = [place for place in places if looks_like_chunks(fields[place])]
    wants_phrases = request.layers.label == "chunk"
    fitting = [place for place in chunks if ("B-NP" in fields[place].values) == wants_phrases]
    return sorted(fitting or chunks, key=lambda place: fields[place].counts().get("O", 0)) or places
