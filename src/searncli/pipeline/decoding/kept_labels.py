"""`--keep-labels`: decode so that the output keeps the labels that the input already has."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from searncli.data import MISSING, Corpus, Layers, Links, SpanLayer
from searncli.data.casing import LABEL_ROLES, recased
from searncli.data.chunks import read_all_spans, read_span_layer
from searncli.data.gaps import with_gaps
from searncli.runtime.arrays import run_sums
from searncli.runtime.errors import SearnError, log
from searncli.search.predictor import Alternatives
from searncli.search.problem import PENALTY
from searncli.search.protocols import PartialLabels
from searncli.search.task import Task


def given_labels(
    corpus: Corpus, tasks: Sequence[Task[Any]], label: str, values: Sequence[str], whole: Sequence[str] = ()
) -> Layers:
    """Return the input's labels, under these tasks' roles, and its layers with the roles `whole`.

    `label` is the role of a column that is only called a label, and `values` are its known labels.
    """
    roles = [role for task in tasks for role in task.roles]
    if "label" in corpus.layers:
        corpus = corpus.with_layers(
            {label: corpus.layers["label"] if label in whole else corpus.column("label")}
        )
    known = Corpus.of(form=[values], **{label: [values]})
    given = recased(with_gaps(corpus, roles), known, LABEL_ROLES)
    for task in tasks:
        _as_partial_labels(task).check_given(given)
    return given.only([*roles, *whole]).layers


def warn_of_unknown_types(given: Corpus, role: str, known: Sequence[str]) -> None:
    """Warn of given spans whose types the model lacks. They are kept, but no later stage can use them."""
    if unknown := set(read_all_spans(with_gaps(given, [role]), role).names()).difference(known):
        log.warning(
            "%s: the model has no type %s, so it links no such span; its types are %s",
            *(given.name, " or ".join(sorted(unknown)), ", ".join(known)),
        )


def with_whole_answers(given: Corpus, predicted: Layers) -> Layers:
    """Return the prediction with the given answers in it, for layers that no search has to work around.

    Given links are added to the model's. Any other answer takes the place of the model's in its sentence.
    """
    found = dict(predicted)
    for role, own in predicted.items():
        if (theirs := given.layers.get(role)) is None:
            continue
        if isinstance(own, Links) and isinstance(theirs, Links):
            found[role] = Links.of(own.between, [*own.rows(), *theirs.moved_onto(own.between).rows()])
            continue
        if isinstance(own, SpanLayer) and not isinstance(theirs, SpanLayer):
            theirs = read_span_layer(with_gaps(given, [role]), role)
        is_given = run_sums(theirs.column.ids != MISSING, given.offsets) > 0
        both = Corpus.concatenate([given.only([]).with_layers({role: each}) for each in (own, theirs)])
        found[role] = both.take(np.arange(len(given)) + len(given) * is_given).layers[role]
    return found


def alternatives_with_whole_answers(given: Corpus, found: Alternatives) -> Alternatives:
    """Return the n-best lists with the given answers in each output. Of equal outputs, the best stays."""
    inputs = given.take(found.sentence)
    outputs = inputs.only([]).with_layers(with_whole_answers(inputs, found.layers))
    firsts: dict[object, int] = {}
    cells = (map(tuple, outputs.sentences(role)) for role in found.layers)
    for row, output in enumerate(zip(found.sentence.tolist(), *cells, strict=True)):
        firsts.setdefault(output, row)
    rows = np.array(list(firsts.values()), np.int64)
    return Alternatives(found.sentence[rows], found.score[rows], outputs.take(rows).layers)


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
