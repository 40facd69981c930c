"""Put labelled sentences into the form that a model learns from, and set some aside to choose by."""

from collections.abc import Callable
from dataclasses import dataclass

from searncli.data import Corpus
from searncli.data.copies import with_copies_together
from searncli.data.holding_out import Split, hold_out
from searncli.data.tokens import document_numbers
from searncli.data.typography import plainly_spelt
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.runtime.arrays import Ints


@dataclass(frozen=True)
class Prepared:
    """Training and dev sentences, ready for the stages."""

    train: Corpus
    dev: Corpus | None
    split: Split  # of `train`, for any stage that `dev` cannot score


Preparation = Callable[[ResolvedConfig, Corpus, Corpus | None], Prepared]


def prepare(
    resolved: ResolvedConfig, train: Corpus, dev: Corpus | None, documents: Ints | None = None
) -> Prepared:
    """Prepare the data as it was read. The training sentences may change their order.

    `documents` numbers each training sentence's document, where the corpus no longer says.
    """
    order = with_copies_together(train)
    documents = (document_numbers(train) if documents is None else documents)[order]
    train = as_read_by(resolved, train.take(order))
    split = hold_out(train, documents, resolved.data.split_seed)
    return Prepared(train, dev and as_read_by(resolved, dev), split)


def as_read_by(resolved: ResolvedConfig, corpus: Corpus) -> Corpus:
    """Return the corpus as the task reads it. A task that may copy words gets them as they were written."""
    return plainly_spelt(corpus) if resolved.task.info.labels_words else corpus
