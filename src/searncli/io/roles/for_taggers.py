"""Match an input's columns of tags to those that a model reads."""

import re
from collections.abc import Collection, Mapping, Sequence

from searncli.data import Column, Corpus
from searncli.data.chunks import looks_like_chunks
from searncli.data.confidences import is_confidence_column
from searncli.data.dependencies import holds_trees
from searncli.data.trees import is_tree_column
from searncli.runtime.errors import SearnError

_TAG_COLUMN = re.compile(r"upos|xpos|tag\d*")
_FEWEST_WORDS = 3  # to judge a column by


def given_tags(
    corpus: Corpus, tag_sets: Mapping[str, Sequence[str]], labels: Sequence[str], remedy: str
) -> dict[str, Column]:
    """Return, for each role in `tag_sets`, the input's column that holds such tags, if there is one.

    Formats name their columns differently, so a role that the input lacks takes any column whose tags it
    knows. A column of unknown tags raises SearnError, with `remedy` as its advice. `labels` are the model's
    own outputs, by which a column of answers is recognised.
    """
    corpus = corpus.without(
        [role for role in corpus.layers if _is_other_output(corpus, role, tag_sets, labels)]
    )
    spare = [role for role in corpus.layers if _TAG_COLUMN.fullmatch(role) and role not in tag_sets]
    found = {}
    for role, tags in tag_sets.items():
        if role in corpus.layers:
            if _known_share(corpus.column(role), tags) < 0.5:
                raise _mismatch(corpus, role, tags, labels, remedy)
            found[role] = corpus.column(role)
        elif spare:
            best = max(spare, key=lambda other: _known_share(corpus.column(other), tags))
            if _known_share(corpus.column(best), tags) >= 0.5:
                found[role] = corpus.column(best)
                spare.remove(best)
    if spare and tag_sets and not found:
        raise _mismatch(corpus, spare[0], next(iter(tag_sets.values())), labels, remedy)
    return found


def _is_other_output(
    corpus: Corpus, role: str, tag_sets: Mapping[str, Sequence[str]], labels: Sequence[str]
) -> bool:
    """Return whether this column holds another model's chunks, parses or confidences, as in a pipe."""
    if not (_TAG_COLUMN.fullmatch(role) or role in tag_sets):
        return False
    column = corpus.column(role)
    holds_confidences = is_confidence_column(column) and not any(
        is_confidence_column(Column.of(tags)) for tags in tag_sets.values()
    )
    if holds_confidences or _is_parse(corpus, role):
        # Tags may look like these too, so the column is passed over only if most values are unknown.
        known = set().union(*tag_sets.values())
        counts = column.counts()
        return 2 * sum(count for value, count in counts.items() if value in known) <= sum(counts.values())
    if not (looks_like_chunks(column) or set(column.counts()) == {"O"}):
        return False
    own = set(labels).union(*tag_sets.values())
    inside = column.map(lambda label: None if label == "O" else label).counts()
    if not inside:
        return not any("O" in tags for tags in tag_sets.values())
    return 2 * sum(count for label, count in inside.items() if label in own) < sum(inside.values())


def _is_parse(corpus: Corpus, role: str) -> bool:
    """Return whether this column of a column file holds a tree, heads, or the relations after heads."""
    if role not in corpus.layout:
        return False
    place = corpus.layout.index(role)
    return is_tree_column(corpus.column(role)) or any(
        holds_trees(corpus.column(each), corpus.offsets)
        for each in corpus.layout[max(place - 1, 0) : place + 1]
    )


def _known_share(column: Column, known: Collection[str]) -> float:
    """Return the share of the column's tokens whose value is known, or 0.5 if it is too short to tell."""
    # Punctuation is its own tag in many sets, so it is no evidence.
    counts = {value: count for value, count in column.counts().items() if re.search(r"\w", value)}
    total = sum(counts.values())
    known = set(known)
    found = sum(count for value, count in counts.items() if value in known)
    return found / total if total >= _FEWEST_WORDS or found else 0.5


def _mismatch(
    corpus: Corpus, role: str, tags: Sequence[str], labels: Sequence[str], remedy: str
) -> SearnError:
    """Return the error for a column whose values are not the model's tags."""
    column = corpus.column(role)
    if _known_share(column, labels) > 0.5:
        return SearnError(
            f"{corpus.where(0)}: the feature column `{role}` is full of labels, where the model expects "
            f"tags; give the roles with --columns, or {remedy}"
        )
    return SearnError(
        f"{corpus.where(0)}: most tags in `{role}` ({' '.join(list(column.counts())[:4])}...) are not "
        f"the model's ({' '.join(tags[-4:])}...); {remedy}"
    )
