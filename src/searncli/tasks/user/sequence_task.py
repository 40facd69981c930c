"""The adapter for a user's class whose output is a sequence of any length, and not a label for each word."""

from collections.abc import Sequence

import numpy as np

from searncli.data import Corpus, Layer, SentenceValues
from searncli.metrics.breakdown import Breakdown, SentenceDiff
from searncli.metrics.report import Report
from searncli.metrics.same_words import check_aligned
from searncli.metrics.sequences import diff_sequences, score_sequences
from searncli.runtime.arrays import Bools, Floats
from searncli.runtime.errors import SearnError
from searncli.search.task import TaskInfo
from searncli.tasks.user.instance import Labels
from searncli.tasks.user.pairs import Pairs, layer_of, sequences_of
from searncli.tasks.user.task import NoSettings, UserTask


class SequenceTask(UserTask):
    """Keeps each output as one line of tokens, in a layer with a value for each sentence.

    An empty line of the gold keeps its place, so that the prediction's lines match, but it is not scored.
    """

    info = TaskInfo(NoSettings, output_formats=("text",), reader=Pairs())
    output_layer = SentenceValues

    @classmethod
    def _outputs_of(cls, corpus: Corpus) -> list[Labels]:
        return sequences_of(corpus)

    @classmethod
    def _layer_of(cls, outputs: Sequence[Labels]) -> Layer:
        return layer_of(outputs)

    @classmethod
    def score(cls, settings: NoSettings, roles: Sequence[str], gold: Corpus, predicted: Corpus) -> Report:
        gold, predicted = _scored(gold, predicted)
        return cls._with_loss(score_sequences(sequences_of(gold), sequences_of(predicted)), gold, predicted)

    @classmethod
    def itemize(
        cls, settings: NoSettings, roles: Sequence[str], gold: Corpus, predicted: Corpus
    ) -> Breakdown:
        gold, predicted = _scored(gold, predicted)
        sides = list(zip(gold.sentences("form"), sequences_of(gold), sequences_of(predicted), strict=True))

        def diff(sentence: int) -> SentenceDiff:
            first = gold.offsets[sentence]
            file = gold.files.values[gold.files.ids[first]]
            return diff_sequences(*sides[sentence], file, int(gold.lines[first]))

        statistics = np.array([(-loss, 1) for loss in cls._losses(gold, predicted)], np.float64)
        return Breakdown(cls.metric, statistics, _mean, diff)

    def missed(self, truth: Corpus, predicted: Corpus) -> Bools:
        rows = zip(sequences_of(truth), sequences_of(predicted), strict=True)
        return np.array([wanted != found for wanted, found in rows], bool)


def _scored(gold: Corpus, predicted: Corpus) -> tuple[Corpus, Corpus]:
    """Return both sides without the gold's empty lines. Raise SearnError if they are out of step."""
    if len(predicted) != len(gold):
        raise SearnError(
            f"{predicted.name} has {len(predicted)} outputs, but {gold.name} has {len(gold)}; "
            "give one output for each line of the gold, and count empty lines too"
        )
    if predicted.tokens:  # it repeats its inputs
        check_aligned(gold, predicted)
    filled = np.flatnonzero(gold.lengths)
    return gold.take(filled), predicted.take(filled)


def _mean(totals: Floats) -> Floats:
    """Return the sum of the sentences' scores over their count."""
    mean: Floats = totals[..., 0] / np.maximum(totals[..., 1], 1)
    return mean
