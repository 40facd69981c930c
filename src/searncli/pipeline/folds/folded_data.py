"""Read labelled data once for all folds."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from searncli.data.corpus import Column, Corpus
from searncli.data.formats.blocks import Block
from searncli.data.formats.reading import Labelled
from searncli.data.splits import hold_out, hold_out_documents
from searncli.data.tokens import document_numbers
from searncli.pipeline.folds.division import Division
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.training.data import (
    TrainingData,
    as_sentences,
    check_learner,
    read_dev,
    with_resources,
)
from searncli.pipeline.truth import TruthReader
from searncli.runtime.arrays import Ints
from searncli.runtime.errors import log
from searncli.text.documents import TextSplitting, accepted
from searncli.text.lines import vocabulary_of

_CHANCE_SHARE = 0.1  # of the words may be in repeated sentences, since short ones recur


@dataclass(frozen=True)
class FoldedData:
    """Labelled data that is read, checked, encoded and divided into folds."""

    labelled: Labelled  # as the files have it
    whole: TrainingData  # its `train` has every sentence
    has_dev: bool  # whether the user gave a dev set. If not, `whole.dev` is only a stand-in
    documents: Ints  # [sentence]; the number of its document
    division: Division
    blocks: Sequence[Block]  # the text as `decode` would read it, with what is needed to write it back

    @classmethod
    def read(
        cls, resolved: ResolvedConfig, folds: int, executor: Executor, *, to_score: bool
    ) -> "FoldedData":
        """Read the config's data. Only if it is `to_score` must a fold be wholly new to its model."""
        check_learner(resolved)
        blocks: list[Block] = []
        reader = TruthReader.of(resolved)
        reader = replace(reader, reading=replace(reader.reading, on_block=blocks.append))
        labelled = reader.read_labelled(resolved.training_source, "train")
        train, splitter = as_sentences(labelled, resolved)
        dev, documents = read_dev(resolved, train, splitter), document_numbers(train)
        seed, resplit = resolved.data.split_seed, []
        division = (
            Division.of(train, documents, folds, seed) if to_score else Division.interleaved(train, folds)
        )
        if to_score:
            _warn_if_copied(train, division.fold_of)
        if to_score and isinstance(labelled, list):
            # Training cuts tokens to fit the spans. Held-out text may not have that help.
            splitting = TextSplitting.of(vocabulary_of(train), splitter)
            blocks = list(splitting.blocks(accepted(labelled)))
            resplit = [Corpus.concatenate([block.corpus for block in blocks])]
        whole = with_resources(
            resolved, train, dev or train, splitter, executor, thorough=True, unlabelled=resplit
        )
        blocks = blocks or [Block(train, train.column("form"))]
        return cls(labelled, whole, dev is not None, documents, division, blocks)

    @property
    def text(self) -> Corpus:
        """The sentences of `blocks`, with any encoder's vectors."""
        return (*self.whole.unlabelled, self.whole.train)[0]

    def folds_of(self, corpus: Corpus) -> Ints:
        """Return [sentence]: its fold, for a corpus of all the text in any tokens."""
        return self.division.folds_of_resplit(self.whole.train, corpus)

    def without_fold(self, fold: int, share: float = 1.0) -> TrainingData:
        """Return a share of the other folds to train on. If there is no dev set, some of that is held out."""
        sentences, dev = self.division.training_sentences(fold, share), self.whole.dev
        train = self.whole.train.take(sentences)
        if not self.has_dev:
            seed = self.whole.resolved.data.split_seed
            kept, held = (
                hold_out_documents(self.documents[sentences], seed)
                if self.division.has_documents
                else hold_out(len(train), seed)
            )
            train, dev = (train.take(kept), train.take(held)) if len(held) else (train, train)
        return replace(self.whole, train=train, dev=dev, text=train.only(["form"]), unlabelled=())


def _warn_if_copied(corpus: Corpus, fold_of: Ints) -> None:
    """Warn if much of the text is in sentences that another fold has too."""
    texts = Column.of(map(" ".join, corpus.sentences("form")))
    folds = np.bincount(np.unique([texts.ids, fold_of], axis=1)[0])  # [distinct sentence]
    if (share := corpus.lengths[folds[texts.ids] > 1].sum() / corpus.tokens) > _CHANCE_SHARE:
        log.warning(
            "%s: %.0f%% of the words are in sentences that occur in several folds, so the scores may be too "
            "high; remove any copies",
            corpus.name,
            100 * share,
        )
