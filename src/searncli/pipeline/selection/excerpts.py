"""Cut one sentence or document out of a block, so that it can be written later in the block's own format.

An excerpt shares nothing with its block, so keeping one does not keep the rest of the pool in memory.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from searncli.data.corpus import MISSING, Column, Corpus
from searncli.data.formats.blocks import Answers, Block
from searncli.data.formats.columns.csv_table import CsvBlock
from searncli.data.formats.columns.format import ColumnsBlock
from searncli.data.formats.conllu import ConlluBlock
from searncli.data.formats.conllu_plus import DECLARATION
from searncli.data.formats.documents.block import DocumentBlock
from searncli.data.formats.documents.split_block import SplitBlock
from searncli.data.formats.plain_text import TextBlock
from searncli.data.split_text import SplitText
from searncli.runtime.arrays import Ints

# These comments are about the sentences that follow too, and a selection has other sentences there.
_ABOUT_NEIGHBOURS = re.compile(r"# *(newdoc|newpar|global\.columns)\b")


@dataclass(frozen=True)
class Excerpt:
    """An excerpt is a block of one item, with the model's answers for it."""

    block: Block
    answers: Answers

    def declaring(self, declaration: str) -> Excerpt:
        """Return the excerpt under the line with which a file of CoNLL-U Plus must begin."""
        block = self.block
        if not declaration or not isinstance(block, ConlluBlock):
            return self
        return replace(self, block=replace(block, lines=[declaration, *block.lines], rows=block.rows + 1))


@dataclass(frozen=True)
class Items:
    """The items of a block are what can be chosen from it: its documents, or else its sentences."""

    block: Block

    @cached_property
    def first_sentences(self) -> Ints:
        """[item + 1]; where each starts among the sentences."""
        if isinstance(self.block, DocumentBlock):
            return np.searchsorted(self.block.document_of, np.arange(len(self.block.documents) + 1))
        return np.arange(len(self.block.corpus) + 1)

    @cached_property
    def offsets(self) -> Ints:
        """[item + 1]; where each starts among the tokens."""
        return self.block.corpus.offsets[self.first_sentences]

    @cached_property
    def forms(self) -> list[str]:
        """[token]; the word as the model sees it."""
        return self.block.corpus.column("form").strings()

    @property
    def declaration(self) -> str:
        """The line that names the columns of CoNLL-U Plus, if the block begins with one."""
        first = next(filter(None, self.block.lines), "") if isinstance(self.block, ConlluBlock) else ""
        return first if DECLARATION.fullmatch(first) else ""

    def tokens(self, item: int) -> slice:
        return slice(int(self.offsets[item]), int(self.offsets[item + 1]))

    def excerpt(self, item: int, answers: Answers) -> Excerpt:
        """Return an item that has words, with its part of the block's answers."""
        first, end = self.first_sentences[item : item + 2].tolist()
        sentences, tokens, whole = slice(first, end), self.tokens(item), self.block.corpus

        def cut(columns: Mapping[str, Column]) -> dict[str, Column]:
            return {
                role: _part(each, sentences if each.per_sentence else tokens)
                for role, each in columns.items()
            }

        corpus = Corpus(
            whole.offsets[first : end + 1] - tokens.start,
            cut(whole.columns),
            _part(whole.files, tokens),
            whole.lines[tokens].copy(),
            whole.layout,
        )
        block = replace(
            self._with_own_text(item, tokens),
            corpus=corpus,
            spellings=_part(self.block.spellings, tokens),
            preceding=self.block.preceding + int(np.count_nonzero(whole.lengths[:first])),
        )
        own = replace(answers, columns=cut(answers.columns), tags=cut(answers.tags))
        return Excerpt(block, replace(own, first=answers.first + first))

    def _with_own_text(self, item: int, tokens: slice) -> Block:
        """Return the block with only this item's part of what its format keeps beside the corpus."""
        block = self.block
        if isinstance(block, SplitBlock):
            return self._of_running_text(block, item)
        if isinstance(block, TextBlock):
            return replace(block, lines=[block.lines[item]])
        if isinstance(block, CsvBlock):
            rows = [block.rows[row] for row in self._token_rows[tokens]]
            blank = rows[-1]._replace(cells=[""] * len(block.roles), is_token=False, opens=True)
            return replace(block, rows=[*rows, blank])
        if isinstance(block, ConlluBlock):
            lines, numbers = _paragraph(block.lines, block.rows[tokens])
            fields = [_part(field, tokens) for field in block.fields]
            return replace(
                block, lines=lines, rows=numbers, fields=fields, documents={-1: self._doc_ids[item]}
            )
        if isinstance(block, ColumnsBlock):
            lines = [*(block.lines[row] for row in block.rows[tokens].tolist()), ""]
            documents = block.documents + int(np.searchsorted(block.docstarts, block.rows[tokens.start]))
            numbers = np.arange(len(lines) - 1)
            return replace(
                block, lines=lines, rows=numbers, docstarts=[], blank_tokens=[], documents=documents
            )
        return block

    def _of_running_text(self, block: SplitBlock, item: int) -> SplitBlock:
        split, (first, end) = block.split, self.first_sentences[item : item + 2].tolist()
        tokens, document = slice(split.offsets[first], split.offsets[end]), int(block.document_of[first])
        origin, start, stop = block.origins[document], split.starts[tokens][0], split.ends[tokens][-1]
        if isinstance(block, DocumentBlock):
            start, stop = origin, origin + len(block.documents[item].text)
            block = replace(block, documents=[block.documents[item]])
        own = SplitText(
            split.text[start:stop] + " ",
            split.starts[tokens] - start,
            split.ends[tokens] - start,
            split.offsets[first : end + 1] - tokens.start,
            split.spelt_out and _part(split.spelt_out, tokens),
        )
        origins, continues = np.array([origin - start]), not isinstance(block, DocumentBlock)
        return replace(block, split=own, ids=[block.ids[document]], origins=origins, continues=continues)

    @cached_property
    def _doc_ids(self) -> Sequence[str]:
        return self.block.doc_ids()

    @cached_property
    def _token_rows(self) -> list[int]:
        """[token]; its index among a table's rows."""
        assert isinstance(self.block, CsvBlock)
        return [number for number, row in enumerate(self.block.rows) if row.is_token]


def _part(column: Column, places: slice) -> Column:
    """Return a stretch of a column, with only the values that it uses."""
    values = (None if each == MISSING else column.values[each] for each in column.ids[places].tolist())
    return Column.of(values, per_sentence=column.per_sentence)


def _paragraph(lines: Sequence[str], rows: Ints) -> tuple[list[str], Ints]:
    """Return the lines of the CoNLL-U sentence whose words are on these rows, and the words' new rows."""
    start, end = int(rows[0]), int(rows[-1])
    while start and lines[start - 1]:
        start -= 1
    while end < len(lines) and lines[end]:
        end += 1
    before = [line for line in lines[start : rows[0]] if not _ABOUT_NEIGHBOURS.match(line)]
    return [*before, *lines[rows[0] : end], ""], rows - rows[0] + len(before)
