"""The whole page: this module gathers the contents of its sections, and `document.html` arranges them."""

from collections.abc import Sequence

from searncli.metrics.breakdown import Breakdown
from searncli.metrics.changes import changes, worsened
from searncli.metrics.folds import Folds
from searncli.metrics.report import SHOWN_CONFUSIONS, Report, note_on_tags
from searncli.pipeline.model import Iteration
from searncli.report.curve import lay_out_charts, lay_out_size_chart
from searncli.report.drawing import lay_out_sentence
from searncli.report.matrix import ConfusionMatrix
from searncli.report.templating import render

_SHOWN_SENTENCES = 20
_SHOWN_WORSE = 10  # of the sentences that the baseline had wrong too
_SHOWN_LABELS = 60  # of those that changed; a translation has a label for every word


def render_page(
    name: str,
    report: Report,
    breakdown: Breakdown,
    iterations: Sequence[Iteration],
    baseline: Breakdown | None = None,
    folds: Folds | None = None,
) -> str:
    """Return the HTML page of an evaluation on the gold file called `name`.

    The page lists the commonest errors if `report.errors` has any, and draws a learning curve if there are
    `iterations`. With the breakdown of a `baseline`, it starts with what has changed since then. With
    `folds`, it is the page of a cross-validation.
    """
    matrix = ConfusionMatrix(breakdown.diffs)
    worse = [] if baseline is None else worsened(breakdown, baseline)
    newly_wrong = [now for now, then in worse if not then.errors]
    more_wrong = [now for now, then in worse if then.errors]
    return render(
        "document.html",
        gold_name=name,
        report=report,
        note_on_tags=report.from_words and note_on_tags(report.from_words),
        main_metric=breakdown.metric,
        changes=None if baseline is None else report.changes or changes(breakdown, baseline),
        most_labels=_SHOWN_LABELS,
        broken=list(map(lay_out_sentence, newly_wrong[:_SHOWN_SENTENCES])),
        worse=list(map(lay_out_sentence, more_wrong[:_SHOWN_WORSE])),
        label_scores=report.labels or matrix.label_scores(),
        matrix=matrix.lay_out(),
        confusions=(report.errors or [])[:SHOWN_CONFUSIONS],
        folds=folds,
        size_chart=folds and lay_out_size_chart(folds.metric, folds.curve),
        charts=lay_out_charts(iterations),
        drawings=[lay_out_sentence(diff) for diff in breakdown.worst(_SHOWN_SENTENCES)],
    )
