"""Give each column of a column file its role. A file's roles, from left to right, are its layout."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from searncli.data import Column
from searncli.data.casing import informative_counts
from searncli.data.confidences import is_confidence_column
from searncli.data.dependencies import is_head_column
from searncli.io.formats.contract import Expected, Request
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
    """Return a role for each column, given the fields of the file's first rows.

    There are three cases. Data to train or score on must have labels. Input to `decode` may have labels that
    the model is to keep. Any other input follows the roles that the user or the model gives, from the left,
    and its label column is ignored.
    """
    width = len(fields)
    if request.expected is None:
        if width == 1:
            raise SearnError(f"{where}: there is one column, and so no labels; put a label after each token")
        if _ends_in_confidences(fields, request):
            return (*assign_roles(fields[:-1], request, where), IGNORE)
        roles = (
            _malt_tab_roles(fields, request, where)
            if request.heads
            else _labelled_roles(width, request, where)
        )
        if not request.columns and _fits(request.layout, roles):
            return request.layout
        earlier = tuple(role for role in request.layers.others if request.predicted and role != HEAD)
        return roles if width == len(request.columns) else _with_earlier(roles, earlier)
    if request.expected.kept and width > 1:
        return _roles_with_kept(fields, request, request.expected, where)
    roles = request.columns or request.expected.layout or (FORM, *tag_roles(width - 1))
    if width < len(roles):  # the label is the column most likely to be absent, wherever it stood
        roles = tuple(role for role in roles if role != LABEL)
    roles = (FORM,) if width == 1 else (roles + (IGNORE,) * width)[:width]
    if FORM not in roles:
        raise SearnError(f"{where}: {width} columns are too few to reach the form; name them with --columns")
    return _without_label(roles)


def _fits(layout: tuple[str, ...], usual: tuple[str, ...]) -> bool:
    """Return whether a file with these usual roles can have the layout that a model was trained on."""
    if len(layout) != len(usual):
        return False
    # They may be equally wide by chance, if one file has tags where the other has relations.
    return HEAD not in usual or layout[usual.index(HEAD)] in (HEAD, IGNORE)


def _ends_in_confidences(fields: Sequence[Column], request: Request) -> bool:
    """Return whether the last column is from `decode --confidence`, and has no role from the user."""
    named = len(request.columns) == len(fields) and (not request.predicted or request.columns[-1] == IGNORE)
    return len(fields) > 2 and not named and is_confidence_column(fields[-1])


def _roles_with_kept(
    fields: Sequence[Column], request: Request, expected: Expected, where: str
) -> tuple[str, ...]:
    """Return the roles of an input whose labels are to be kept. They stand as in the training data."""
    width = len(fields)
    heads = HEAD in expected.kept
    layout = expected.layout
    as_trained = width == len(layout) and (
        layout[-1] not in (HEAD, LABEL) or not expected.known.isdisjoint(fields[-1].counts().keys() - {"_"})
    )
    if _ends_in_confidences(fields, request) and not as_trained:
        return (*_roles_with_kept(fields[:-1], request, expected, where), IGNORE)
    if request.columns:
        roles = _named_or_default(width, request.columns, where)
        if not {LABEL, *expected.kept} & set(roles):
            raise SearnError(
                f"{where}: no column has the role {LABEL}, so none can be kept; name one in --columns"
            )
        return _malt_tab_roles(fields, replace(request, columns=roles), where) if heads else roles
    last: tuple[str, ...] = (LABEL,)  # the roles that the file ends in
    if heads:
        last = (HEAD,) if width == 2 or is_head_column(fields[-1]) else (HEAD, LABEL)
    if width == len(layout) and (not heads or layout[-len(last) :] == last):
        return layout
    earlier = expected.kept[: expected.kept.index(HEAD) if heads else -1]
    answers = (*earlier, *last)
    before = width - len(answers)
    # Any lemma can be kept, so nothing later would notice a column of tags in its place.
    if before < 1 or (
        "lemma" in earlier and _is_mostly_known(fields[before + earlier.index("lemma")], expected.known)
    ):
        raise SearnError(
            f"{where}: the model predicts {','.join(expected.kept)}, and the columns do not end in these; "
            "give their roles with --columns"
        )
    inputs = tuple(role for role in layout if role not in (HEAD, LABEL, *earlier))
    return (*(inputs if len(inputs) == before else (FORM, *tag_roles(before - 1))), *answers)


def _is_mostly_known(column: Column, known: Collection[str]) -> bool:
    """Return whether most of the column's values, punctuation aside, are known."""
    counts = informative_counts(column)
    return 2 * sum(count for value, count in counts.items() if value in known) > sum(counts.values())


def _with_earlier(roles: tuple[str, ...], earlier: tuple[str, ...]) -> tuple[str, ...]:
    """Return the roles with `earlier` just before the head or label, where `decode` writes them."""
    if not earlier or {HEAD, LABEL}.isdisjoint(roles):
        return roles
    end = roles.index(HEAD if HEAD in roles else LABEL)
    start = end - len(earlier)
    if start <= roles.index(FORM):
        return roles
    return (*(IGNORE if role in earlier else role for role in roles[:start]), *earlier, *roles[end:])


def _labelled_roles(width: int, request: Request, where: str) -> tuple[str, ...]:
    """Return the roles of a file that must have a label column."""
    roles = request.columns
    if request.predicted and roles and (width > len(roles) or width == 2 < len(roles)):
        return _output_roles(width, roles, (LABEL,))
    roles = _named_or_default(width, roles, where)
    if LABEL not in roles:
        raise SearnError(f"{where}: no column has the role {LABEL}; name one in --columns")
    return roles


def _malt_tab_roles(fields: Sequence[Column], request: Request, where: str) -> tuple[str, ...]:
    """Return the roles of a dependency file, with `head` and, if there are relations, `label`.

    If no column looks like heads, none gets that role.
    """
    width = len(fields)
    roles = request.columns
    if LABEL not in roles:
        roles = tuple(LABEL if role == "deprel" else role for role in roles)
    if request.predicted and roles:
        as_named = width == len(roles) and (HEAD not in roles or is_head_column(fields[roles.index(HEAD)]))
        answers = (HEAD,) if is_head_column(fields[-1]) else (HEAD, LABEL)
        if not as_named and width > len(answers) and is_head_column(fields[-len(answers)]):
            decoded = _output_roles(width, roles, answers)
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


def _output_roles(width: int, roles: tuple[str, ...], answers: tuple[str, ...]) -> tuple[str, ...]:
    """Return the roles of `decode`'s output: its input's, with old answers ignored, then the new answers."""
    before = width - len(answers)
    if before == 1:  # the input was plain text
        return (FORM, *answers)
    kept = [IGNORE if role in (LABEL, *answers) else role for role in roles] + [IGNORE] * before
    return (*kept[:before], *answers)


def _named_or_default(width: int, roles: tuple[str, ...], where: str) -> tuple[str, ...]:
    """Return the roles that the user named, or else the form, tags and the label."""
    if roles and width != len(roles):
        raise SearnError(
            f"{where}: there are {width} columns, but {len(roles)} roles ({','.join(roles)}); "
            f"give --columns a role for each, with {IGNORE} for those to skip"
        )
    return roles or (FORM, *tag_roles(width - 2), LABEL)


def tag_roles(count: int) -> list[str]:
    """Return the default roles of so many columns of tags: `tag`, `tag2`, `tag3` and so on."""
    return [f"tag{n}" if n > 1 else "tag" for n in range(1, count + 1)]


def _without_label(roles: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(IGNORE if role == LABEL else role for role in roles)
