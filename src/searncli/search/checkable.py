"""What a task gives `searn oracle-check`: small inputs, and a loss that owes nothing to its oracle."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from searncli.data import Column, Corpus, Layers
from searncli.runtime.arrays import Bools, Floats, Ints, run_sums
from searncli.runtime.tables import Tables
from searncli.search.oracle import S
from searncli.search.task import Task


class CheckableTask(Task[S]):
    """A task whose oracle can be compared with exhaustive search. Every task of this package is one."""

    check_lengths: ClassVar[tuple[int, int]] = (5, 7)  # the longest input to check: by default, and at most
    truths_are_reachable: ClassVar[bool] = True  # whether some sequence of moves makes each of `check_truths`

    @classmethod
    @abstractmethod
    def check_truths(cls, settings: Any, roles: Sequence[str], length: int, data: Corpus | None) -> Corpus:
        """Return labelled sentences of this length: as a rule, every possible truth over a few labels.

        `data` is the user's, if they gave any. A task that cannot invent its inputs takes them from there.
        """

    @classmethod
    def check_tables(cls, settings: Any, roles: Sequence[str], truth: Corpus) -> Tables:
        """Return tables for the sentences of `check_truths`. They are quick to make for any data."""
        return cls.prepare(settings, roles, truth)

    @abstractmethod
    def true_losses(self, truth: Corpus, sentences: Ints, output: Layers) -> Floats:
        """Return the loss of each output, where `sentences` says which sentence of the truth it answers.

        It must come from the columns and from `metrics` alone. Code that the oracle also runs would make
        the same mistake on both sides, and the check could not fail.
        """

    def missed(self, truth: Corpus, predicted: Corpus) -> Bools:
        """Tell, for each sentence, whether the prediction is anything but the truth."""
        wrong = np.zeros(truth.tokens, bool)
        for role in self.roles:
            both = Column.concatenate([truth.column(role), predicted.column(role)]).ids
            wrong |= both[: truth.tokens] != both[truth.tokens :]
        return run_sums(wrong, truth.offsets) > 0


def numbered_words(columns: Mapping[str, Sequence[Sequence[str]]]) -> Corpus:
    """Return sentences of the words w1, w2 and so on, with these columns."""
    forms = [[f"w{n + 1}" for n in range(len(sentence))] for sentence in next(iter(columns.values()))]
    return Corpus.of(form=forms, **columns)
