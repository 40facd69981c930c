"""Partly labelled data. A gap is a label that is not known: `_` in a file, and MISSING in a column."""

from collections.abc import Iterable

import numpy as np

from searncli.data.column import MISSING, Column
from searncli.data.corpus import Corpus
from searncli.runtime.arrays import Bools, offsets_of, run_sums
from searncli.runtime.errors import SearnError

PARTIAL_HELP = (
    "Whether the data is only partly labelled, with `_` for each unknown label or head. "
    "Any prediction there costs nothing in training, and is not scored."
)
PARTIAL_REMEDY = "set data.partial: true if the data is only partly labelled"


def with_gaps(corpus: Corpus, roles: Iterable[str]) -> Corpus:
    """Return the corpus with a gap wherever one of these columns has `_`, as CoNLL-U is always read."""
    layers = corpus.only(roles).layers.items()
    return corpus.with_layers(
        {role: each.map(_none_for_gap) for role, each in layers if isinstance(each, Column)}
    )


def _none_for_gap(label: str) -> str | None:
    return None if label == "_" else label


def check_partial_loss(partial: bool, loss: str) -> None:
    """Refuse the zero-one loss for partial data, where no one knows if a whole sentence is right."""
    if partial and loss == "zero-one":
        raise SearnError("with data.partial the loss counts wrong words; remove loss=zero-one")


def check_partial_targets(partial: bool, targets: Iterable[str]) -> None:
    """Refuse partial data for a target in which `_` is an ordinary value."""
    if partial and (roles := {"feats", "lemma"}.intersection(targets)):
        raise SearnError(
            f"in {min(roles)}, _ can be a value, and so marks no gap; remove data.partial or that target"
        )


def require_labels(corpus: Corpus, role: str) -> None:
    """Raise SearnError at the first gap in a column that should have none."""
    missing = corpus.column(role).ids == MISSING
    if missing.any():
        token = int(missing.argmax())
        raise SearnError(
            f"{corpus.where(token)}: this word has no {role}; "
            f"fill it in, drop the sentence, or {PARTIAL_REMEDY}"
        )


def require_known(corpus: Corpus, role: str, known: Iterable[str]) -> None:
    """Raise SearnError at the first given label that a model does not have."""
    column = corpus.column(role)
    names = dict.fromkeys(known, 0)
    unknown = (column.ids != MISSING) & (column.encode(names) == MISSING)
    if unknown.any():
        token = int(unknown.argmax())
        raise SearnError(
            f"{corpus.where(token)}: cannot keep {column.values[column.ids[token]]!r}, since the model has "
            f"no such label (it has {' '.join(list(names)[:6])}{'...' * (len(names) > 6)}); mend it, "
            "write _ for it, or check --columns"
        )


def fully_labelled(corpus: Corpus, roles: Iterable[str]) -> Bools:
    """Return [token]: whether it has a value in every one of these columns."""
    known: Bools = np.logical_and.reduce([corpus.column(role).ids != MISSING for role in roles])
    return known


def with_same_gaps(corpus: Corpus, like: Corpus, role: str) -> Corpus:
    """Return the corpus with a gap in this column wherever `like` has one."""
    return corpus.with_layers({role: masked(corpus.column(role), fully_labelled(like, [role]))})


def only_tokens(corpus: Corpus, wanted: Bools) -> Corpus:
    """Return the same sentences, with their columns of only the tokens where `wanted` is true."""
    tokens = np.flatnonzero(wanted)
    offsets = offsets_of(run_sums(wanted, corpus.offsets))
    columns = {role: each.take(tokens) for role, each in corpus.layers.items() if isinstance(each, Column)}
    return Corpus(offsets, columns, corpus.files.take(tokens), corpus.lines[tokens], corpus.layout)


def masked(column: Column, wanted: Bools) -> Column:
    """Return the column with a gap wherever `wanted` is false."""
    return Column(column.values, np.where(wanted, column.ids, MISSING))


def filled_in(given: Column, predicted: Column) -> Column:
    """Return the given labels, with the predicted ones in their gaps."""
    tokens = len(given.ids)
    return Column.concatenate([given, predicted]).take(np.arange(tokens) + tokens * (given.ids == MISSING))
