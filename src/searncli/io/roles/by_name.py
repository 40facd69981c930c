"""The names under which tables and JSON objects give each role, as in `Word`, `ner_tags` or `Sentence #`."""

import re
from collections.abc import Sequence
from functools import lru_cache

_NAMES = {
    "form": "word token form text",
    "label": "label gold class target true",
    "tag": "tag",
    "prediction": "pred predicted prediction",
    "ner": "ner ne entity entitie namedentity bio iob iob2",
    "chunk": "chunk",
    "pos": "pos partofspeech",  # either of the next two
    "upos": "upos cpos",
    "xpos": "xpos",
    "lemma": "lemma",
    "feats": "feat",
    "head": "head",
    "deprel": "deprel dep rel relation",
    "tree": "tree parse",
    "sentence": "sentence sent sid",
    "document": "document doc file filename",
    "number": "id idx index no num number n position unnamed0",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_LABELS = re.compile(r"(?<=..)(tag|label)$")
_NUMBERS = re.compile(r"(?<=...)(id|idx|index|no|nr|num|number)$")


@lru_cache(4096)
def role_named(name: str) -> str | None:
    """Return what a column or key with this name holds, or None if the name does not say.

    Besides the roles of a corpus, that may be `pos` for either kind of tag, or `sentence`, `document` or
    `number` for a column that counts those or the words.
    """
    plain = re.sub(r"[\W_]", "", name.lower())
    singular = plain.removesuffix("s")
    if role := _ROLES.get(plain) or _ROLES.get(singular) or _ROLES.get(_LABELS.sub("", singular)):
        return role
    counted = _ROLES.get(_NUMBERS.sub("", plain))
    return "number" if counted == "form" else counted if counted in ("sentence", "document") else None


def place_of(role: str, names: Sequence[str | None], *, last: bool) -> int | None:
    """Return which of these results of `role_named` holds a role, or None.

    The `last` role of a task is also that of a column which is only called a label or a tag.
    """
    wanted = [role, *(["pos", "upos", "xpos"] if role in ("upos", "xpos") else [])]
    if last:
        wanted += ["label", "tag"]
    else:
        wanted = wanted[:2]
    return next((names.index(each) for each in wanted if each in names), None)
