"""Sentences with one labelling, as a fragment of HTML that a notebook or a page can hold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from searncli.data.corpus import Corpus
from searncli.data.formats.parallel import TRANSLATION, translations_of
from searncli.metrics.breakdown import Mark
from searncli.report.drawing import Grid, lay_out_marks
from searncli.report.layers import Layer, read_layers, usual_roles

_FIRST_HUE = 210  # degrees; blue
_HUE_STEP = 137.5  # the golden angle, which keeps any number of hues well apart


class Figure(NamedTuple):
    """A figure is one sentence as `figure.html` shows it."""

    grid: Grid
    translations: Sequence[str]


def sentences_html(
    corpus: Corpus, roles: Sequence[str] | None = None, *, bare: bool = False, most: int = 50
) -> str:
    """Return the first `most` sentences as HTML that has its own styles and changes no others.

    `roles` are the columns to draw. By default they are those of tags, spans, arcs and trees. With `bare`,
    the labels of spans have no markers such as `B-`. Any translations are written under their sentences.
    """
    from searncli.report.templating import render  # Jinja2 is slow to import

    layers = read_layers(corpus, usual_roles(corpus) if roles is None else roles, bare)
    figures = lay_out_figures(corpus, layers, range(min(most, len(corpus))))
    return render("sentences.html", figures=figures, hues=hues_of(layers), others=len(corpus) - len(figures))


def lay_out_figures(corpus: Corpus, layers: Sequence[Layer], sentences: Iterable[int]) -> list[Figure]:
    """Return the figures of these sentences, with tags below the words and all other marks above."""
    words = corpus.column("form").strings()
    translations = translations_of(corpus) if TRANSLATION in corpus.columns else [[]] * len(corpus)
    figures = []
    for sentence in sentences:
        first, last = corpus.offsets[sentence : sentence + 2].tolist()
        above: list[Mark] = []
        below: list[Mark] = []
        for layer in layers:
            (below if layer.kind == "tags" else above).extend(reversed(layer.marks(first, last)))
        figures.append(Figure(lay_out_marks(words[first:last], above, below), translations[sentence]))
    return figures


def hues_of(layers: Sequence[Layer]) -> dict[str, int]:
    """Return a hue, in degrees, for each label of a span or a phrase. The commonest are furthest apart."""
    counts = Counter(
        label for layer in layers if layer.kind in ("spans", "phrases") for label in layer.labels
    )
    return {
        label: round(_FIRST_HUE + _HUE_STEP * n) % 360 for n, (label, _) in enumerate(counts.most_common())
    }
