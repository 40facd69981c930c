"""Write a block of any format as a new table."""

from searncli.data import Answers, Column
from searncli.io.formats.blocks import Block
from searncli.io.formats.columns.csv_cells import join_rows
from searncli.io.formats.columns.dialect import escaped_word
from searncli.io.formats.columns.headings import DOCUMENT, SENTENCE
from searncli.io.formats.nbest import ranks_of
from searncli.runtime.arrays import owners


def new_header(block: Block, answers: Answers) -> str:
    """Return the header row of `new_rows`."""
    numbers = [SENTENCE] if answers.ranking is None else [SENTENCE, "score"]
    before = [DOCUMENT, *numbers, "start", "end"] if block.has_offsets else numbers
    return join_rows([[*before, "word", *map(str.lower, answers.columns)]], ",")


def new_rows(block: Block, answers: Answers) -> str:
    """Return a row for each token. The outputs of an n-best list are numbered as `7.1`, `7.2` and so on."""
    sentence = answers.sentences(block.corpus)
    numbers = [[str(block.first + number) for number in sentence.tolist()]]  # [column][output]
    if answers.ranking is not None:
        ranked = [
            f"{name}.{rank}" for name, rank in zip(numbers[0], ranks_of(sentence).tolist(), strict=True)
        ]
        numbers = [ranked, [f"{score:.6g}" for score in answers.ranking[1].tolist()]]
    outputs = block.repeated(sentence, "csv")
    before = [Column.of(values).take(owners(outputs.corpus.offsets)).strings() for values in numbers]
    if block.has_offsets:
        texts = list(block.sentences())
        places = [(texts[n].doc_id, *each) for n in sentence.tolist() for each in texts[n].doc_offsets or ()]
        documents, starts, ends = ([str(each[n]) for each in places] for n in range(3))
        before = [documents, *before, starts, ends]
    columns = [outputs.spellings.map(escaped_word), *answers.columns.values()]
    return join_rows(zip(*before, *(column.strings() for column in columns), strict=True), ",")
