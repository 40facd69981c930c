"""`learner: network`."""

from collections.abc import Sequence
from dataclasses import dataclass

from searncli.learners.examples import Examples
from searncli.learners.learner import Classifier, FitRequest, Learner
from searncli.learners.settings import NetworkSettings


@dataclass(frozen=True)
class NetworkLearner:
    """Fits a network for each decision among classes.

    Decisions among candidates, such as lemmas, are left to a linear learner. They rest on many rare features,
    which a network has no room for.
    """

    settings: NetworkSettings
    linear: Learner
    stops_early = True

    def fit(self, parts: list[Examples], request: FitRequest) -> Classifier:
        if parts[0].classes is None or not any(map(len, parts)):
            return self.linear.fit(parts, request)
        from searncli.learners.network.training import fit  # Only workers have to import PyTorch.

        return fit(parts, request, self.settings)

    def average(self, classifiers: Sequence[Classifier]) -> Classifier:
        raise NotImplementedError("networks cannot be averaged, so the config refuses searn.shards")
