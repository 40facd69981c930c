"""How translation reads its data: parallel text, with any number of references."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from searncli.data.corpus import Corpus
from searncli.data.formats.parallel import (
    check_translation_lengths,
    paired,
    read_parallel,
    read_scored,
    references_only,
)
from searncli.search.reading import DataReader, ReadRequest
from searncli.tasks.translation.preparation import check_pairs

if TYPE_CHECKING:
    from searncli.data.sentence_lists import SentenceList


class ParallelText(DataReader):
    """Reads sources with their translations. Either side of a comparison is the translations alone."""

    input_formats = ("jsonl", "text")

    def read_files(self, paths: Sequence[str], request: ReadRequest) -> Corpus:
        if request.purpose in ("gold", "predicted"):
            return read_scored([*paths, *request.references], request.reading)
        corpus = read_parallel([",".join([path, *request.references]) for path in paths], request.reading)
        if request.purpose == "train":
            check_pairs(request.settings, corpus, len(paths), request.reading.encoding)
        return corpus

    def read_sentences(self, sentences: SentenceList, request: ReadRequest) -> Corpus:
        source, *targets = sentences.sides()
        if request.purpose in ("gold", "predicted"):
            return references_only(targets)
        corpus = paired(source, *targets)
        if request.purpose == "train":
            check_pairs(request.settings, corpus, 1, "utf-8")
        return corpus

    def read_input(self, sentences: SentenceList) -> Corpus:
        return sentences.sources().tokens()

    def check_answer_lengths(self, truth: Corpus, max_length: int) -> None:
        check_translation_lengths(truth, max_length)
