"""`--keep-labels`: decode so that the output keeps the labels that the input already has."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from searncli.data import MISSING, Corpus, Layers
from searncli.data.casing import LABEL_ROLES, recased
from searncli.data.gaps import with_gaps
from searncli.runtime.errors import SearnError
from searncli.search.predictor import Alternatives
from searncli.search.problem import PENALTY
from searncli.search.protocols import PartialLabels
from searncli.search.task import Task


def given_labels(corpus: Corpus, tasks: Sequence[Task[Any]], label: str, values: Sequence[str]) -> Layers:
    """Return the input's labels, under these tasks' roles.

    `label` is the role of a column that is only called a label, and `values` are its known labels.
    """
    roles = [role for task in tasks for role in task.roles]
    if "label" in corpus.layers:
        corpus = corpus.with_layers({label: corpus.column("label")})
    known = Corpus.of(form=[values], **{label: [values]})
    given = recased(with_gaps(corpus, roles), known, LABEL_ROLES)
    for task in tasks:
        _as_partial_labels(task).check_given(given)
    return given.only(roles).layers


def with_kept_labels(task: Task[Any], given: Corpus, predicted: Layers) -> Layers:
    """Return the prediction with every given label in it, or raise SearnError.

    The search is only penalised for losing a label, so it may have lost some.
    """
    layers = _as_partial_labels(task).with_given(given, predicted)
    for role in task.roles:
        theirs = given.column(role)
        ours = layers[role].column.encode({value: number for number, value in enumerate(theirs.values)})
        if (is_lost := (theirs.ids != MISSING) & (ours != theirs.ids)).any():
            token = int(is_lost.argmax())
            raise SearnError(
                f"{given.where(token)}: cannot keep {theirs.values[theirs.ids[token]]!r}, since no output "
                "of this model has it here beside the other given labels; mend them, or write _ for some"
            )
    return layers


def alternatives_with_kept_labels(task: Task[Any], given: Corpus, found: Alternatives) -> Alternatives:
    """Return the n-best lists without the outputs that lose a given label."""
    best = found.score[np.searchsorted(found.sentence, found.sentence)]
    rows = np.flatnonzero(found.score > best - PENALTY / 2)
    outputs = given.only(["form"]).take(found.sentence).with_layers(found.layers).take(rows)
    layers = with_kept_labels(task, given.take(found.sentence[rows]), outputs.only(task.roles).layers)
    return Alternatives(found.sentence[rows], found.score[rows], layers)


def _as_partial_labels(task: Task[Any]) -> PartialLabels:
    if not isinstance(task, PartialLabels):
        raise SearnError("this task cannot keep a part of its output; leave out --keep-labels")
    return task
