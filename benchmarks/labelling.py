"""The table that every sequence labelling corpus gets: our settings, then the peers."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks import ours
from benchmarks.corpora import Corpus
from benchmarks.peers import crfsuite, spacy_ner, vowpal_wabbit
from benchmarks.processes import Run
from benchmarks.tables import Cell, table

HEADER = ("System", "Test", "Test, beam 8", "Dev, first iteration", "Dev, kept", "Training, s", "Memory, MB")


def compare(title: str, corpus: Corpus, scratch: Path, variants: Sequence[str] = ()) -> str:
    """Each of `variants` is a `KEY=VALUE` that gets a row after the defaults."""
    rows: list[list[Cell]] = []
    for settings in [(), *((variant,) for variant in variants)]:
        model = ours.train(corpus, scratch, *settings)
        name = " ".join(["searn", *(f"`{setting}`" for setting in settings)])
        rows.append(
            [name, model.score(), model.score("--beam", "8"), *model.dev_scores(), *_cost(model.training)]
        )
    peers: list[crfsuite.Model | spacy_ner.Model | vowpal_wabbit.Model] = [
        crfsuite.train(corpus, scratch, "lbfgs"),
        crfsuite.train(corpus, scratch, "ap"),
        vowpal_wabbit.train(corpus, scratch),
        *([spacy_ner.train(corpus, scratch)] if corpus.task == "ner" else []),
    ]
    for peer in peers:
        rows.append([peer.name, peer.score(), None, None, None, *_cost(peer.training)])
    return table(title, HEADER, rows)


def _cost(training: Run) -> list[Cell]:
    return [f"{training.seconds:.1f}", round(training.megabytes)]
