"""Find the labels of a corpus that are likeliest to be wrong."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from searncli.api.arguments import File, Sentences, Settings, TaskName
from searncli.api.cross_validation import check_folds
from searncli.api.protected_files import ProtectedFiles
from searncli.api.training import files_read, resolve_training
from searncli.data.matching import in_gold_case
from searncli.data.streams.files import check_output, open_output, privacy_of
from searncli.data.streams.privacy import Privacy
from searncli.pipeline.audit import repeats
from searncli.pipeline.audit.repeats import Inconsistency, Place, SharedSentence
from searncli.pipeline.audit.suspects import Found, Suspect, suspect_marks, suspect_outputs
from searncli.pipeline.decoding.prediction import DecodingOptions
from searncli.pipeline.folds.folded_data import FoldedData
from searncli.pipeline.folds.held_out import held_out_predictions
from searncli.pipeline.training.preparation import as_read_by
from searncli.runtime.errors import SearnError
from searncli.runtime.workers import usable_jobs, workers
from searncli.search.protocols import FindsSpans, ItemizesErrors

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


def audit(
    task: TaskName | None = None,
    data: File | Sequence[File] | Sentences = (),
    *,
    dev: File | Sentences | None = None,
    top: int = 20,
    folds: int = 5,
    report: File | None = None,
    config: File | None = None,
    settings: Settings | None = None,
    jobs: int | None = None,
) -> Audit:
    """List the `top` labels of `data` that a model which was trained without them doubts most.

    The result also has the words that are labelled in several ways, and the sentences that are in `dev` too.
    `report` is an HTML page to write.
    """
    check_folds(folds)
    if top < 1:
        raise SearnError(f"top cannot be {top}; give at least 1")
    resolved = resolve_training(task, data, dev, config, settings)
    kind, roles, jobs = resolved.task, resolved.roles, usable_jobs(jobs)
    if not issubclass(kind, ItemizesErrors):
        raise SearnError(
            "this task cannot list its errors one by one, so audit cannot rank them; use cross-validate"
        )
    protected = ProtectedFiles(files_read(resolved), config, settings)
    if report is not None:
        check_output(os.fspath(report), protected)
    with workers(jobs, preload="numpy") as executor:
        folded = FoldedData.read(resolved, folds, executor, to_score=False)
        truth = folded.whole.train
        held = held_out_predictions(folded, truth, [1], DecodingOptions(), executor, jobs, weigh=True)[1]

    diffs = kind.itemize(resolved.task_settings, roles, truth, in_gold_case(held.guess, truth, roles)).diffs
    if truth.columns[roles[-1]].per_sentence:
        found, uses = (
            suspect_outputs(diffs, held, truth, roles[-1]),
            repeats.uses_of_sentences(truth, roles[-1]),
        )
    else:
        are_spans = issubclass(kind, FindsSpans)
        found = suspect_marks(diffs, held, folded.division.fold_of, are_spans=are_spans)
        uses = (
            repeats.uses_of_spans(diffs, resolved.is_partial) if are_spans else repeats.uses_in_context(diffs)
        )
    ranked = sorted((each for each in found if each.suspect.score >= 0), key=lambda each: -each.suspect.score)
    inconsistent = repeats.inconsistencies(uses)
    dev_set = folded.whole.dev
    shared = repeats.shared_sentences(as_read_by(resolved, truth), dev_set) if dev_set else []
    totals = {"suspects": len(ranked), "inconsistent": len(inconsistent)}
    totals |= {"shared": len(shared)} if dev_set else {}
    result = Audit([each.suspect for each in ranked[:top]], inconsistent[:top], shared[:top], totals)
    if report is not None:
        _write_page(os.fspath(report), privacy_of(protected), truth.name, result, ranked[: min(top, _DRAWN)])
    return result


def _write_page(path: str, privacy: Privacy, name: str, result: Audit, drawn: Sequence[Found]) -> None:
    from searncli.report.drawing import lay_out_sentence
    from searncli.report.templating import render

    drawings = [lay_out_sentence(each.alone()) for each in drawn]
    page = render("audit.html", name=name, audit=result, drawings=drawings)
    with open_output(path, privacy) as file:
        file.write(page.encode(errors="backslashreplace"))  # a file's name need not be UTF-8


def _where(place: Place) -> str:
    return f"{place['file']}:{place['line']}"
