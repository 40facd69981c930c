"""Give each column of a table its role, by the name that the header row has for it."""

from collections.abc import Sequence
from itertools import pairwise

from searncli.data import Column
from searncli.io.formats.columns.advice import advice_on_roles
from searncli.io.formats.contract import Request
from searncli.io.roles.by_name import place_of, role_named
from searncli.io.roles.by_position import FORM, HEAD, IGNORE, LABEL, tag_roles
from searncli.runtime.errors import SearnError

SENTENCE, DOCUMENT = "sentence", "document"  # the roles of columns that change where one of those ends
PREDICTED = "predicted_"  # begins the name of a column that `decode` adds to a table
_TAGS = ("pos", "upos", "xpos", "tag")
# The columns that a table with no task gives as its labels, from the likeliest.
_ANSWERS = ("ner", "chunk", "tree", "deprel", LABEL, "tag", "upos", "pos", "xpos")


def names_roles(header: Sequence[str]) -> bool:
    """Return whether a row names the column of words, and at least one other."""
    names = list(map(role_named, header))
    return FORM in names and len(set(names) - {None}) > 1


def roles_of(header: Sequence[str], rows: Sequence[Sequence[str]], request: Request, where: str) -> list[str]:
    """Return each column's role. `rows` are the first rows of the table."""
    given = [name for name in header if not name.startswith(PREDICTED)]
    if len(request.columns) in (len(given), len(header)) or (request.columns and not names_roles(header)):
        if len(request.columns) > len(header):
            raise SearnError(
                f"{where}: the header has {len(header)} columns ({', '.join(header)}), and --columns has "
                f"{len(request.columns)} roles; give one for each"
            )
        roles = [*request.columns, *[IGNORE] * (len(header) - len(request.columns))]
    else:
        roles = _by_name(header, rows, request)
    if request.last_two and FORM in roles[:-2]:
        return [
            *(role if role in (FORM, SENTENCE, DOCUMENT) else IGNORE for role in roles[:-2]),
            "gold",
            LABEL,
        ]
    if request.predicted or LABEL not in roles:
        _add_predictions(roles, header, request)
    answers = {LABEL, HEAD} if request.heads else {LABEL, request.layers.label}
    if FORM not in roles or (request.expected is None and request.roles and answers.isdisjoint(roles)):
        lacking = "the labels" if FORM in roles else "the words"
        fields = [Column.of([row[place] for row in rows]) for place in range(len(header))]
        raise SearnError(
            f"{where}: none of the header's names ({', '.join(header)[:200]}) tells where {lacking} are; "
            + advice_on_roles(fields, request, roles)
        )
    return roles


def _by_name(header: Sequence[str], rows: Sequence[Sequence[str]], request: Request) -> list[str]:
    names = list(map(role_named, header))
    roles = [IGNORE] * len(header)

    def assign(role: str, place: int | None) -> None:
        if place is not None and roles[place] == IGNORE:
            roles[place], names[place] = role, "assigned"

    # Beside a column of words, one that is called `text` holds something else.
    forms = [place for place, name in enumerate(names) if name == FORM]
    assign(FORM, min(forms, key=lambda place: header[place].lower() == "text", default=None))
    if FORM not in roles:
        return roles
    for place, name in enumerate(names):
        if name == "number" and place < roles.index(FORM) and _mostly_repeats([row[place] for row in rows]):
            names[place] = SENTENCE
    for role in (SENTENCE, DOCUMENT, *request.layers.others):
        assign(role, place_of(role, names, last=False))
    if request.roles:
        assign(LABEL, place_of(request.layers.label, names, last=True))
    else:
        assign(LABEL, next((names.index(name) for name in _ANSWERS if name in names), None))
        for role in (HEAD, "lemma", "feats"):
            assign(role, place_of(role, names, last=False))

    # As in a column file, what stands between the words and the labels is there for features to read.
    wanted = [role for role in request.layout if role not in (FORM, LABEL, IGNORE, *request.roles)]
    end = roles.index(LABEL) if LABEL in roles else len(header) if wanted else 0
    features = [
        place
        for place, name in enumerate(names)
        if name in _TAGS or (roles.index(FORM) < place < end and name not in ("assigned", "number", FORM))
    ]
    features = [place for place in features if not header[place].startswith(PREDICTED)]
    for place, role in zip(features, wanted or tag_roles(len(features)), strict=False):
        assign(role, place)
    return roles


def _add_predictions(roles: list[str], header: Sequence[str], request: Request) -> None:
    """Give the task's roles, in place, to the columns that `decode` added."""
    added = [name.removeprefix(PREDICTED) for name in header if name.startswith(PREDICTED)]
    wanted = request.roles or (added if request.predicted else ())  # `view` may have no task
    for place, name in enumerate(header):
        role = name.removeprefix(PREDICTED)
        if role != name and role in wanted:
            role = LABEL if role == (request.layers.label or added[-1]) else role
            roles[:] = [IGNORE if each == role else each for each in roles]
            roles[place] = role


def _mostly_repeats(cells: Sequence[str]) -> bool:
    """Return whether a column numbers the sentences, and not the words."""
    return 2 * sum(after in (cell, "") for cell, after in pairwise(cells)) >= len(cells) > 1
