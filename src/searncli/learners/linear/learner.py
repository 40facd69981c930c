"""The default learner: linear classifiers, fitted by LIBLINEAR."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from searncli.features.encoded import EncodedText
from searncli.features.rows import Rows
from searncli.learners.examples import Examples
from searncli.learners.learner import FitRequest
from searncli.learners.linear.classifier import LinearClassifier
from searncli.learners.linear.liblinear import LiblinearSettings
from searncli.learners.linear.reductions import fit
from searncli.learners.linear.subspaces import Subspaces

_UNTUNED_SCALE = 10  # a feature that is so many times larger is all but free of the penalty on weights


@dataclass(frozen=True)
class LiblinearLearner:
    """Reduces costs to a problem that LIBLINEAR can solve, and solves it."""

    settings: LiblinearSettings
    reduction: str = "cheapest"  # It may be `pairs`, which candidates always use.
    stops_early = False

    def fit(self, parts: list[Examples], request: FitRequest) -> LinearClassifier:
        if request.untuned:
            return self._fit_near_untuned(parts, request)
        if request.text:
            return self._fit_with_vectors(parts, request, request.text)
        return fit(parts, request, self.settings, self.reduction)

    def average(self, classifiers: Sequence[LinearClassifier]) -> LinearClassifier:
        return LinearClassifier.mean(classifiers)

    def _fit_with_vectors(
        self, parts: list[Examples], request: FitRequest, text: EncodedText
    ) -> LinearClassifier:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1):  # The number of threads would change how products are rounded.
            subspaces = Subspaces.of(parts, text)
            parts[:] = map(subspaces.extended, parts)
            return subspaces.folded(fit(parts, request, self.settings, self.reduction))

    def _fit_near_untuned(self, parts: list[Examples], request: FitRequest) -> LinearClassifier:
        """Fit with the dense weights drawn towards a multiple of the untuned ones, and not towards 0.

        Examples show only the moves near the policy's own path, and a beam strays far from it, so what they
        leave open must stay sensible. LIBLINEAR takes no prior. The untuned score is therefore fitted as one
        more dense feature, whose weight is then shared out among the others.
        """
        prior = _UNTUNED_SCALE * np.array(request.untuned, np.float32)
        for place, part in enumerate(parts):
            values = part.rows.dense_values
            extended = np.column_stack([values, (values * prior).sum(axis=1)])
            parts[place] = replace(part, rows=Rows(part.rows.atoms, extended))
        classifier = fit(parts, request, self.settings, self.reduction)
        shared_out = np.outer(np.insert(prior, 0, 0), classifier.dense[-1])  # the intercept gets none
        return replace(classifier, dense=classifier.dense[:-1] + shared_out)
