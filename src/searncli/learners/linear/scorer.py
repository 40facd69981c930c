"""Score states straight from what they show, with each distinct word's own features summed once."""

import numpy as np

from searncli.features.context import StateContext
from searncli.features.extractor import Extractor
from searncli.features.lexicon import Tokens
from searncli.learners.linear._scores import add_words
from searncli.learners.linear.classifier import LinearClassifier
from searncli.runtime.arrays import Floats, Ints, Reals


class LinearScorer:
    """A classifier, made ready for these tokens. Its sums do not depend on which others are among them."""

    def __init__(self, classifier: LinearClassifier, extractor: Extractor, tokens: Tokens) -> None:
        self._classifier, self._tokens = classifier, tokens
        self._extractor, plans = extractor.by_word
        types = np.vstack([np.zeros((1, tokens.values.shape[1]), np.int32), tokens.values])  # first, no word
        # [word that some templates read alone, type + 1, column]
        self._sums = np.empty((len(plans), len(types), classifier.dense.shape[1]), np.float32)
        for word, plan in enumerate(plans):
            self._sums[word] = classifier.totals(plan, types)

    def totals(self, context: StateContext) -> Reals:
        """[row, column]."""
        rows = self._extractor.rows(context, self._tokens)
        totals = self._classifier.row_totals(self._extractor.plan, rows)
        add_words(totals, rows.atoms, self._extractor.types, self._sums)
        return totals

    def scores(self, context: StateContext, offsets: Ints, moves: Ints) -> Floats:
        """[move]."""
        return self._classifier.of_moves(self.totals(context), offsets, moves)
