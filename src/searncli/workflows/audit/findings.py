"""Gather what an audit found, and show it as text or as a page."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

import numpy as np

from searncli.data import Corpus
from searncli.data.layers import CLASS
from searncli.data.unannotated import Unannotated, tokens_from
from searncli.io.roles.for_scoring import in_gold_case
from searncli.pipeline.training.preparation import as_read_by
from searncli.report.templating import render
from searncli.search.protocols import ItemizesErrors
from searncli.workflows.audit import repeats
from searncli.workflows.audit.repeats import Inconsistency, Place, SharedSentence
from searncli.workflows.audit.suspects import Found, Suspect, suspect_marks, suspect_outputs
from searncli.workflows.folds.folded_data import FoldedData
from searncli.workflows.folds.models import HeldOut

_DRAWN = 200  # suspects on the page


@dataclass(frozen=True)
class Audit:
    """The result of `audit`. Each list has at most `top` entries, and `totals` says how many there are."""

    suspects: list[Suspect]  # the likeliest mistake is first
    inconsistent: list[Inconsistency]
    shared: list[SharedSentence]  # empty unless there is a dev set
    totals: dict[str, int]  # by the name of the list

    def as_json(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        return asdict(self)

    def table(self) -> str:
        """Return the text that `audit` prints, with no final newline."""
        lines = [self._heading("Labels that a held-out model doubts", "suspects")]
        lines += [
            f"  {each.file}:{each.line}: {each.text}: {each.given} -> {each.suggested} ({each.score:.1f})"
            for each in self.suspects
        ]
        lines += ["", self._heading("Words that are labelled in several ways", "inconsistent")]
        for each in self.inconsistent:
            ways = (f"{len(places)} × {label} ({_where(places[0])})" for label, places in each.labels.items())
            lines.append(f"  {each.text}: {', '.join(ways)}")
        if "shared" in self.totals:
            lines += ["", self._heading("Dev sentences that are in the training data too", "shared")]
            lines += [
                f"  {_where(each['dev'])} and {_where(each['train'])}: {each['text']}" for each in self.shared
            ]
        return "\n".join(lines)

    def _heading(self, title: str, name: str) -> str:
        shown, total = len(getattr(self, name)), self.totals[name]
        return f"{title}: {total:,}" + (f", of which these are the first {shown:,}" if shown < total else "")


def findings(folded: FoldedData, held: HeldOut, top: int) -> tuple[Audit, list[Found]]:
    """Return the result, and its suspects with their sentences."""
    resolved, truth = folded.whole.resolved, folded.whole.train
    kind, roles, label = resolved.task, resolved.roles, resolved.layers.label
    assert issubclass(kind, ItemizesErrors)
    diffs = kind.itemize(resolved.task_settings, roles, truth, in_gold_case(held.guess, truth, roles)).diffs
    if resolved.layers.label_is_a_line:
        found = suspect_outputs(diffs, held, truth, label)
        uses = repeats.uses_of_sentences(truth, label)
    else:
        are_spans = resolved.layers.label_is_spans
        found = suspect_marks(diffs, held, folded.division.fold_of, are_spans=are_spans)
        uses = (
            repeats.uses_of_spans(diffs, resolved.is_partial) if are_spans else repeats.uses_in_context(diffs)
        )
        if are_spans and resolved.layers.has_classes:
            uses = chain(
                (
                    (f"{CLASS} of {text}", label, place)
                    for text, label, place in repeats.uses_of_sentences(truth, CLASS)
                ),
                uses,
            )
    ranked = sorted((each for each in found if each.suspect.score >= 0), key=lambda each: -each.suspect.score)
    inconsistent = repeats.inconsistencies(uses, _unknown_labels(truth, resolved.data.unannotated))
    dev_set = folded.whole.dev
    shared = repeats.shared_sentences(as_read_by(resolved, truth), dev_set) if dev_set else []
    totals = {"suspects": len(ranked), "inconsistent": len(inconsistent)}
    totals |= {"shared": len(shared)} if dev_set else {}
    return Audit([each.suspect for each in ranked[:top]], inconsistent[:top], shared[:top], totals), ranked[
        :top
    ]


def _unknown_labels(truth: Corpus, unannotated: Unannotated) -> dict[str, set[str]]:
    """Return, for each type of `data.unannotated`, the names of the files that were not labelled for it."""
    return {
        label: set(truth.files.take(np.flatnonzero(tokens_from(truth, paths))).counts())
        for label, paths in unannotated.items()
    }


def audit_page(name: str, result: Audit, found: Sequence[Found]) -> str:
    from searncli.report.drawing import lay_out_sentence

    drawings = [lay_out_sentence(each.alone()) for each in found[:_DRAWN]]
    return render("audit.html", name=name, audit=result, drawings=drawings)


def _where(place: Place) -> str:
    return f"{place['file']}:{place['line']}"
