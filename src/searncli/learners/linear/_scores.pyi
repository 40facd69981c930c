from searncli.features.extractor import Extractor
from searncli.features.index import KeyPlan
from searncli.features.lexicon import Tokens
from searncli.learners.linear.classifier import LinearClassifier
from searncli.learners.scorer import Scorer
from searncli.runtime.arrays import Ids, Reals

class LinearScorer(Scorer):
    def __init__(self, classifier: LinearClassifier, extractor: Extractor, tokens: Tokens) -> None: ...

def sum_features(classifier: LinearClassifier, plan: KeyPlan, atoms: Ids) -> Reals:
    """Return the summed weights of each row's sparse features, as [row, column]."""

def add_dense(totals: Reals, dense_values: Reals, weights: Reals) -> None:
    """Add `dense_values @ weights` to the totals, rounded in the same way whatever the batch."""
