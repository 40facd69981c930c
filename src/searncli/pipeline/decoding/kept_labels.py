"""`--keep-labels`: decode so that the output keeps the labels that the input already has."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from searncli.data.casing import LABEL_ROLES, recased
from searncli.data.chunks import outermost
from searncli.data.corpus import MISSING, Column, Corpus
from searncli.data.gaps import with_gaps
from searncli.runtime.errors import SearnError
from searncli.search.predictor import Alternatives
from searncli.search.problem import PENALTY
from searncli.search.protocols import PartialLabels
from searncli.search.task import Task


def given_labels(corpus: Corpus, tasks: Sequence[Task[Any]], labels: Sequence[str]) -> Mapping[str, Column]:
    """Return the input's labels, under these tasks' roles.

    `labels` are the values that the last role had in training.
    """
    roles = [role for task in tasks for role in task.roles]
    if "label" in corpus.columns:
        corpus = corpus.with_columns({roles[-1]: corpus.columns["label"]})
    known = Corpus.of(form=[labels], **{roles[-1]: [labels]})
    given = recased(with_gaps(corpus, roles), known, LABEL_ROLES)
    for task in tasks:
        _as_partial_labels(task).check_given(given)
    return given.only(roles).columns


def with_kept_labels(task: Task[Any], given: Corpus, predicted: Mapping[str, Column]) -> Mapping[str, Column]:
    """Return the prediction with every given label in it, or raise SearnError.

    The search is only penalised for losing a label, so it may have lost some.
    """
    columns = _as_partial_labels(task).with_given(given, predicted)
    for role in task.roles:
        theirs = given.column(role)
        ours = outermost(columns[role]).encode({value: number for number, value in enumerate(theirs.values)})
        for token in np.flatnonzero((theirs.ids != MISSING) & (ours != theirs.ids))[:1]:
            raise SearnError(
                f"{given.where(token)}: cannot keep {theirs.values[theirs.ids[token]]!r}, since no output "
                "of this model has it here beside the other given labels; mend them, or write _ for some"
            )
    return columns


def alternatives_with_kept_labels(task: Task[Any], given: Corpus, found: Alternatives) -> Alternatives:
    """Return the n-best lists without the outputs that lose a given label."""
    best = found.score[np.searchsorted(found.sentence, found.sentence)]
    rows = np.flatnonzero(found.score > best - PENALTY / 2)
    outputs = given.only(["form"]).take(found.sentence).with_columns(found.columns).take(rows)
    columns = with_kept_labels(task, given.take(found.sentence[rows]), outputs.only(task.roles).columns)
    return Alternatives(found.sentence[rows], found.score[rows], columns)


def _as_partial_labels(task: Task[Any]) -> PartialLabels:
    if not isinstance(task, PartialLabels):
        raise SearnError("this task cannot keep a part of its output; leave out --keep-labels")
    return task
