"""Whether `decode --confidence` gives true probabilities."""

import json
from pathlib import Path

import numpy as np

from benchmarks.corpora import EWT, read
from benchmarks.ours import searn, train
from benchmarks.tables import Cell, table

_BINS = 10
_SURE = 0.99


def calibration_error(confidences: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width, weighted by their sizes."""
    bins = np.minimum((confidences * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, confidences - right)).sum() / len(right))


def figures(model: Path) -> list[float]:
    """Percentages, on the test set."""
    run = searn("decode", "--model", model, EWT.path("test"), "--confidence", "--output-format", "jsonl")
    found = list(map(json.loads, run.output.splitlines()))
    labels, confidences = (np.concatenate([each[key] for each in found]) for key in ("labels", "confidences"))
    right = labels == np.concatenate([sentence.labels for sentence in read(EWT.path("test"))])
    sure = confidences >= _SURE
    shares = (
        right.mean(),
        confidences.mean(),
        calibration_error(confidences, right),
        sure.mean(),
        right[sure].mean(),
    )
    return [100 * float(share) for share in shares]


def report(scratch: Path) -> str:
    methods = {"searn": (), "crf": ("method=crf",), "hmm": ("method=hmm",)}
    rows: list[list[Cell]] = [
        [name, *figures(train(EWT, scratch, *settings).path)] for name, settings in methods.items()
    ]
    header = [
        "Method",
        "Accuracy",
        "Mean confidence",
        "Calibration error",
        f"Words at {_SURE} or more",
        "Their accuracy",
    ]
    return table("EWT, confidence in UPOS (%)", header, rows)
