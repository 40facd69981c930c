"""The page's sections, in order."""

from collections.abc import Mapping, Sequence
from importlib.resources import files

from searncli.metrics.breakdown import Breakdown, Contrast
from searncli.metrics.report import COMMONEST, Confusion, Report, Scores, cell
from searncli.pipeline.model import Iteration
from searncli.report.curve import charts
from searncli.report.drawing import draw
from searncli.report.markup import Content, Markup, element, isolated, table
from searncli.report.matrix import Matrix

_WORST = 20
# Behind the escaping, a second guard: the browser is to run nothing and fetch nothing.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def render_page(name: str, report: Report, breakdown: Breakdown, iterations: Sequence[Iteration]) -> str:
    """`name` is that of the gold."""
    head = element(
        "head",
        element("meta", charset="utf-8"),
        element("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        element("title", f"Evaluation on {name}"),
        element("style", Markup(files("searncli.report").joinpath("style.css").read_text(encoding="utf-8"))),
    )
    matrix = Matrix(breakdown.contrasts)
    body = [
        element("h1", "Evaluation on ", isolated(name)),
        element("p", report.signature, class_="note"),
        _overall(report, breakdown.metric),
        _section("labels", "Scores by label", "", _by_label(report.labels or matrix.scores())),
        _section("matrix", "Confusion matrix", matrix.note, matrix.html()),
    ]
    if report.errors:
        body.append(_section("errors", "Commonest errors", "", _errors(report.errors[:COMMONEST])))
    if iterations:
        note = "Each stage's score on the dev set of its training. The model has the filled point."
        body.append(
            _section("curve", "Learning curve", note, element("div", charts(iterations), class_="charts"))
        )
    body.append(_worst(breakdown))
    return f"<!DOCTYPE html>\n{element('html', head, element('body', body), lang='en')}\n"


def _section(anchor: str, title: str, note: Content, content: Content) -> Markup:
    remark = element("p", note, class_="note") if note else ""
    return element("section", element("h2", title), remark, content, id=anchor)


def _overall(report: Report, metric: str) -> Content:
    figures = (
        element(
            "div", element("dt", name), element("dd", cell(value)), class_="main" if name == metric else None
        )
        for name, value in report.metrics.items()
    )
    if (comparison := report.baseline) is None:
        return element("dl", figures)
    verdict = element("strong", f" Failed: {comparison.failure}.") if comparison.failure else " Passed."
    return [element("dl", figures), element("p", f"{comparison}.", verdict, id="baseline")]


def _by_label(labels: Mapping[str, Scores]) -> Markup:
    def entry(name: str, value: float | int) -> Markup:
        if name == "f1":
            return element("td", cell(value), class_="bar", style=f"--share:{value:.0f}%")
        return element("td", cell(value))

    rows = (
        [element("th", isolated(label), scope="row"), (entry(*each) for each in scores.items())]
        for label, scores in labels.items()
    )
    return table(["label", *next(iter(labels.values()), ())], rows, "scores")


def _errors(confusions: Sequence[Confusion]) -> Markup:
    def row(confusion: Confusion) -> Content:
        first = confusion.examples[0]
        labels = [isolated(label or "") for label in (confusion.gold, confusion.predicted)]
        place = isolated(f"{first['file']}:{first['line']}")
        entries = [str(confusion.count), confusion.kind, *labels, isolated(first["text"]), place]
        return [element("td", entry) for entry in entries]

    return table(
        ["count", "kind", "gold", "predicted", "first example", "at"], map(row, confusions), "errors"
    )


def _worst(breakdown: Breakdown) -> Markup:
    worst = breakdown.worst(_WORST)
    key = [
        f"Those that lower {breakdown.metric} the most. The ",
        element("span", "gold", class_="mark gold wrong"),
        " is above and the ",
        element("span", "prediction", class_="mark predicted wrong"),
        " below, in colour where they differ. A wide tree scrolls sideways.",
    ]
    return _section(
        "worst", "Worst sentences", key if worst else "No sentence has an error.", map(_sentence, worst)
    )


def _sentence(contrast: Contrast) -> Markup:
    errors = f" {contrast.errors} error{'s' * (contrast.errors != 1)}"
    caption = element("figcaption", isolated(f"{contrast.file}:{contrast.lines[0]}"), element("b", errors))
    source = element("p", contrast.source, dir="auto") if contrast.source else ""
    return element("figure", caption, source, draw(contrast), class_="sentence")
