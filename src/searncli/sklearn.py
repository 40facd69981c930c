"""A scikit-learn estimator that takes the inputs of sklearn-crfsuite's `CRF`."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

import searncli
from searncli.io.crfsuite_items import FeatureColumns, read_items
from searncli.io.in_memory import FeatureToken
from searncli.runtime.errors import SearnError

__all__ = ["SearnEstimator"]

_TASKS = ("ner", "chunk", "pos")


class _NotFittedError(SearnError, NotFittedError):  # type: ignore[misc]
    """The estimator was used before `fit`. Programs for either library catch it."""


class SearnEstimator(BaseEstimator):  # type: ignore[misc]
    """A sequence labeller. `X` has a list of tokens for each sentence, and `y` has a list of labels.

    A token is a dictionary of features, a list of feature strings, or a word. `task` is `ner` or `chunk` for
    labels that mark spans, and `pos` for any others. `settings` and `jobs` are as in `searncli.train`.

    After `fit`, `classes_` lists the labels and `model_` is the `searncli.Model`.
    """

    def __init__(
        self, task: str = "ner", settings: Mapping[str, Any] | None = None, jobs: int | None = 1
    ) -> None:
        self.task = task
        self.settings = settings
        self.jobs = jobs

    def fit(
        self,
        X: Iterable[Any],
        y: Iterable[Any],
        X_dev: Iterable[Any] | None = None,
        y_dev: Iterable[Any] | None = None,
    ) -> Self:
        """Train a model in memory. Without `X_dev` and `y_dev`, some sentences are held out for dev."""
        if self.task not in _TASKS:
            raise SearnError(f"task cannot be {self.task!r:.60}; give {' or '.join(_TASKS)}")
        if (X_dev is None) != (y_dev is None):
            raise SearnError("X_dev and y_dev go together; give both, or neither")
        items = read_items("X", X)
        labels, columns = _read_labels("y", y, items), FeatureColumns.learn(items)
        dev = None
        if X_dev is not None:
            dev_items = read_items("X_dev", X_dev)
            dev = _labelled(columns.tokens(dev_items), _read_labels("y_dev", y_dev, dev_items))
        data = _labelled(columns.tokens(items), labels)
        if not data:
            raise SearnError("X: there are no tokens; give some sentences")
        self.model_ = searncli.train(
            self.task, data, dev=dev, save=False, settings=self.settings, jobs=self.jobs
        )
        self.classes_ = list(dict.fromkeys(label for sentence in labels for label in sentence))
        self._columns = columns
        return self

    def predict(self, X: Iterable[Any]) -> list[list[Any]]:
        """Return a list of labels for each sentence."""
        if not hasattr(self, "model_"):
            raise _NotFittedError("this estimator is not fitted; call fit first")
        classes = {str(label): label for label in self.classes_}
        found = self.model_.predict(self._columns.tokens(read_items("X", X)))
        role = self.model_._pipeline.layers.label
        return [[classes.get(label, label) for label in columns[role]] for columns in found]

    def predict_single(self, xseq: Iterable[Any]) -> list[Any]:
        """Return the labels of one sentence."""
        return self.predict([xseq])[0]

    def score(self, X: Iterable[Any], y: Iterable[Any]) -> float:
        """Return the share of tokens whose label is right, from 0 to 1, as sklearn-crfsuite does."""
        predicted = self.predict(X)
        pairs = zip(predicted, _read_labels("y", y, predicted), strict=True)
        right = [guess == label for found, given in pairs for guess, label in zip(found, given, strict=True)]
        if not right:
            raise SearnError("X: there are no tokens to score; give some sentences")
        return float(sum(right) / len(right))


def _read_labels(name: str, labels: Any, sentences: list[list[Any]]) -> list[list[Any]]:
    """Return the argument with this name as lists, or raise SearnError unless each token has one label."""
    rows = list(labels) if isinstance(labels, Iterable) else [labels]
    if any(isinstance(row, str) or not isinstance(row, Iterable) for row in rows):
        raise SearnError(f"{name}: this is no list of lists; give a list of labels for each sentence")
    if len(rows) != len(sentences):
        raise SearnError(f"{name}: there are {len(rows)} lists for {len(sentences)} sentences; give one each")
    found = list(map(list, rows))
    for number, (row, tokens) in enumerate(zip(found, sentences, strict=True), 1):
        if len(row) != len(tokens):
            raise SearnError(
                f"{name}, sentence {number}: there are {len(row)} labels for {len(tokens)} tokens; "
                "give one each"
            )
    return found


def _labelled(sentences: list[list[FeatureToken]], labels: list[list[Any]]) -> list[list[FeatureToken]]:
    """Return the sentences that have any tokens, with each token's label among its features."""
    return [
        [FeatureToken(token, label=str(label)) for token, label in zip(tokens, own, strict=True)]
        for tokens, own in zip(sentences, labels, strict=True)
        if tokens
    ]
