"""The page of `searn view`, which `view.html` arranges."""

from collections.abc import Mapping, Sequence

from searncli.data import Corpus
from searncli.metrics.breakdown import SentenceDiff
from searncli.report.drawing import lay_out_sentence
from searncli.report.sentences import hues_of, lay_out_figures
from searncli.report.templating import render
from searncli.report.tiers import Tier


def render_sentences(name: str, corpus: Corpus, tiers: Sequence[Tier], chosen: Sequence[int]) -> str:
    """Return the page of the sentences with these indices, from the file called `name`."""
    places = [corpus.where(corpus.offsets[each]) if corpus.lengths[each] else "" for each in chosen]
    figures = zip(chosen, places, lay_out_figures(corpus, tiers, chosen), strict=True)
    return render(
        "view.html", names=[name], total=len(corpus), shown=list(figures), hues=hues_of(tiers), different=0
    )


def render_differences(names: Sequence[str], diffs: Mapping[int, SentenceDiff], total: int) -> str:
    """Return the page that compares two files. `diffs` has the sentences to show, by their indices."""
    shown = [
        (index, f"{diff.file}:{diff.lines[0]}" if diff.lines else "", lay_out_sentence(diff))
        for index, diff in diffs.items()
    ]
    different = sum(diff.errors > 0 for diff in diffs.values())
    return render("view.html", names=names, total=total, shown=shown, different=different)
