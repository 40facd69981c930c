"""Match the labels of two files, which may spell them in different cases, such as `NOUN` and `noun`."""

from collections.abc import Iterable

from searncli.data.chunk_labels import is_chunk_label
from searncli.data.column import Column
from searncli.data.corpus import Corpus
from searncli.data.layers import SpanLayer
from searncli.runtime.errors import log

TAG_ROLES = ("upos", "xpos", "deprel")
LABEL_ROLES = (*TAG_ROLES, "label", "chunk", "ner")


def recased(corpus: Corpus, like: Corpus, roles: Iterable[str] = LABEL_ROLES) -> Corpus:
    """Return the corpus with its labels in the case that `like` uses, and warn if that changes any.

    Two spellings that occur in one file stay two labels.
    """
    changes: list[tuple[str, str]] = []
    for role in roles:
        if role not in corpus.layers or role not in like.layers:
            continue
        own = corpus.column(role).counts()
        usual = _with_every_prefix(like.column(role).counts())
        folded = {label.lower(): label for label in usual if label not in own}
        twins = {each: folded[each.lower()] for each in own if each not in usual and each.lower() in folded}
        if twins:
            spellings = {label: label for label in own} | twins
            layer, labels = corpus.layers[role], corpus.column(role).map(spellings.get)
            if isinstance(layer, SpanLayer):  # Its labels are such as `B-PER`.
                types = {label[2:]: twin[2:] for label, twin in twins.items()}
                layer = SpanLayer(
                    layer.spans.with_types(types.get(name, name) for name in layer.spans.names()), labels
                )
            corpus = corpus.with_layers({role: layer if isinstance(layer, SpanLayer) else labels})
            changes += twins.items()
    if changes:
        label, twin = changes[0]
        log.warning(
            f"the labels differ in case, as in {label!r} and {twin!r}; they are read without regard to it"
        )
    return corpus


def informative_counts(column: Column) -> dict[str, int]:
    """Count the values that can show which tag set a column holds.

    Missing values are left out. So is punctuation, which is its own tag and lemma in many sets.
    """
    return {value: count for value, count in column.counts().items() if any(map(str.isalnum, value))}


def _with_every_prefix(labels: Iterable[str]) -> dict[str, None]:
    """Return the labels, with every other prefix of each chunk label added.

    A chunk's labels must all be respelt or none, even where one file has only `B-PER`.
    """
    known = dict.fromkeys(labels)
    for label in list(known):
        if is_chunk_label(label) and len(label) > 2 and not label[1].isalnum():
            prefixes = "BIESLUMW" if label[0].isupper() else "bieslumw"
            known |= dict.fromkeys(prefix + label[1:] for prefix in prefixes)
    return known
