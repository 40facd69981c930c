"""Attachment scores. By default they are those of the CoNLL 2018 shared task."""

import unicodedata

import numpy as np

from searncli.data.corpus import MISSING, Corpus
from searncli.data.dependencies import ROOT, read_heads
from searncli.data.gaps import require_labels, with_gaps
from searncli.metrics.alignment import check_aligned
from searncli.metrics.report import Report, by_label, percent
from searncli.metrics.tags import number_jointly
from searncli.runtime.arrays import Bools, Ints, owners, run_sums
from searncli.runtime.errors import log
from searncli.version import __version__


def score_attachment(
    gold: Corpus, predicted: Corpus, punctuation: bool = True, subtypes: bool = False, partial: bool = False
) -> Report:
    """With `partial`, only words with a gold head count, and a missing gold relation is never wrong."""
    check_aligned(gold, predicted)
    names, ours, theirs, counted, scores = judged_arcs(gold, predicted, punctuation, subtypes, partial)
    bare = [side for side in (gold, predicted) if side.column("deprel").counts().keys() <= {"_"}]
    if len(bare) == 1:
        which = "gold" if bare[0] is gold else "prediction"
        log.warning(
            f"{bare[0].files.values[0]}: only the {which} has no relations, so las means nothing; use uas"
        )
    labelled, tokens = scores["las"], int(counted.sum())
    labels = by_label(names, ours[labelled & counted], ours[counted], theirs[counted])
    for name, row in labels.items():
        own = counted & (ours == names.index(name))
        labels[name] = {
            key: percent(int(right[own].sum()), int(own.sum())) for key, right in scores.items()
        } | row
    wrong = run_sums(counted & ~labelled, gold.offsets)
    return Report(
        {name: percent(int(right[counted].sum()), tokens) for name, right in scores.items()}
        | {"zero_one": int(np.count_nonzero(wrong)), "tokens": tokens, "sentences": len(gold)},
        labels,
        f"metric:attachment|punctuation:{_yes(punctuation)}|subtypes:{_yes(subtypes)}|version:{__version__}",
    )


def judged_arcs(
    gold: Corpus, predicted: Corpus, punctuation: bool, subtypes: bool, partial: bool
) -> tuple[list[str], Ints, Ints, Bools, dict[str, Bools]]:
    """Both sides' relations, numbered jointly; the tokens that count; and those that each score has right."""
    if not partial:
        require_labels(with_gaps(gold, ["head"]), "head")
    directed, undirected = right_heads(read_heads(gold, partial), read_heads(predicted), gold.offsets)
    relations = (side.column("deprel") for side in (gold, predicted))
    names, ours, theirs = number_jointly(
        *(each if subtypes else each.map(lambda label: label.partition(":")[0]) for each in relations)
    )
    counted = np.ones(gold.tokens, bool) if punctuation else ~_is_punctuation(gold)
    if partial:
        counted &= gold.column("head").ids != MISSING
        theirs = np.where(gold.column("deprel").ids == MISSING, ours, theirs)
    right = {"uas": directed, "las": directed & (ours == theirs), "undirected": undirected}
    return names, ours, theirs, counted, right


def right_heads(gold: Ints, predicted: Ints, offsets: Ints) -> tuple[Bools, Bools]:
    """[token]; whether its predicted arc is true, and whether it is true in either direction."""
    first = offsets[owners(offsets)]
    reversed_ = (predicted != ROOT) & (gold[first + np.maximum(predicted, 0)] == np.arange(len(gold)) - first)
    return gold == predicted, (gold == predicted) | reversed_


def _is_punctuation(gold: Corpus) -> Bools:
    """As in the CoNLL-X task: a word that is made of Unicode punctuation, whatever the tag set."""
    form = gold.column("form")
    marks = [all(unicodedata.category(char).startswith("P") for char in word) for word in form.values]
    return np.array(marks, bool)[form.ids]


def _yes(flag: bool) -> str:
    return "yes" if flag else "no"
