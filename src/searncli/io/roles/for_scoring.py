"""Match the columns of one labelled file with those of another, or with a model's training file."""

from collections.abc import Sequence

from searncli.data import Corpus
from searncli.data.casing import TAG_ROLES, informative_counts, recased
from searncli.io.formats.writing import TAG_FIELDS
from searncli.runtime.errors import log

_FEWEST_LABELS = 10  # that a column is judged by
_LEAST_SHARED = 0.1  # the share of a prediction's labels that the gold should have too


def in_gold_case(predicted: Corpus, gold: Corpus, roles: Sequence[str]) -> Corpus:
    """Respell tags and relations in the gold's letter case. The scorer of chunks does that for theirs."""
    return recased(predicted, gold, [role for role in roles if role in TAG_ROLES])


def warn_if_misread(predicted: Corpus, gold: Corpus, roles: Sequence[str]) -> None:
    """Warn if a column file's predictions seem to be under the wrong roles.

    Such a file does not name them.
    """
    for role in [role for role in roles if role in TAG_FIELDS and predicted.layout]:
        counts = informative_counts(predicted.column(role))
        known = {label.lower() for label in gold.column(role).counts()}
        total = sum(counts.values())
        shared = sum(count for label, count in counts.items() if label.lower() in known)
        if total >= _FEWEST_LABELS and shared < _LEAST_SHARED * total:
            log.warning(
                "%s: next to none of the labels read as %s (%s...) are among the gold's; "
                "set data.target to all that the model predicts, in its order",
                predicted.files.values[0],
                role,
                " ".join(list(counts)[:4]),
            )
            return
