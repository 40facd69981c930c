"""The roles of a column file's columns."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from searncli.data.casing import telling_counts
from searncli.data.confidences import is_confidence_column
from searncli.data.corpus import Column
from searncli.data.dependencies import is_head_column
from searncli.data.formats.documents import Expected, Request
from searncli.runtime.errors import SearnError

FORM, HEAD, LABEL, IGNORE = "form", "head", "label", "ignore"
ROLE = re.compile("[a-z][a-z0-9_]*")


def check_roles(roles: tuple[str, ...]) -> None:
    """Refuse roles that no file could have."""
    given = f"the columns {','.join(roles)!r}"
    for role in roles:
        if not ROLE.fullmatch(role):
            raise SearnError(f"{given}: {role!r} is not a role; use lower-case names, as in form,tag,label")
        if role != IGNORE and roles.count(role) > 1:
            raise SearnError(f"{given}: {role} is named twice; only {IGNORE} may be repeated")
    if roles and FORM not in roles:
        raise SearnError(f"{given}: none is {FORM}; give that role to the column of words")


def assign_roles(fields: Sequence[Column], request: Request, where: str) -> tuple[str, ...]:
    """A role for each column of a file that begins with these."""
    width = len(fields)
    if request.expected is None:
        if width == 1:
            raise SearnError(f"{where}: there is one column, and so no labels; put a label after each token")
        if _ends_in_confidences(fields, request):
            return (*assign_roles(fields[:-1], request, where), IGNORE)
        roles = _malt_tab(fields, request, where) if request.heads else _labelled(width, request, where)
        return roles if width == len(request.columns) else _with_earlier(roles, request.earlier)
    if request.expected.kept and width > 1:
        return _with_answers(fields, request, request.expected, where)
    roles = request.columns or request.expected.layout or (FORM, *_tags(width - 1))
    if width < len(roles):  # the label is the column most likely to be absent, wherever it stood
        roles = tuple(role for role in roles if role != LABEL)
    roles = (FORM,) if width == 1 else (roles + (IGNORE,) * width)[:width]
    if FORM not in roles:
        raise SearnError(f"{where}: {width} columns are too few to reach the form; name them with --columns")
    return _without_label(roles)


def _ends_in_confidences(fields: Sequence[Column], request: Request) -> bool:
    """Whether the last column is `decode --confidence`'s, and the user's roles do not account for it."""
    named = len(request.columns) == len(fields) and (not request.predicted or request.columns[-1] == IGNORE)
    return len(fields) > 2 and not named and is_confidence_column(fields[-1])


def _with_answers(
    fields: Sequence[Column], request: Request, expected: Expected, where: str
) -> tuple[str, ...]:
    """Answers that are to be kept stand where they would in training data."""
    width, heads, layout = len(fields), HEAD in expected.kept, expected.layout
    as_trained = width == len(layout) and (
        layout[-1] not in (HEAD, LABEL) or not expected.known.isdisjoint(fields[-1].counts().keys() - {"_"})
    )
    if _ends_in_confidences(fields, request) and not as_trained:
        return (*_with_answers(fields[:-1], request, expected, where), IGNORE)
    if request.columns:
        roles = _named_or_default(width, request.columns, where)
        if not {LABEL, *expected.kept} & set(roles):
            raise SearnError(
                f"{where}: no column has the role {LABEL}, so none can be kept; name one in --columns"
            )
        return _malt_tab(fields, replace(request, columns=roles), where) if heads else roles
    last = (LABEL,) if not heads else (HEAD,) if width == 2 or is_head_column(fields[-1]) else (HEAD, LABEL)
    if width == len(layout) and (not heads or layout[-len(last) :] == last):
        return layout
    earlier = expected.kept[: expected.kept.index(HEAD) if heads else -1]
    answers = (*earlier, *last)
    before = width - len(answers)
    # Any lemma can be kept, so nothing later would notice a column of tags in its place.
    if before < 1 or (
        "lemma" in earlier and _mostly(fields[before + earlier.index("lemma")], expected.known)
    ):
        raise SearnError(
            f"{where}: the model predicts {','.join(expected.kept)}, and the columns do not end in these; "
            "give their roles with --columns"
        )
    inputs = tuple(role for role in layout if role not in (HEAD, LABEL, *earlier))
    return (*(inputs if len(inputs) == before else (FORM, *_tags(before - 1))), *answers)


def _mostly(column: Column, known: Collection[str]) -> bool:
    counts = telling_counts(column)
    return 2 * sum(count for value, count in counts.items() if value in known) > sum(counts.values())


def _with_earlier(roles: tuple[str, ...], earlier: tuple[str, ...]) -> tuple[str, ...]:
    """`decode` writes a column for each target, so the earlier ones stand just before the last's."""
    if not earlier or {HEAD, LABEL}.isdisjoint(roles):
        return roles
    end = roles.index(HEAD if HEAD in roles else LABEL)
    start = end - len(earlier)
    if start <= roles.index(FORM):
        return roles
    return (*(IGNORE if role in earlier else role for role in roles[:start]), *earlier, *roles[end:])


def _labelled(width: int, request: Request, where: str) -> tuple[str, ...]:
    roles = request.columns
    if request.predicted and roles and (width > len(roles) or width == 2 < len(roles)):
        return _decoded(width, roles, (LABEL,))
    roles = _named_or_default(width, roles, where)
    if LABEL not in roles:
        raise SearnError(f"{where}: no column has the role {LABEL}; name one in --columns")
    return roles


def _malt_tab(fields: Sequence[Column], request: Request, where: str) -> tuple[str, ...]:
    """The roles `head` and, if there are relations, `label`. A file with no heads gets no such role."""
    width, roles = len(fields), request.columns
    if LABEL not in roles:
        roles = tuple(LABEL if role == "deprel" else role for role in roles)
    if request.predicted and roles:
        as_named = width == len(roles) and (HEAD not in roles or is_head_column(fields[roles.index(HEAD)]))
        answers = (HEAD,) if is_head_column(fields[-1]) else (HEAD, LABEL)
        if not as_named and width > len(answers) and is_head_column(fields[-len(answers)]):
            decoded = _decoded(width, roles, answers)
            roles = decoded if FORM in decoded else roles
    roles = _named_or_default(width, roles, where)
    if HEAD in roles or LABEL not in roles:
        return roles
    place = roles.index(LABEL)
    if not is_head_column(fields[place]):
        place -= 1
        if place < 0 or roles[place] in (FORM, IGNORE) or not is_head_column(fields[place]):
            return roles
    return (*roles[:place], HEAD, *roles[place + 1 :])


def _decoded(width: int, roles: tuple[str, ...], answers: tuple[str, ...]) -> tuple[str, ...]:
    """The roles of `decode`'s output: its input's, less any answers that it held, then the new answers."""
    before = width - len(answers)
    if before == 1:  # the input was plain text
        return (FORM, *answers)
    kept = [IGNORE if role in (LABEL, *answers) else role for role in roles] + [IGNORE] * before
    return (*kept[:before], *answers)


def _named_or_default(width: int, roles: tuple[str, ...], where: str) -> tuple[str, ...]:
    if roles and width != len(roles):
        raise SearnError(
            f"{where}: there are {width} columns, but {len(roles)} roles ({','.join(roles)}); "
            f"give --columns a role for each, with {IGNORE} for those to skip"
        )
    return roles or (FORM, *_tags(width - 2), LABEL)


def _tags(count: int) -> list[str]:
    return [f"tag{n}" if n > 1 else "tag" for n in range(1, count + 1)]


def _without_label(roles: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(IGNORE if role == LABEL else role for role in roles)
