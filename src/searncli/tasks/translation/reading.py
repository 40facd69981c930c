"""How translation reads its data: parallel text, with any number of references."""

from searncli.data import Corpus
from searncli.io.formats.parallel import (
    check_translation_lengths,
    paired,
    read_parallel,
    read_scored,
    references_only,
    sides_of_objects,
)
from searncli.io.formats.reading import Source
from searncli.io.in_memory import InMemory
from searncli.search.reading import DataReader, ReadRequest
from searncli.tasks.translation.preparation import check_pairs


class ParallelText(DataReader):
    """Reads sources with their translations. Either side of a comparison is the translations alone."""

    input_formats = ("jsonl", "text")

    def read(self, source: Source, request: ReadRequest) -> Corpus:
        reading, is_scored = request.reading, request.purpose in ("gold", "predicted")
        if isinstance(source, InMemory):
            sides = (
                sides_of_objects(source.numbered, source.file, reading)
                if source.are_objects
                else source.sides()
            )
            corpus, files = references_only(sides[1:]) if is_scored else paired(*sides), 1
        elif is_scored:
            return read_scored([*source, *request.references], reading)
        else:
            corpus = read_parallel([",".join([str(path), *request.references]) for path in source], reading)
            files = len(source)
        if request.purpose == "train":
            check_pairs(request.settings, corpus, files, reading.encoding)
        return corpus

    def read_input(self, sentences: InMemory) -> Corpus:
        return sentences.sources().tokens()

    def check_answer_lengths(self, truth: Corpus, max_length: int) -> None:
        check_translation_lengths(truth, max_length)
