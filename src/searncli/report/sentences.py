"""Sentences with one labelling, as a fragment of HTML that a notebook or a page can hold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from searncli.data import Corpus
from searncli.data.chunks import SPAN_ROLES
from searncli.data.layers import CLASS, RELATIONS
from searncli.data.trees import TREE
from searncli.io.formats.documents.translation_objects import TRANSLATION
from searncli.io.formats.parallel import translations_of
from searncli.metrics.breakdown import Mark
from searncli.report.drawing import Grid, lay_out_marks
from searncli.report.templating import render
from searncli.report.tiers import Tier, read_tiers

_USUAL_ROLES = ("upos", "xpos", "tag", "label", *SPAN_ROLES, TREE, "head", RELATIONS, CLASS)
_FIRST_HUE = 210  # degrees; blue
_HUE_STEP = 137.5  # the golden angle, which keeps any number of hues well apart


class Figure(NamedTuple):
    """A figure is one sentence as `figure.html` shows it."""

    grid: Grid
    translations: Sequence[str]


def sentences_html(corpus: Corpus, label: str = "", most: int = 50) -> str:
    """Return the first `most` sentences as HTML that has its own styles and changes no others.

    It draws their tags, spans, arcs, trees and translations, or else the layer `label`.
    """
    tiers = read_tiers(corpus, [role for role in _USUAL_ROLES if role in corpus.layers] or [label])
    figures = lay_out_figures(corpus, tiers, range(min(most, len(corpus))))
    return render("sentences.html", figures=figures, hues=hues_of(tiers), others=len(corpus) - len(figures))


def lay_out_figures(corpus: Corpus, tiers: Sequence[Tier], sentences: Iterable[int]) -> list[Figure]:
    """Return the figures of these sentences, with tags below the words and all other marks above."""
    words = corpus.column("form").strings()
    translations = translations_of(corpus) if TRANSLATION in corpus.layers else [[]] * len(corpus)
    figures = []
    for sentence in sentences:
        first, last = corpus.offsets[sentence : sentence + 2].tolist()
        above: list[Mark] = []
        below: list[Mark] = []
        for tier in tiers:
            (below if tier.kind == "tags" else above).extend(reversed(tier.marks(first, last)))
        figures.append(Figure(lay_out_marks(words[first:last], above, below), translations[sentence]))
    return figures


def hues_of(tiers: Sequence[Tier]) -> dict[str, int]:
    """Return a hue, in degrees, for each label of a span or a phrase. The commonest are furthest apart."""
    counts = Counter(
        label
        for tier in tiers
        if tier.kind in ("spans", "phrases", "classes")
        for label in tier.spans.names()
    )
    return {
        label: round(_FIRST_HUE + _HUE_STEP * n) % 360 for n, (label, _) in enumerate(counts.most_common())
    }
